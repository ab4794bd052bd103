"""audit."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, command


@command("audit", o.REFERENCE, o.THRESHOLD, o.ISSUES, o.DRIFT, o.GATE, o.SEED, is_gate=True)
def audit(data: Data, **options: Any) -> Any:
    """Check a table's columns, repeats, outliers, rules and drift.

    Findings about the table alone warn, unless the settings give them a limit.

    \b
    Example:
      simaudit audit orders.csv --reference last_week.csv --report audit.html
    """
    return simaudit.audit(data, **{"issues": False, **options})
