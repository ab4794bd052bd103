"""audit."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, command


@command("audit", o.REFERENCE, o.THRESHOLD, o.ISSUES, o.DRIFT, o.GATE, o.SEED, is_gate=True)
def audit(data: Data, **options: Any) -> Any:
    """What is wrong in this table?

    Finds wrong cells, repeats and outliers, and runs your rules, and drift if given a reference. Findings about the
    table alone warn, unless the settings give them a limit.

    \b
    Examples:
      simaudit audit orders.csv --issues to_fix.csv
      simaudit audit orders.csv --reference last_week.csv --report audit.html
    """
    return simaudit.audit(data, **{"issues": False, **options})
