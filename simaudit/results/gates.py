"""The results of drift, baseline, monitor and accept."""

from dataclasses import dataclass

from simaudit.results.base import Input, Result, python_only
from simaudit.results.findings import Finding, Gate
from simaudit.results.similarity import HeatMap
from simaudit.wording import counted, shortened


@dataclass(frozen=True)
class Distribution:
    """A column's shares per bin or category; `reference` is None for a single table."""

    column: str
    kind: str
    labels: tuple[str, ...]
    current: tuple[float, ...]
    reference: tuple[float, ...] | None = None


@dataclass(frozen=True)
class TableLikeness:
    metric: str
    within_reference: float
    within_current: float
    between: float


@dataclass(frozen=True, kw_only=True)
class DriftResult(Gate):
    command = "drift"
    reference: Input
    similarity: tuple[TableLikeness, ...] = ()
    distributions: tuple[Distribution, ...] = python_only(())
    heat_map: HeatMap | None = python_only(None)


@dataclass(frozen=True)
class Verdict:
    """On one batch of a feed."""

    label: str
    time: str
    rows: int
    passed: bool
    findings: tuple[Finding, ...]
    accepted: bool = False
    title: str = python_only("")  # the label, with the time where the label does not show it


@dataclass(frozen=True)
class Trace:
    """One measurement over the batches around a failure. The band's ends are NaN or infinite where it has none."""

    batch: str
    column: str
    title: str
    labels: tuple[str, ...]
    values: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    failed: tuple[bool, ...]
    shown: tuple[str, ...]  # the values as text
    shown_failure: str


@dataclass(frozen=True, kw_only=True)
class MonitorResult(Gate):
    """`passed` and `findings` are those of the last batch."""

    command = "monitor"
    batches: tuple[Verdict, ...]
    history: str | None
    is_learning: bool
    timeline: tuple[Verdict, ...] = python_only(())  # the batches, after some that came before them
    episodes: tuple[Verdict, ...] = python_only(())  # the last batch of each run of failures, the latest first
    traces: tuple[Trace, ...] = python_only(())
    is_recorded: bool = python_only(False)
    is_only_shown: bool = python_only(False)  # no batch was judged in this run

    @property
    def fails_the_run(self) -> bool:
        return not self.is_only_shown and any(not batch.passed and not batch.accepted for batch in self.batches)

    def _facts(self) -> list[str]:
        return [*super()._facts(), counted(len(self.batches), "batch", "batches")]


@dataclass(frozen=True, kw_only=True)
class AcceptResult(Result):
    command = "accept"
    history: str
    batch: Verdict

    def _facts(self) -> list[str]:
        return [f"accepted {shortened(self.batch.title, 60)!r}"]


@dataclass(frozen=True, kw_only=True)
class BaselineResult(Result):
    command = "baseline"
    input: Input
    output: str
    sampled_rows: int
    bytes: int

    def _facts(self) -> list[str]:
        return [f"written to {shortened(self.output, 60)!r}"]
