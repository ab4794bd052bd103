"""The report for a terminal, a pipe or a log."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from simaudit.reports.blocks import (
    MARKS,
    MARKS_EXPLAINED,
    Block,
    Command,
    Examples,
    Grid,
    Heat,
    Histograms,
    Line,
    Strip,
    Traces,
    Verdict,
    histogram_grid,
    trace_grid,
)
from simaudit.reports.palette import colours, levels
from simaudit.results import HeatMap
from simaudit.wording import amount, shortened
from simaudit.writers.escaping import printable
from simaudit.writers.matrix import pooled

_STYLES = {"pass": "green", "fail": "bold red", "warn": "yellow", "note": "dim", "plain": "", "accepted": "cyan"}
_MOST_STRIP_LINES = 10
_SHADES = " .:-=+*#%@"
_TALLEST_MAP = 32
# Piped, every finding stays on one line, for grep.
_UNWRAPPED = 10_000


def render(blocks: Sequence[Block], screen: Console | None = None) -> str:
    """`screen` is the terminal that will show the text, if one will."""
    text = io.StringIO()
    console = Console(
        file=text,
        width=screen.width if screen else _UNWRAPPED,
        color_system=screen.color_system if screen and not screen.no_color else None,  # type: ignore[arg-type]
        force_terminal=screen is not None,
        highlight=False,
    )
    previous: Block | None = None
    for block in blocks:
        parts = list(_drawn(block, console.color_system is not None, screen.width if screen else 80))
        if parts and previous and not (isinstance(block, Line) and isinstance(previous, Line)):
            console.print()
        for part in parts:
            console.print(part, crop=False)
            previous = block
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _drawn(block: Block, in_colour: bool, width: int) -> Iterator[RenderableType]:
    if isinstance(block, Verdict):
        yield Text.assemble((block.word, f"bold {_STYLES[block.tone]}"), "  ", printable(block.text))
    elif isinstance(block, Line):
        yield _text(block.text, _STYLES[block.tone])
    elif isinstance(block, Grid):
        yield from _grid(block)
    elif isinstance(block, Histograms) and block.in_text:
        yield from _grid(histogram_grid(block))
    elif isinstance(block, Examples):
        yield from _examples(block)
    elif isinstance(block, Strip):
        yield from _strip(block, width)
    elif isinstance(block, Traces):
        yield from _grid(trace_grid(block))
    elif isinstance(block, Command):
        yield _text(block.purpose)
        yield Text("  " + printable(block.text), "bold", no_wrap=True, overflow="ignore")
    elif isinstance(block, Heat) and block.in_text:
        yield _text(block.map.title, "bold")
        yield from _heat(block.map, in_colour, width)


def _examples(examples: Examples) -> Iterator[RenderableType]:
    """A row runs on as text, since few tables fit across a terminal."""
    yield _text(examples.title, "bold")
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for name, cells in examples.rows:
        named = list(zip(examples.columns, cells, strict=True))
        wrong = "; ".join(f"{column}: {cell.with_suggestion}" for column, cell in named if cell.is_wrong)
        rest = ", ".join(f"{column}={cell.text}" for column, cell in named if not cell.is_wrong)
        table.add_row(_text(name), _text(wrong, _STYLES["warn"]))
        table.add_row("", _text(rest, _STYLES["note"]))
    yield table


def _strip(strip: Strip, width: int) -> Iterator[RenderableType]:
    marks = strip.marks[-_MOST_STRIP_LINES * width :]
    yield _text(f"From {marks[0][0]} to {marks[-1][0]} ({MARKS_EXPLAINED})", "dim")
    for start in range(0, len(marks), width):
        yield Text.assemble(*((MARKS[tone], _STYLES[tone]) for _, tone in marks[start : start + width]))


def _table(headers: Sequence[str], is_numeric: Sequence[bool]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for header, right in zip(headers, is_numeric, strict=True):
        table.add_column(_text(header), justify="right" if right else "left", overflow="fold")
    return table


def _grid(grid: Grid) -> Iterator[RenderableType]:
    if grid.title:
        yield _text(grid.title, "bold")
    table = _table(grid.headers, [grid.is_numeric(at) for at in range(len(grid.headers))])
    if grid.is_toned:
        table.columns[2].max_width = 24
    for row in grid.rows:
        table.add_row(*(_text(cell, _STYLES[cell] if grid.is_toned and not at else "") for at, cell in enumerate(row)))
    yield table


def _heat(heat: HeatMap, in_colour: bool, width: int) -> Iterator[RenderableType]:
    margin = min(20, max(map(len, heat.labels)))
    figures = [
        [f"{v:.3f}" if abs(v) < 100 else f"{v:.3g}" for v in row] for row in heat.values[:_TALLEST_MAP, :16].tolist()
    ]
    cell = max(len(figure) for row in figures for figure in row)
    room = (width - margin) // len(heat.column_labels) - 2
    if len(heat.labels) <= _TALLEST_MAP and len(heat.column_labels) <= 16 and cell <= room:
        table = _table(
            ["", *(shortened(label, room) for label in heat.column_labels)], [False] + [True] * len(heat.column_labels)
        )
        for label, row, shades in zip(heat.labels, figures, levels(heat.values), strict=True):
            styles = [
                f"{'black' if shade > 0.55 else 'white'} on {colour}"
                for shade, colour in zip(shades, colours(shades), strict=True)
            ]
            table.add_row(_text(shortened(label, margin)), *map(Text, row, styles))
        yield table
        return
    values = pooled(
        [heat.values], heat.values.shape, (_TALLEST_MAP, max(4, min(_TALLEST_MAP, (width - margin - 1) // 2)))
    )

    def squares(shades: np.ndarray) -> Text:
        if in_colour:
            return Text.assemble(*(("██", colour) for colour in colours(shades)))
        return Text("".join(2 * _SHADES[round(shade * (len(_SHADES) - 1))] for shade in shades))

    for at, shades in enumerate(levels(values)):
        name = _text(shortened(heat.labels[-(-at * len(heat.labels) // len(values))], margin))
        name.align("right", margin)
        yield Text.assemble(name, " ", squares(shades))
    yield Text.assemble(
        f"\n{amount(values.min(), 3)} ", squares(np.linspace(0, 1, len(_SHADES))), f" {amount(values.max(), 3)}"
    )
    order = f"Across: {shortened(heat.column_labels[0])} to {shortened(heat.column_labels[-1])}, in order."
    yield _text(order + " Each square is the mean of a block of values." * (values.shape != heat.values.shape), "dim")
