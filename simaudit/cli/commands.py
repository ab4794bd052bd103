"""The commands. Each hands its options to the Python function of the same job."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

import simaudit
from simaudit.cli import options as o
from simaudit.cli.invocation import Invocation
from simaudit.cli.quick_start import start_arrow_without_pandas
from simaudit.errors import require

app = typer.Typer(
    help="Audit data quality through similarity.\n\n"
    "\b\nStart with:\n  simaudit audit orders.csv\n  simaudit drift reference.csv current.csv\n"
    "  simaudit monitor today.csv --history orders.history\n\n"
    "Exit codes: 0 passed, 1 a check failed, 2 could not run, 130 interrupted.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_TABLE = "A file, folder or quoted glob, DATABASE#TABLE, a postgresql:// or s3:// address, or - for standard input."
Data = Annotated[str, typer.Argument(metavar="DATA", help=_TABLE)]
MaybeData = Annotated[str | None, typer.Argument(metavar="DATA", help=_TABLE)]
Other = Annotated[str | None, typer.Argument(metavar="OTHER", help="A second table; columns match by name.")]
Row = Annotated[str | None, typer.Argument(metavar="ROW", help="A row number from 1, or else a row's label.")]
# What each format can print of a matrix before it stops being readable, or parseable in reasonable memory.
_MOST_PRINTED_CELLS = {"table": 3_000**2, "html": 3_000**2, "json": 3_000**2, "csv": 3_000**2, "markdown": 200**2}


def command(
    name: str, *groups: o.Group, is_gate: bool = False, reads: bool = True
) -> Callable[[Callable[..., Any]], None]:
    """Register a function of its own arguments and `**options`, with these groups and the ones all commands take."""

    def register(function: Callable[..., Any]) -> None:
        def run(**given: Any) -> None:
            printing = {option.name: given.pop(option.name, False) for option in (*o.PRINTING, *o.GATE)}
            invocation = Invocation(**printing, is_gate=is_gate or (name == "compare" and given["other"] is not None))
            files = ("data", "other", "reference", "current", "config", "output", "scores", "dedupe", "history")
            invocation.check_outputs([*map(given.get, (*files, "issues")), *(given.get("tables") or ())])
            if name == "matrix":
                given["most_cells"] = _MOST_PRINTED_CELLS[invocation.format]
            with invocation.progress():
                result = function(**_as_keywords(given))
            raise typer.Exit(invocation.finish(result))

        arguments = list(inspect.signature(function).parameters.values())[:-1]
        parameters = [
            *arguments,
            *(option for group in (*groups, o.READING if reads else [], o.PRINTING) for option in group),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name, help=inspect.getdoc(function))(run)

    return register


def _as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    if given.pop("no_time", False):
        given["time"] = False
    if given.get("floor"):
        try:
            given["floor"] = {check: float(value) for check, value in (item.split("=") for item in given["floor"])}
        except ValueError:
            raise simaudit.SimauditError("--floor takes CHECK=NUMBER, as in --floor nulls=0.05.") from None
    if given.get("kind"):
        require(all("=" in item for item in given["kind"]), "--kind takes COLUMN=KIND, as in --kind zip=text.")
        given["kind"] = dict(item.rsplit("=", 1) for item in given["kind"])
    return {name: value for name, value in given.items() if value is not None}


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"simaudit {simaudit.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@command("audit", o.REFERENCE, o.THRESHOLD, o.ISSUES, o.DRIFT, o.GATE, o.SEED, is_gate=True)
def audit(data: Data, **options: Any) -> Any:
    """Check a table's columns, repeats, outliers, rules and drift.

    Findings about the table alone warn, unless the settings give them a limit.

    \b
    Example:
      simaudit audit orders.csv --reference last_week.csv --report audit.html
    """
    return simaudit.audit(data, **{"issues": False, **options})


@command("check", o.ISSUES, o.GATE, is_gate=True)
def check(data: Data, **options: Any) -> Any:
    """Does every row keep the rules?

    The rules are the [[rules]] of the settings file. Only the columns that they name are read.

    \b
    Example:
      simaudit check orders.csv --issues bad.csv
    """
    start_arrow_without_pandas()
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


@command("drift", o.DRIFT, o.GATE, o.SEED, is_gate=True)
def drift(
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="The table or baseline that is known to be good.")
    ],
    current: Annotated[str, typer.Argument(metavar="CURRENT", help=_TABLE)],
    **options: Any,
) -> Any:
    """Did the data change, where, and by how much?

    Exits 1 on a change that is both statistically real and large enough to matter.

    \b
    Example:
      simaudit drift reference.csv today.csv --quiet --report drift.xml
    """
    return simaudit.detect_drift(reference, current, **options)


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
    "duplicates",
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
      simaudit duplicates train.csv test.csv --strict
    """
    return simaudit.find_duplicates(data, other, **options)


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
    return simaudit.find_outliers(data, **options)


