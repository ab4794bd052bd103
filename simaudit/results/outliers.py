"""The result of outliers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simaudit.results.base import Cell, Input, Origin, Result, python_only
from simaudit.wording import counted


@dataclass(frozen=True)
class OddValue:
    column: str
    value: Cell
    neighbours: Cell


@dataclass(frozen=True)
class Outlier:
    row: int
    score: float
    columns: tuple[str, ...]
    values: tuple[OddValue, ...]
    label: str | None = None
    origin: Origin | None = None  # if the table lies in many files


@dataclass(frozen=True, kw_only=True)
class OutliersResult(Result):
    command = "outliers"
    input: Input
    threshold: float
    flagged: int
    outliers: tuple[Outlier, ...]
    # One for each row; NaN for a row with no values. None only with scores=False, so other callers need no test for it.
    scores: np.ndarray | Any = python_only(None)

    def _facts(self) -> list[str]:
        return [counted(self.flagged, "outlier")]
