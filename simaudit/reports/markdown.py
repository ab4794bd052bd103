"""The report as GitHub-flavoured Markdown."""

import re
from collections.abc import Sequence

from simaudit.reports.blocks import (
    MARKS,
    MARKS_EXPLAINED,
    NOTE,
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
from simaudit.writers.escaping import printable

# The colon and the dot would otherwise start an emoji or a link.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~#!$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_LIST_START = re.compile(r"^(\d*)([-+=.)])(?=\s|$)")
_MOST_MARKS = 120


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: "\\" + match[0], printable(text))


def _grid(grid: Grid) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(_escaped, cells)) + " |"

    rule = "|" + "|".join(" ---: " if grid.is_numeric(at) else " --- " for at in range(len(grid.headers))) + "|"
    title = f"**{_escaped(grid.title)}**\n\n" if grid.title else ""
    return title + "\n".join([line(grid.headers), rule, *map(line, grid.rows)])


def _block(block: Block) -> str:
    if isinstance(block, Verdict):
        return f"### {block.word}: {_escaped(block.text)}"
    if isinstance(block, Line):
        return "- " * (block.tone == NOTE) + _LIST_START.sub(r"\1\\\2", _escaped(block.text.strip()))
    if isinstance(block, Grid):
        return _grid(block)
    if isinstance(block, Histograms) and block.in_text:
        return _grid(histogram_grid(block))
    if isinstance(block, Examples):
        shown = [(name, *("⚠ " * cell.is_wrong + cell.with_suggestion for cell in cells)) for name, cells in block.rows]
        return _grid(Grid(block.title, ("row", *block.columns), shown))
    if isinstance(block, Strip):
        marks = block.marks[-_MOST_MARKS:]
        heading = _escaped(f"From {marks[0][0]} to {marks[-1][0]} ({MARKS_EXPLAINED}):")
        return f"{heading} `{''.join(MARKS[tone] for _, tone in marks)}`"
    if isinstance(block, Traces):
        return _grid(trace_grid(block))
    if isinstance(block, Command):
        return f"{_escaped(block.purpose)}\n\n    {printable(block.text)}"
    if isinstance(block, Heat) and block.in_text:
        heat = block.map
        rows = [
            (label, *(f"{value:.4f}" for value in row))
            for label, row in zip(heat.labels, heat.values.tolist(), strict=True)
        ]
        return _grid(Grid(heat.title, ("", *heat.column_labels), rows, 1))
    return ""


def render(blocks: Sequence[Block]) -> str:
    text = "\n\n".join(filter(None, map(_block, blocks))) + "\n"
    return re.sub(r"(?m)^(- .*\n)\n(?=- )", r"\1", text)
