"""What it means for two rows to be near: every number within a small part of its column's spread, the rest equal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.hashing import fingerprints, hash_rows
from simaudit.checks.duplicates.exact import exact_fingerprints
from simaudit.columns.names import is_own_id_name
from simaudit.remarks import Remarks, note
from simaudit.runtime import each
from simaudit.similarity.engine.near_pairs import near_pairs
from simaudit.similarity.measures.cotangent import cotangent_of, difference_of
from simaudit.stats.randomness import random_stream
from simaudit.stats.ranks import quantiles, sorted_present
from simaudit.table import CODE, COUNTER, Column, Kind, Table, stack_columns
from simaudit.wording import listing

_CHANCE_SAMPLE = 5_000  # rows, which hold millions of pairs
_CHANCE_COLUMNS = 40  # every two of them are tested for whether one follows from the other


@dataclass
class _Numbers:
    name: str
    values: np.ndarray  # with 0 for missing
    missing: np.ndarray | None
    spread: float


def _numbers(column: Column) -> _Numbers:
    ordered = sorted_present(column.cells)
    low, lower, upper, high = quantiles(ordered, [0, 0.25, 0.75, 1]).tolist() if len(ordered) else (0, 0, 0, 0)
    spread = min(upper - lower or high - low, np.finfo(float).max) or 1.0
    if len(ordered) == len(column):
        return _Numbers(column.name, column.cells, None, spread)
    return _Numbers(column.name, np.where(column.missing, 0, column.cells), column.missing, spread)


def _folded(column: Column) -> np.ndarray:
    codes, labels = column.categories
    return fingerprints(
        np.append(np.asarray(pc.dictionary_encode(pc.utf8_lower(labels)).indices, float), np.nan)[codes]
    )


class _Matching:
    """Which sampled rows match in one column."""

    def __init__(self, values: np.ndarray, reach: float) -> None:
        self.values, self.reach = values, reach
        self.order = np.argsort(values)
        ordered = values[self.order]
        # Each row's matches further along the sorted column. NaN sorts last and matches NaN.
        self.later = np.searchsorted(ordered, ordered + reach, "right") - np.arange(len(values)) - 1
        self.chance = self.later.sum() / max(1, len(values) * (len(values) - 1) / 2)

    def follows_from(self, other: "_Matching", random: np.random.Generator) -> bool:
        """Whether rows that match in the other column, as many do, nearly always match in this one too."""
        if other.later.sum() < len(self.values):
            return False
        rows = np.flatnonzero(other.later)
        partners = rows + 1 + random.integers(other.later[rows])
        a, b = self.values[other.order[rows]], self.values[other.order[partners]]
        with np.errstate(over="ignore"):
            return np.mean((np.abs(a - b) <= self.reach) | (np.isnan(a) & np.isnan(b))) >= 0.9


def _chance_of_match(matchings: list[_Matching], random: np.random.Generator) -> float:
    counted: list[_Matching] = []
    for matching in sorted(matchings, key=lambda m: m.chance)[:_CHANCE_COLUMNS]:
        if not any(matching.follows_from(earlier, random) for earlier in counted):
            counted.append(matching)
    rest = sorted(m.chance for m in matchings)[_CHANCE_COLUMNS:]
    return float(np.prod([m.chance for m in counted] + rest))


def _names_only_its_row(column: Column, table: Table) -> bool:
    if column.kind is not Kind.ID or column in table.key:
        return True
    if column.meaning.reason == CODE:
        return False
    # Of an order's own id and its customer's, only the first is new each time.
    first = next(other for other in table.columns if other.meaning.is_identifier)
    if column is not first and column.meaning.reason != COUNTER and not is_own_id_name(column.name):
        return False
    return pc.count_distinct(column.cells).as_py() >= 0.5 * (len(column) - column.cells.null_count)


class Nearness:
    def __init__(self, tables: Sequence[Table], threshold: float) -> None:
        rows = sum(table.rows for table in tables)
        parts = list(zip(*(table.columns for table in tables), strict=True))

        def of_kind(*kinds: str) -> list[tuple[Column, ...]]:
            return [part for part in parts if next((c for c in part if not c.is_empty), part[0]).kind in kinds]

        def joined(part: tuple[Column, ...]) -> Column:
            return part[0] if len(part) == 1 else stack_columns(part)

        self.numbers = each(lambda part: _numbers(joined(part)), of_kind(Kind.NUMBER), rows * len(parts))
        self.difference = difference_of(threshold) * (1 + 1e-12)
        equal = [_folded(joined(part)) for part in of_kind(Kind.TEXT)]
        equal += [exact_fingerprints(part) for part in of_kind(Kind.OTHER) if not part[0].is_empty]
        # A record that is entered twice gets a new id of its own, but keeps its customer and phone number.
        keys = [part for part in of_kind(Kind.ID, Kind.TIME) if _names_only_its_row(part[0], tables[0])]
        equal += [exact_fingerprints(part) for part in of_kind(Kind.ID) if part not in keys]
        self.remarks = Remarks()

        random = random_stream(0)
        drawn = random.choice(rows, min(rows, _CHANCE_SAMPLE), replace=False)
        matchings = [
            _Matching(
                c.values[drawn] if c.missing is None else np.where(c.missing[drawn], np.nan, c.values[drawn]),
                self._reach(c),
            )
            for c in self.numbers
        ]
        self.numbers = [self.numbers[at] for at in np.argsort([m.chance for m in matchings], kind="stable")]
        matchings += [_Matching(np.unique(words[drawn], return_inverse=True)[1].astype(float), 0) for words in equal]
        pairs = rows * (rows - 1) / 2 if len(tables) == 1 else tables[0].rows * tables[1].rows
        self.is_by_chance = _chance_of_match(matchings, random) * pairs > max(0.5, rows / 10_000) or not matchings
        if keys:
            names = listing(part[0].name for part in keys)
            if self.is_by_chance:
                equal += [exact_fingerprints(part, as_instants=True) for part in keys]
                self.remarks = note(
                    f"Near rows must match in {names} too: the other columns alone would often match by chance."
                )
            else:
                self.remarks = note(f"Near rows may differ in {names}.")
        elif self.is_by_chance:
            self.remarks = note(
                "The columns vary so little that rows can match by chance, without being the same record."
            )
        equal += [column.missing for column in self.numbers if column.missing is not None]
        self.keys = hash_rows(((str(at), words) for at, words in enumerate(equal)), rows)

    def _reach(self, column: _Numbers) -> float:
        return self.difference * column.spread

    def pairs(self, rows: np.ndarray, split: int | None) -> np.ndarray:
        columns, reaches = [column.values for column in self.numbers], [self._reach(column) for column in self.numbers]
        return near_pairs(columns, reaches, rows, self.keys[rows], split)

    def similarity(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        largest = np.zeros(len(first))
        for column in self.numbers:
            np.maximum(largest, np.abs(column.values[first] - column.values[second]) / column.spread, out=largest)
        return cotangent_of(np.minimum(largest, 1))
