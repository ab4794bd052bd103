"""The result of duplicates."""

from collections.abc import Mapping
from dataclasses import dataclass

from simaudit.results.base import Cell, Input, Origin, Result
from simaudit.wording import counted


@dataclass(frozen=True)
class DuplicateGroup:
    rows: tuple[int, ...]
    similarity: float | None  # the lowest cot1 between the group's first row and another; None if a match is fuzzy
    exact: bool
    labels: tuple[str | None, ...] | None = None
    differences: Mapping[str, tuple[Cell, ...]] | None = None  # for the first groups: each row's cells that differ
    source_row: int | None = None  # with two tables: the row of the first that `rows` of the second match
    origins: tuple[Origin, ...] | None = None  # of each of `rows`, if their table lies in many files
    source_origin: Origin | None = None
    probability: float | None = None  # with `fuzzy`: of the weakest match that holds the group together


@dataclass(frozen=True, kw_only=True)
class DuplicatesResult(Result):
    command = "duplicates"
    input: Input
    other: Input | None
    threshold: float
    fuzzy: bool = False
    exact_repeats: int
    near_repeats: int
    groups: tuple[DuplicateGroup, ...]

    def _facts(self) -> list[str]:
        return [counted(self.exact_repeats, "exact repeat"), counted(self.near_repeats, "near repeat")]
