"""check and suggest."""

from typing import Any

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import Data, command


@command("check", o.ISSUES, o.GATE, is_gate=True)
def check(data: Data, **options: Any) -> Any:
    """Does every row keep the rules?

    The rules are the [[rules]] of the settings file. Only the columns that they name are read.

    \b
    Example:
      simaudit check orders.csv --issues bad.csv
    """
    return simaudit.check(data, **{"issues": False, **options})


@command("suggest")
def suggest(data: Data, **options: Any) -> Any:
    """Draft rules that are likely to hold tomorrow.

    It prints TOML, with each rule's evidence in a comment. Give it a table that you trust.

    \b
    Example:
      simaudit suggest orders.csv >> simaudit.toml
    """
    return simaudit.suggest(data, **options)
