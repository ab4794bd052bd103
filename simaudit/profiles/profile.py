"""A Profile: all that the drift checks know of a table. It is built from batches, and a baseline is one saved."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from simaudit.cells.hashing import MISSING_FINGERPRINT, fingerprints, hash_rows, mixed
from simaudit.runtime import each
from simaudit.stats.reservoir import Reservoir
from simaudit.table import EMPTY_REASON, ID, NUMBER, TEXT, TIME, Column, Remarks, Table

MOST_SAMPLED_ROWS = 100_000
_SAMPLED_CELLS = 2_500_000
_FEWEST_SAMPLED_ROWS = 2_000
MOST_CATEGORIES = 20_000
_SKETCH_SIZE = 250_000
_NEARLY_ALL = 0.9


@dataclass
class ColumnProfile:
    name: str
    kind: str
    reason: str = ""
    present: int = 0
    unreadable: int = 0
    low: float | None = None  # for a time column, in seconds since 1970
    high: float | None = None
    counts: dict[str, int] | None = None  # of each category, unless there are too many
    is_free_text: bool = False
    is_masked: bool = False  # its categories are digests
    repeats: int | None = None  # for an id: how many rows repeat an earlier one's


@dataclass(eq=False)
class Profile:
    name: str
    rows: int
    columns: dict[str, ColumnProfile]
    sample: Table  # number and text columns, and time columns as numbers of seconds
    copies: dict[int, float]  # how many different rows occur once, twice… with ids and times aside
    hashed: tuple[str, ...]  # the columns that `copies` looked at
    digest: int
    remarks: Remarks = field(default_factory=Remarks)
    reading: Mapping[str, str] = field(default_factory=dict)

    def counts(self, name: str) -> dict[str, int]:
        exact = self.columns[name].counts
        return count_categories(self.sample.by_name[name]) if exact is None else exact

    def labels(self, name: str) -> list[str]:
        return list(self.counts(name)) if name in self.sample.by_name and self.columns[name].kind == TEXT else []

    @cached_property
    def repeated_share(self) -> float:
        distinct = sum(self.copies.values())
        return 0.0 if set(self.copies) <= {1} else max(0.0, 1 - distinct / self.rows)

    def part(self, rows: np.ndarray, names: Collection[str]) -> "Profile":
        """The profile of some columns of some sampled rows."""
        columns = [column.take(rows) for column in self.sample.columns if column.name in names]
        part = build_profile([Table(self.name, len(rows), columns)], seed=0)
        for name, column in part.columns.items():
            column.is_free_text = self.columns[name].is_free_text
        return part


def count_categories(column: Column) -> dict[str, int]:
    codes, labels = column.categories
    return dict(zip(labels.to_pylist(), np.bincount(codes + 1, minlength=len(labels) + 1)[1:].tolist(), strict=True))


def is_free_text(column: Column) -> bool:
    """Text that is nearly all distinct, such as names or comments, has no mix to compare."""
    return column.kind == TEXT and len(column.categories[1]) > _NEARLY_ALL * (len(column) - column.cells.null_count)


class _RepeatSketch:
    """Counts the copies of the rows with the lowest hashes. Copies share a hash, so they stay together."""

    def __init__(self) -> None:
        self.hashes, self.counts = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self.cutoff = np.iinfo(np.uint64).max

    def add(self, hashes: np.ndarray) -> None:
        hashes = mixed(hashes + np.uint64(1))
        new, counts = np.unique(hashes[hashes <= self.cutoff], return_counts=True)
        merged = np.concatenate((self.hashes, new))
        order = np.argsort(merged, kind="stable")
        merged, counts = merged[order], np.concatenate((self.counts, counts))[order]
        if len(merged):
            starts = np.flatnonzero(np.append(True, merged[1:] != merged[:-1]))
            self.hashes, self.counts = merged[starts[:_SKETCH_SIZE]], np.add.reduceat(counts, starts)[:_SKETCH_SIZE]
            self.cutoff = int(self.hashes[-1]) if len(starts) > _SKETCH_SIZE else self.cutoff

    def copies(self, rows: int) -> dict[int, float]:
        sizes, groups = np.unique(self.counts, return_counts=True)
        rate = (self.cutoff + 1) / 2**64
        return dict(zip(sizes.tolist(), np.minimum(groups / rate, rows).tolist(), strict=True))


class _ColumnBuilder:
    def __init__(self, column: Column) -> None:
        self.profile = ColumnProfile(column.name, column.kind, column.reason)
        self.counts: Counter[str] | None = Counter()
        self.keys: list[np.ndarray] = []

    def add(self, column: Column) -> tuple[Column, np.ndarray | None]:
        """Take in a batch. Returns what the sample keeps of it, and what the row hashes use."""
        profile, sampled, hashed = self.profile, Column.blank(column.name, len(column)), None
        if profile.reason == EMPTY_REASON:
            profile.kind, profile.reason = column.kind, column.reason
        if column.kind != profile.kind:
            profile.unreadable += len(column) - int(np.count_nonzero(column.missing))
            return sampled, None
        profile.present += len(column) - int(np.count_nonzero(column.missing))
        profile.unreadable += column.unreadable.count
        if column.kind in (NUMBER, TIME):
            sampled = Column(column.name, NUMBER, column.cells if column.kind == NUMBER else column.seconds)
            low, high, _ = column.extent if column.kind == NUMBER else sampled.extent
            if low <= high:
                profile.low = low if profile.low is None else min(low, profile.low)
                profile.high = high if profile.high is None else max(high, profile.high)
        if column.kind == NUMBER:
            hashed = column.cells if column.long_integers is None else fingerprints(column.long_integers)
        elif column.kind == TEXT:
            sampled, hashed = replace(column, verbatim=None), fingerprints(column.cells)
            if self.counts is not None and len(column.categories[1]) <= MOST_CATEGORIES:
                self.counts.update(count_categories(column))
            if self.counts is None or max(len(self.counts), len(column.categories[1])) > MOST_CATEGORIES:
                self.counts = None
        elif column.kind == ID:
            words = fingerprints(column.cells)
            self.keys.append(words[words != MISSING_FINGERPRINT])
        return sampled, hashed

    def finish(self, sampled: Column) -> int:
        """Complete the profile, and return what the column adds to the table's digest."""
        profile = self.profile
        if profile.kind == TEXT:
            profile.is_free_text = is_free_text(sampled)
            profile.counts = None if self.counts is None else dict(self.counts)
        if profile.kind == ID:
            digest = sum(int(mixed(part.copy()).sum()) for part in self.keys)
            keys, filled = np.empty(sum(map(len, self.keys)), np.uint64), 0
            while self.keys:  # letting go of each part keeps the keys in memory once
                part = self.keys.pop()
                keys[filled : filled + len(part)] = part
                filled += len(part)
            keys.sort()
            profile.repeats = int(np.count_nonzero(keys[1:] == keys[:-1]))
            return digest
        return int(profile.high or 0) if profile.kind == TIME else 0


