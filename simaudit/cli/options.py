"""Every option, declared once, in the groups that commands share."""

import inspect
from typing import Annotated, Any

import typer

from simaudit.similarity.measures.catalog import MEASURES

Group = list[inspect.Parameter]


def option(name: str, kind: Any, default: Any, text: str, *flags: str, **details: Any) -> inspect.Parameter:
    declared = typer.Option(*(flags or ["--" + name.replace("_", "-")]), help=text, **details)
    kind = kind | None if default is None else kind
    annotation: Any = Annotated[kind, declared]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def choice(name: str, default: str | None, text: str, choices: list[str]) -> inspect.Parameter:
    """The Python function checks the value, so that both give the same message."""
    return option(name, str, default, text, metavar="|".join(choices), autocompletion=lambda: choices)


def metric(default: str) -> Group:
    text = f"{', '.join(MEASURES)}.  [default: {default}]"
    return [
        option("metric", list[str], None, text, "--metric", "-m", metavar="NAME", autocompletion=lambda: list(MEASURES))
    ]


def output(text: str) -> Group:
    return [option("output", str, None, text, "--output", "-o", metavar="FILE")]


METRICS = metric("cos, cot1 and cot2; repeat the option for several")
SCALING = [
    choice("scale", "minmax", "How to scale each column.", ["minmax", "rank", "zscore", "none"]),
    choice("missing", "median", "Fill missing values, drop their rows, or stop.", ["median", "drop", "error"]),
    option("text", bool, False, "Bring text columns into cot1 and cot2."),
    option("p", float, 3.0, "The power of minkowski.", metavar="P"),
]
SEED = [option("seed", int, 0, "Seed for everything that is sampled.", metavar="N")]
ESTIMATES = [
    option(
        "tolerance", float, 0.001, "sample: half the width of the 95% interval; relative for distances.", metavar="X"
    ),
    choice("bp_input", "similarity", "bp: what the network is fed.", ["similarity", "values"]),
    option("train_share", float, 0.1, "bp: share of rows to train on.", metavar="X"),
    option("hidden", int, 10, "bp: size of the hidden layer.", metavar="N"),
    option("learning_rate", float, 0.01, "bp: learning rate.", metavar="X"),
    option("goal", float, 1e-4, "bp: stop at this mean squared error.", metavar="X"),
    option("epochs", int, 500, "bp: stop after this many epochs.", metavar="N"),
]
THRESHOLD = [option("threshold", float, 0.99, "Rows are near from this cot1 up.", metavar="X")]
REFERENCE = [option("reference", str, None, "A table or baseline to compare with.", metavar="FILE")]
TIME = [option("time", str, None, "The column that says when each row happened.", metavar="COLUMN")]
JUDGING = [
    option("alpha", float, None, "Chance of a false alarm to allow in the whole run.  [default: 0.01]", metavar="X"),
    option("floor", list[str], None, "Smallest change that matters, as in nulls=0.05. Repeatable.", metavar="CHECK=X"),
    option(
        "by",
        list[str],
        None,
        "Also check the rows of each value of these columns.  [default: a few categories]",
        metavar="A,B",
    ),
    *TIME,
]
DRIFT = [*JUDGING, option("no_time", bool, False, "Take a long reference as one table, and not as a history.")]
GATE = [option("exit_zero", bool, False, "Exit 0 when a check fails. Errors still exit 2.")]
ISSUES = [option("issues", str, None, "Write every cell to fix to a .csv, .tsv or .parquet file.", metavar="FILE")]
READING = [
    option("columns", list[str], None, "Use only these columns, whatever their kind.", metavar="A,B"),
    option("exclude", list[str], None, "Leave these columns out.", metavar="A,B"),
    option("id", str, None, "The column, or columns, whose values name the rows.", metavar="A,B"),
    option("kind", list[str], None, "Read a column as number, text, time or id. Repeatable.", metavar="COLUMN=KIND"),
    option("sep", str, None, "Field separator, or 'tab'.", metavar="CHAR"),
    option("decimal", str, None, "Decimal mark: . or ,", metavar="CHAR"),
    option("day_first", bool, None, "How to read dates such as 03/04/2025.", "--day-first/--month-first"),
    option("encoding", str, None, "Text encoding, as in cp1252.", metavar="NAME"),
    option("header", bool, None, "Whether the first row names the columns.", "--header/--no-header"),
    option("skip_rows", int, None, "Lines above the table.", metavar="N"),
    option("skip_footer", int, None, "Rows below the table; 0 keeps every row.", metavar="N"),
    option("sheet", str, None, "Workbook sheet, by name or number from 1.", metavar="NAME"),
    option("na", list[str], None, "Another marker of a missing value. Repeatable.", metavar="VALUE"),
    option("config", str, None, "Settings file.  [default: simaudit.toml, else pyproject.toml]", metavar="FILE"),
    option("threads", int, None, "Threads to use.  [default: all cores]", metavar="N"),
]
PRINTING = [
    option(
        "format",
        str,
        "table",
        "table, json, csv, markdown or html; for gates also junit or prometheus.",
        "--format",
        "-f",
        metavar="NAME",
        autocompletion=lambda: ["table", "json", "csv", "markdown", "html", "junit", "prometheus"],
    ),
    option(
        "report",
        list[str],
        None,
        "Also write the report here; the extension picks the format. Repeatable.",
        metavar="FILE",
    ),
    option("quiet", bool, False, "Print only failures, warnings and checks that could not run.", "--quiet", "-q"),
    option("strict", bool, False, "Exit 1 on anything that --quiet would print."),
    option("verbose", bool, False, "Show how the input was read, and every column.", "--verbose", "-v"),
]
