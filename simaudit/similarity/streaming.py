"""Similarity's view of a file that is too large to load: exact ranges and medians, and a sample."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from simaudit.columns.loading import mutable_remarks, read_batches
from simaudit.similarity.numeric import MissingValues, Numeric, numeric_of, skipped_columns, used_columns
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.stats.ranks import quantiles, sorted_present
from simaudit.stats.reservoir import Reservoir
from simaudit.table import NUMBER, TEXT, Column, Extent, Table

_SAMPLE_CELLS = 5_000_000


class NumericStream:
    def __init__(self, source: Source, options: ReadOptions, missing: str, text: bool, seed: int) -> None:
        self.source, self.options, self.policy, self.text = source, options, missing, text
        self.rows = 0
        self.extents: dict[str, Extent] = {}
        self.kinds: dict[str, str] = {}
        self._present = Counter[str]()
        reservoir = Reservoir(int(np.clip(_SAMPLE_CELLS // len(source.names), 2_000, 400_000)), seed)
        gaps = MissingValues(missing)
        for table, used, kept in self._batches(gaps):
            wanted = set(used)
            columns = [c if c in wanted else Column.blank(c.name, len(c), c.reason or c.kind) for c in table.columns]
            columns = columns if kept is None else [column.take(kept) for column in columns]
            self.rows += len(columns[0])
            reservoir.add(columns, len(columns[0]))
            for column in columns:
                if column.kind == NUMBER:
                    self._widen(column)
        gaps.report(mutable_remarks(source))
        self.kinds = {column.name: column.kind for column in table.columns}
        self._sample = used_columns(Table(source.name, 0, reservoir.columns()), text)
        self.skipped = skipped_columns(table.columns, self._sample)
        self._medians = {column.name: _middle(column.cells) for column in self._sample if column.kind == NUMBER}

    def _widen(self, column: Column) -> None:
        known, new = self.extents.get(column.name, column.extent), column.extent
        self.extents[column.name] = Extent(min(known.low, new.low), max(known.high, new.high), True)
        self._present[column.name] += len(column) - (0 if new.is_complete else int(column.missing.sum()))

    def _batches(self, gaps: MissingValues) -> Iterator[tuple[Table, list[Column], np.ndarray | None]]:
        before = 0
        for table in read_batches(self.source, self.options, self.kinds):
            used = table.of_kind(NUMBER, TEXT) if self.text else table.of_kind(NUMBER)
            yield table, used, gaps.kept_rows(table.name, used, before) if used else np.zeros(0, int)
            before += table.rows

    def _numeric(self, columns: list[Column], kept: np.ndarray | None) -> Numeric:
        numeric = numeric_of(columns, kept, self._medians)
        numeric.extents = [self.extents.get(name, Extent(0, 1, True)) for name in numeric.names]
        numeric.long_integers, numeric.has_all_rows = {}, False
        return numeric

    def sample(self) -> Numeric:
        return self._numeric(self._sample, None)

    def extremes(self) -> Numeric:
        """Two rows: each column's lowest and highest value."""
        numeric = self.sample()
        numeric.columns = [np.array(extent[:2]) for extent in numeric.extents]
        return numeric

    def parts(self) -> Iterator[Numeric]:
        """All the rows again, on the whole file's scale."""
        self._settle_medians()
        for _, used, kept in self._batches(MissingValues(self.policy)):
            if kept is None or len(kept):
                yield self._numeric(used, kept)

    def _settle_medians(self) -> None:
        """Make the medians exact, with one more pass that keeps only the values near the sample's."""
        brackets = {}
        for column in self._sample:
            if column.kind == NUMBER and self._present[column.name] < self.rows:
                ordered = sorted_present(column.cells)
                margin = 4 / np.sqrt(max(len(ordered), 1))  # eight standard errors
                known = self.extents[column.name]
                brackets[column.name] = quantiles(ordered, [0.5 - margin, 0.5 + margin]) if margin < 0.5 else known[:2]
        if not brackets:
            return
        below, inside = Counter[str](), {name: list[tuple[np.ndarray, np.ndarray]]() for name in brackets}
        for table, _, _ in self._batches(MissingValues(self.policy)):
            for name, (low, high) in brackets.items():
                cells = table.by_name[name].cells
                below[name] += int(np.count_nonzero(cells < low))
                inside[name].append(np.unique(cells[(cells >= low) & (cells <= high)], return_counts=True))
        for name, parts in inside.items():
            values, counts = (np.concatenate(part) for part in zip(*parts, strict=True))
            order, total = np.argsort(values), self._present[name]
            middles = np.searchsorted(below[name] + np.cumsum(counts[order]), [(total - 1) // 2, total // 2], "right")
            self._medians[name] = float(values[order][np.minimum(middles, len(values) - 1)].mean())


def _middle(cells: np.ndarray) -> float:
    present = cells[~np.isnan(cells)]
    return float(np.median(present)) if len(present) else 0.0
