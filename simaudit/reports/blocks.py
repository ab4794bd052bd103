"""The parts that a report for people is made of. All their text is plain; each format escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from simaudit.results import Distribution, HeatMap, Trace

PASS, NOTE, PLAIN, ACCEPTED = "pass", "note", "plain", "accepted"
MARKS = {PASS: "·", "warn": "!", "fail": "X", ACCEPTED: "a"}
MARKS_EXPLAINED = "· passed, ! warned, X failed, a accepted"
_TRACED_IN_TEXT = 30
_LEVELS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Verdict:
    word: str
    tone: str
    text: str


@dataclass(frozen=True)
class Line:
    text: str
    tone: str = PLAIN


@dataclass(frozen=True)
class Grid:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric_from: int | None = None  # the columns from here on are right-aligned
    numeric_until: int | None = None
    is_toned: bool = False  # each row's first cell names its tone

    def is_numeric(self, column: int) -> bool:
        return self.numeric_from is not None and self.numeric_from <= column < (self.numeric_until or len(self.headers))


@dataclass(frozen=True)
class Histograms:
    title: str
    distributions: Sequence[Distribution]
    in_text: int  # how many of them a text format shows


@dataclass(frozen=True)
class Heat:
    map: HeatMap
    in_text: bool = False


@dataclass(frozen=True)
class Bars:
    """A chart of figures that the report also gives as text."""

    title: str
    bars: Sequence[tuple[str, float, str]]  # label, length, figure


@dataclass(frozen=True)
class Strip:
    """A mark for each batch, in order."""

    marks: Sequence[tuple[str, str]]  # its name, and its tone


@dataclass(frozen=True)
class Traces:
    title: str
    traces: Sequence[Trace]


@dataclass(frozen=True)
class Command:
    """Something to type."""

    purpose: str
    text: str


@dataclass(frozen=True)
class ShownCell:
    text: str
    is_wrong: bool = False
    suggestion: str = ""

    @property
    def with_suggestion(self) -> str:
        return f"{self.text} → {self.suggestion}" if self.suggestion else self.text


@dataclass(frozen=True)
class Examples:
    """Whole rows of the user's table, with their wrong cells marked."""

    title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[ShownCell]]]  # each with its name


Block = Examples | Strip | Traces | Command | Verdict | Line | Grid | Histograms | Heat | Bars


def sparkline(shares: Sequence[float], tallest: float | None = None) -> str:
    top = tallest or max(shares, default=0) or 1
    return "".join(_LEVELS[min(7, int(8 * share / top))] if share else "·" for share in shares)


def trace_grid(block: Traces) -> Grid:
    rows = []
    for trace in block.traces:
        failure = trace.labels.index(trace.batch) if trace.batch in trace.labels else len(trace.labels)
        end = min(len(trace.values), failure + 1 + _TRACED_IN_TEXT // 6)
        values = trace.values[max(0, end - _TRACED_IN_TEXT) : end]
        low, span = min(values), max(values) - min(values) or 1
        line = "".join(_LEVELS[min(7, int(8 * (value - low) / span))] for value in values)
        rows.append((f"{trace.column}: {trace.title}" if trace.column else trace.title, line, trace.shown_failure))
    return Grid(block.title, ("measurement", "over time", "failed at"), rows)


def histogram_grid(block: Histograms) -> Grid:
    rows = []
    for shown in block.distributions[: block.in_text]:
        tallest = max(*shown.current, *(shown.reference or ()), 0)
        span = f"{shown.labels[0]} … {shown.labels[-1]}" if shown.kind == "number" else ", ".join(shown.labels)
        span = span if len(span) <= 34 else span[:33] + "…"
        rows.append((shown.column, sparkline(shown.reference or (), tallest), sparkline(shown.current, tallest), span))
    return Grid(block.title, ("column", "reference", "current", "across"), rows)
