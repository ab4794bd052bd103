"""The Typer application, and how a command joins it."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import simaudit
from simaudit.cli import options as o
from simaudit.cli.invocation import Invocation
from simaudit.cli.quick_start import start_arrow_without_pandas
from simaudit.errors import require

# As in the README.
JOBS = {
    "Find what to fix in one table": ("audit", "duplicates", "outliers"),
    "Check a feed every night": ("monitor", "accept"),
    "Stop bad data in CI": ("check", "suggest", "drift", "baseline"),
    "Measure how alike rows are": ("dataset-sim", "pairwise", "matrix", "compare", "metrics"),
}


class _CommandsByJob(TyperGroup):
    """Typer's own panels need Rich, whose import would slow down --help."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names])


app = typer.Typer(
    cls=_CommandsByJob,
    help="Find what is wrong with a table, and what changed in it.\n\n"
    "\b\nStart with:\n  simaudit audit orders.csv\n  simaudit monitor today.csv --history orders.history\n"
    "  simaudit drift reference.csv current.csv",
    epilog="Exit codes: 0 passed, 1 a check failed, 2 could not run, 130 interrupted.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

TABLE_HELP = "A file, folder or quoted glob, DATABASE#TABLE, a postgresql:// or s3:// address, or - for standard input."
Data = Annotated[str, typer.Argument(metavar="DATA", help=TABLE_HELP)]
MaybeData = Annotated[str | None, typer.Argument(metavar="DATA", help=TABLE_HELP)]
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
            start_arrow_without_pandas()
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