@command(
    "dataset-sim",
    o.METRICS,
    [
        o.choice("method", "auto", "auto is exact while that is quick.", ["auto", "traverse", "bp", "sample"]),
        o.option("min", float, None, "Exit 1 below this value. Needs exactly one --metric.", metavar="X"),
        o.option("max", float, None, "Exit 1 above this value. Needs exactly one --metric.", metavar="X"),
        o.option("scores", str, None, "Write each row's score to a .csv, .tsv or .parquet file.", metavar="FILE"),
        o.option("scheduler", str, None, "Run traverse on this Dask cluster.", metavar="ADDRESS"),
    ],
    o.SCALING,
    o.SEED,
    o.ESTIMATES,
    o.GATE,
    is_gate=True,
)
def dataset_sim(data: Data, **options: Any) -> Any:
    """How alike are the rows overall?

    Columns are scaled first, so this number cannot see a change of unit. To catch changes in the data, use drift.

    \b
    Example:
      simaudit dataset-sim iris.csv --metric cot1 --min 0.4
    """
    return simaudit.dataset_similarity(data, **options)


@command(
    "pairwise",
    [
        o.option("a", str, None, "A vector, in place of a table.", metavar="1,2"),
        o.option("b", str, None, "The other vector.", metavar="2,4"),
    ],
    o.METRICS,
    o.SCALING,
)
def pairwise(data: MaybeData = None, first: Row = None, second: Row = None, **options: Any) -> Any:
    """How alike are two rows, and where do they differ?

    \b
    Examples:
      simaudit pairwise iris.csv 1 51
      simaudit pairwise --a 1,2 --b 2,4
    """
    return simaudit.pairwise(data, first, second, **options)


@command(
    "matrix",
    o.metric("cot2"),
    [
        o.choice("axis", "rows", "What to compare.", ["rows", "columns"]),
        o.option("top", int, None, "List only this many closest pairs.", metavar="K"),
    ],
    o.output("Stream to .csv, .tsv, .parquet or .npy, or draw a .png."),
    o.SCALING,
)
def matrix(data: Data, other: Other = None, **options: Any) -> Any:
    """Every pair of rows or columns, as a heat map or file.

    \b
    Examples:
      simaudit matrix iris.csv -o iris.npy
      simaudit matrix iris.csv --axis columns --metric pearson --top 3
    """
    return simaudit.matrix(data, other, **options)


@command("compare", o.METRICS, o.SCALING, o.SEED, o.ESTIMATES, o.DRIFT, o.GATE)
def compare(data: Data, other: Other = None, **options: Any) -> Any:
    """Every method's value, error and time.

    Given two tables, it runs drift on them. Then it takes --alpha, --floor, --by, --time and --no-time, and none of
    the options of the methods.

    \b
    Example:
      simaudit compare iris.csv --report compare.html
    """
    return simaudit.compare_methods(data, other, **options)


@command("metrics")
def metrics(data: MaybeData = None, **options: Any) -> Any:
    """The measures, and which suit a table.

    \b
    Example:
      simaudit metrics iris.csv
    """
    return simaudit.metrics(data, **options)