def build_profile(
    tables: Iterable[Table],
    seed: int | list[int],
    hashed: Collection[str] | None = None,
    sampled_cells: int = _SAMPLED_CELLS,
) -> Profile:
    """`hashed` limits the count of repeated rows to those columns, as a reference's count was."""
    builders: list[_ColumnBuilder] = []
    sketch, rows, digest = _RepeatSketch(), 0, 0
    for number, table in enumerate(tables):
        if number == 0:
            builders = [_ColumnBuilder(column) for column in table.columns]
            width = max(1, len(table.of_kind(NUMBER, TEXT, TIME)))
            fewest = _FEWEST_SAMPLED_ROWS * sampled_cells // _SAMPLED_CELLS
            reservoir = Reservoir(int(np.clip(sampled_cells // width, fewest, MOST_SAMPLED_ROWS)), seed)
        pairs = zip(builders, table.columns, strict=True)
        parts = each(lambda pair: pair[0].add(pair[1]), pairs, table.rows * len(builders))
        reservoir.add([sampled for sampled, _ in parts], table.rows)
        named = [(sampled.name, words) for sampled, words in parts if words is not None]
        hashes = hash_rows([pair for pair in named if hashed is None or pair[0] in hashed], table.rows)
        sketch.add(hashes)
        rows, digest = rows + table.rows, digest + int(hashes.sum())
    sample = reservoir.columns()
    digest += sum(builder.finish(column) for builder, column in zip(builders, sample, strict=True))
    columns = {builder.profile.name: builder.profile for builder in builders}
    return Profile(
        table.name,
        rows,
        columns,
        Table(table.name, min(rows, reservoir.capacity), [c for c in sample if c.kind in (NUMBER, TEXT)]),
        sketch.copies(rows),
        tuple(name for name, c in columns.items() if c.kind in (NUMBER, TEXT) and (hashed is None or name in hashed)),
        digest % 2**64,
        table.remarks,
        table.reading,
    )


def set_aside(profile: Profile) -> dict[str, str]:
    """The columns whose values are not compared, with the reasons."""
    return {
        name: "text that is nearly all distinct" if column.is_free_text else column.reason
        for name, column in profile.columns.items()
        if column.is_free_text or column.kind not in (NUMBER, TEXT)
    }
