"""duplicates."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, Other, command


@command(
    "duplicates",
    [o.option("fuzzy", bool, False, "Also find the same person, company or product, in spite of typos and gaps.")],
    o.THRESHOLD,
    o.output("Write the groups to a .csv, .tsv or .parquet file."),
    [o.option("dedupe", str, None, "Write the table without its exact repeats.", metavar="FILE")],
)
def duplicates(data: Data, other: Other = None, **options: Any) -> Any:
    """Which rows repeat, nearly repeat, or leak?

    Given two tables, it lists the rows of OTHER that also occur in DATA.

    \b
    Examples:
      simaudit duplicates orders.csv --dedupe clean.csv
      simaudit duplicates customers.csv --fuzzy -o groups.csv
      simaudit duplicates train.csv test.csv --strict
    """
    return simaudit.find_duplicates(data, other, **options)
