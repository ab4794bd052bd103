"""Similarity's view of a file that is too large to load: exact ranges and medians, and a sample."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simaudit.columns.loading import Stream
from simaudit.columns.reservoir import Reservoir
from simaudit.similarity.numeric import MissingValues, Numeric, numeric_of, skipped_columns, used_columns
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.stats.randomness import random_stream
from simaudit.stats.ranks import quantiles, sorted_present
from simaudit.table import Column, Extent, Kind, Meaning, Table

_SAMPLE_CELLS = 5_000_000  # 40 MB
_SAMPLED_ROWS = 2_000, 400_000  # enough for a useful interval, and past which it hardly narrows


class NumericStream:
    def __init__(self, source: Source, options: ReadOptions, missing: str, text: bool, seed: int) -> None:
        self.policy, self.text, self._stream = missing, text, Stream(source, options)
        capacity = int(np.clip(_SAMPLE_CELLS // len(source.names), *_SAMPLED_ROWS))
        table, sampled, gaps = self._stream.scan(partial(self._survey, capacity, seed))
        self.remarks = self._stream.remarks + gaps.remarks()
        self.texts = [column.name for column in table.of_kind(Kind.TEXT)]
        self._sample = used_columns(replace(table, columns=sampled), text)
        self.skipped, self.location = skipped_columns(table.columns, self._sample), table.location
        self._medians = {column.name: _middle(column.cells) for column in self._sample if column.kind is Kind.NUMBER}

    def _survey(self, capacity: int, seed: int, tables: Iterator[Table]) -> tuple[Table, list[Column], MissingValues]:
        """The last batch, the sample, and the count of missing values."""
        self.rows, self.extents, self._present = 0, dict[str, Extent](), Counter[str]()
        reservoir, gaps = Reservoir(capacity, random_stream(seed)), MissingValues(self.policy)
        for table, used, kept in self._batches(tables, gaps):
            wanted = set(used)
            columns = [
                Column(c.name, c.meaning, c.cells)
                if c in wanted
                else Column.blank(c.name, len(c), Meaning.excluded(c.meaning.reason or c.kind))
                for c in table.columns
            ]
            columns = columns if kept is None else [column.take(kept) for column in columns]
            self.rows += len(columns[0])
            reservoir.add(columns, len(columns[0]))
            for column in columns:
                if column.kind is Kind.NUMBER:
                    self._widen(column)
        return table, reservoir.columns(), gaps

    def _widen(self, column: Column) -> None:
        known, new = self.extents.get(column.name, column.extent), column.extent
        self.extents[column.name] = Extent(min(known.low, new.low), max(known.high, new.high), True)
        self._present[column.name] += len(column) - (0 if new.is_complete else int(column.missing.sum()))

    def _batches(
        self, tables: Iterator[Table], gaps: MissingValues
    ) -> Iterator[tuple[Table, list[Column], np.ndarray | None]]:
        before = 0
        for table in tables:
            used = table.of_kind(Kind.NUMBER, Kind.TEXT) if self.text else table.of_kind(Kind.NUMBER)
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
        tables = self._stream.again([column.name for column in self._sample])
        for _, used, kept in self._batches(tables, MissingValues(self.policy)):
            if kept is None or len(kept):
                yield self._numeric(used, kept)

    def _settle_medians(self) -> None:
        """Make the medians exact, with one more pass that keeps only the values near the sample's."""
        brackets = {}
        for column in self._sample:
            if column.kind is Kind.NUMBER and self._present[column.name] < self.rows:
                ordered = sorted_present(column.cells)
                margin = 4 / np.sqrt(max(len(ordered), 1))  # eight standard errors
                known = self.extents[column.name]
                brackets[column.name] = quantiles(ordered, [0.5 - margin, 0.5 + margin]) if margin < 0.5 else known[:2]
        if not brackets:
            return
        below, inside = Counter[str](), {name: list[tuple[np.ndarray, np.ndarray]]() for name in brackets}
        for table in self._stream.again(list(brackets)):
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
