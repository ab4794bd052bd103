"""drift, baseline, monitor and accept."""

from typing import Annotated, Any

import typer

import simaudit
from simaudit.cli import options as o
from simaudit.cli.app import TABLE_HELP, Data, command


@command("drift", o.DRIFT, o.GATE, o.SEED, is_gate=True)
def drift(
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="The table or baseline that is known to be good.")
    ],
    current: Annotated[str, typer.Argument(metavar="CURRENT", help=TABLE_HELP)],
    **options: Any,
) -> Any:
    """Did the data change, where, and by how much?

    Exits 1 on a change that is both statistically real and large enough to matter.

    \b
    Example:
      simaudit drift reference.csv today.csv --quiet --report drift.xml
    """
    return simaudit.detect_drift(reference, current, **options)


@command("baseline", [o.output("The file to write.")[0].replace(default=...)], o.TIME, o.SEED)
def baseline(data: Data, **options: Any) -> Any:
    """Save a small stand-in for a large reference.

    drift, audit and outliers take it wherever they take a reference. It holds a coarsened sample of rows, and no ids.

    \b
    Example:
      simaudit baseline history.parquet -o baseline.parquet
    """
    return simaudit.save_baseline(data, **options)


@command(
    "monitor",
    [
        o.option("history", str, None, "The file that remembers the batches. It is made on first use.", metavar="FILE"),
        o.option("record", bool, True, "Whether to add the batches to the history.", "--record/--no-record"),
        o.choice("every", None, "Cut one table into batches by its time column.", ["hour", "day", "week", "month"]),
        o.option("at", str, None, "The batch's time.  [default: from its name, or its rows]", metavar="DATE"),
    ],
    o.JUDGING,
    o.GATE,
    o.SEED,
    is_gate=True,
)
def monitor(
    tables: Annotated[list[str] | None, typer.Argument(metavar="DATA...", help="Each file is one batch.")] = None,
    **options: Any,
) -> Any:
    """Is today's file like the ones before?

    Each measurement is judged against its own past. Exits 1 if any batch fails.

    \b
    Examples:
      simaudit monitor today.csv --history orders.history --quiet
      simaudit monitor data/*.csv --history orders.history
      simaudit monitor orders.parquet --every day
      simaudit monitor --history orders.history --report timeline.html
    """
    return simaudit.monitor(tables or None, **options)


@command(
    "accept",
    [
        o.option("history", str, ..., "The history of monitor.", metavar="FILE"),
        o.option("batch", str, None, "Its label or date.  [default: the latest that failed]", metavar="NAME"),
    ],
    reads=False,
)
def accept(**options: Any) -> Any:
    """Say that a failing batch was as intended.

    If later batches look like it, that is the new normal. If they look like the old ones, it was a one-off.

    \b
    Example:
      simaudit accept --history orders.history
    """
    return simaudit.accept(**options)
