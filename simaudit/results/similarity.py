"""The results of the commands that measure similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.results.base import Cell, Input, Result, python_only
from simaudit.results.findings import Gate
from simaudit.wording import amount, counted, listing


@dataclass(frozen=True)
class PairValue:
    metric: str
    value: float
    direction: str


@dataclass(frozen=True)
class Difference:
    column: str
    a: Cell
    b: Cell
    difference: float


@dataclass(frozen=True, kw_only=True)
class PairwiseResult(Result):
    command = "pairwise"
    input: Input | None
    rows: tuple[int, ...]
    labels: tuple[str | None, ...]
    results: tuple[PairValue, ...]
    differences: tuple[Difference, ...]

    def _facts(self) -> list[str]:
        return _values(self.results)


@dataclass(frozen=True)
class ClosePair:
    a: str
    b: str
    value: float


@dataclass(frozen=True, kw_only=True)
class MatrixResult(Result):
    command = "matrix"
    input: Input
    other: Input | None
    metric: str
    direction: str
    axis: str
    labels: tuple[str, ...]
    column_labels: tuple[str, ...]
    values: np.ndarray | None = None  # None with `top` or `output`
    pairs: tuple[ClosePair, ...] | None = None
    output: str | None = None

    def _facts(self) -> list[str]:
        shape = f"{len(self.labels):,} × {len(self.column_labels):,}"
        return [self.metric, shape if self.pairs is None else counted(len(self.pairs), "pair")]


@dataclass(frozen=True)
class MethodValue:
    metric: str
    method: str
    value: float
    seconds: float
    interval: tuple[float, float] | None
    direction: str
    scores: np.ndarray | None = python_only(None)


@dataclass(frozen=True)
class ComparedValue(MethodValue):
    error_pct: float | None = None
    speed_up: float | None = None


@dataclass(frozen=True)
class HeatMap:
    title: str
    values: np.ndarray
    labels: tuple[str, ...]
    column_labels: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SimilarityResult(Gate):
    command = "dataset-sim"
    results: tuple[MethodValue, ...]

    def _facts(self) -> list[str]:
        return _values(self.results) + (super()._facts() if self.checks else [])


@dataclass(frozen=True, kw_only=True)
class ComparisonResult(Result):
    command = "compare"
    input: Input
    results: tuple[ComparedValue, ...]
    heat_map: HeatMap | None = python_only(None)

    def _facts(self) -> list[str]:
        return _values([found for found in self.results if found.method == "traverse"])


@dataclass(frozen=True)
class MetricInfo:
    metric: str
    formula: str
    range: str
    direction: str
    needs: str


@dataclass(frozen=True)
class Recommendation:
    metric: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class MetricsResult(Result):
    command = "metrics"
    input: Input | None
    metrics: tuple[MetricInfo, ...]
    recommended: tuple[Recommendation, ...]

    def _facts(self) -> list[str]:
        advised = listing((advice.metric for advice in self.recommended), 3)
        return [f"recommends {advised}" if advised else counted(len(self.metrics), "metric")]


def _values(results: Sequence[PairValue | MethodValue]) -> list[str]:
    return [listing((f"{found.metric} {amount(found.value)}" for found in results), 3)]
