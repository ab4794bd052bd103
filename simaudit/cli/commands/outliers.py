"""outliers."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, command


@command(
    "outliers",
    o.REFERENCE,
    [o.option("top", int, None, "List this many of the worst rows, flagged or not.", metavar="K")],
    o.SEED,
)
def outliers(data: Data, **options: Any) -> Any:
    """Which rows resemble no others, and why?

    \b
    Example:
      simaudit outliers new_orders.csv --reference orders.csv
    """
    return simaudit.find_outliers(data, scores=False, **options)
