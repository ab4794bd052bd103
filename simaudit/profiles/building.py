"""Builds a Profile from the batches of a table."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.hashing import MISSING_FINGERPRINT, fingerprints, hash_rows
from simaudit.cells.spelling import Aspect
from simaudit.columns.reservoir import Reservoir
from simaudit.profiles.clock import hours_of_whole_days, mark_clock_followers
from simaudit.profiles.decimals import count_decimals
from simaudit.profiles.profile import ColumnProfile, Profile, RowRepeats, count_categories
from simaudit.profiles.repeats import KeyCount, RepeatSketch, commonest_share
from simaudit.runtime import each
from simaudit.stats.randomness import random_stream
from simaudit.table import CATEGORY, MEASURE, Column, Kind, Table

MOST_SAMPLED_ROWS = 100_000  # these give any share of a column to within about 0.005
SAMPLED_CELLS = 2_500_000  # 20 MB, so a wide table keeps fewer rows
_FEWEST_SAMPLED_ROWS = 2_000  # or the tests of a wide table would see only gross changes
MOST_CATEGORIES = 20_000  # bounds the counts that a stream keeps for one column
_LONGEST_SAMPLED = 300  # characters of a category, so that a sample of long texts stays small
REFERENCE, CURRENT = 0, 1


class _ColumnBuilder:
    def __init__(self, column: Column) -> None:
        self.profile = ColumnProfile(column.name, column.meaning, negatives=0 if column.kind is Kind.NUMBER else None)
        self.counts: Counter[str] | None = Counter() if self.profile.is_category else None
        self.keys = KeyCount()

    def add(self, column: Column) -> tuple[list[Column], np.ndarray | None]:
        """Take in a batch. Returns what the sample keeps of it, and what the row hashes use."""
        profile, name = self.profile, column.name
        is_complete = column.kind is Kind.NUMBER and column.extent.is_complete
        profile.present += len(column) - (0 if is_complete else int(np.count_nonzero(column.missing)))
        profile.unreadable += 0 if column.is_unreadable is None else int(np.count_nonzero(column.is_unreadable))
        for aspect, counts in (column.spelling.counts() if column.spelling else {}).items():
            profile.forms.setdefault(aspect, Counter()).update(counts)
        if column.kind is Kind.NUMBER:
            self._widen(column)
            if column.extent.low < 0:
                profile.negatives = (profile.negatives or 0) + int(np.count_nonzero(column.cells < 0))
            exact = column.long_integers
            return [Column(name, MEASURE, column.cells)], column.cells if exact is None else fingerprints(exact)
        if column.times is not None:
            sampled = [Column(name, MEASURE, seconds) for seconds in column.times]
            self._widen(sampled[0])
            return sampled, None
        if column.kind is Kind.TEXT:
            return self._add_text(column)
        if column.kind is Kind.ID:
            keys = fingerprints(column.cells)
            self.keys.add(keys[keys != MISSING_FINGERPRINT])
            return [Column(name, column.meaning, pa.array(column.missing, mask=column.missing))], None
        return [], None

    def _widen(self, column: Column) -> None:
        profile, (low, high, _) = self.profile, column.extent
        if low <= high:
            profile.low = low if profile.low is None else min(low, profile.low)
            profile.high = high if profile.high is None else max(high, profile.high)

    def _add_text(self, column: Column) -> tuple[list[Column], np.ndarray]:
        codes, labels = column.categories
        hashed = np.append(fingerprints(labels), MISSING_FINGERPRINT)[codes]
        if self.profile.is_free_text:
            return [Column(column.name, column.meaning, pa.array(hashed, mask=column.missing))], hashed
        if self.counts is not None and len(labels) <= MOST_CATEGORIES:
            self.counts.update(count_categories(column))
        if self.counts is None or max(len(self.counts), len(labels)) > MOST_CATEGORIES:
            self.counts = None
        if len(labels) and np.asarray(pc.binary_length(labels)).max() > _LONGEST_SAMPLED:
            shortened = pc.utf8_slice_codeunits(labels, 0, _LONGEST_SAMPLED)
            return [Column(column.name, CATEGORY, shortened.take(pa.array(codes, mask=codes < 0)))], hashed
        sampled = Column(column.name, CATEGORY, column.cells)
        sampled.categories = codes, labels
        return [sampled], hashed

    def finish(self, table: Profile, sampled: list[Column]) -> None:
        profile, name = self.profile, self.profile.name
        if profile.kind in (Kind.NUMBER, Kind.TIME):
            profile.commonest = commonest_share(table.ordered(name))
        if profile.kind is Kind.NUMBER:
            profile.forms[Aspect.DECIMALS] = count_decimals(table.ordered(name))
        elif profile.kind is Kind.TIME and len(table.ordered(name)):
            profile.hours = hours_of_whole_days(table.ordered(name))
            profile.zone_offset = float(np.nanmedian(sampled[1].cells - sampled[0].cells))
        elif profile.is_free_text:
            profile.commonest = commonest_share(np.sort(np.asarray(sampled[0].cells.drop_null())))
        elif profile.is_category:
            profile.counts = None if self.counts is None else dict(self.counts)
        elif profile.kind is Kind.ID:
            profile.repeats, profile.commonest = self.keys.finish()

    def digest(self) -> int:
        """What the column adds to the table's digest, besides its part in the row hashes."""
        return int(self.profile.high or 0) if self.profile.kind is Kind.TIME else self.keys.digest


def _key_hashes(table: Table) -> np.ndarray:
    parts = [
        (column.name, column.cells if column.kind is Kind.NUMBER else fingerprints(column.cells))
        for column in table.key
    ]
    return hash_rows(parts, table.rows)


def build_profile(
    tables: Iterable[Table],
    seed: int = 0,
    side: int = CURRENT,
    hashed: Collection[str] | None = None,
    sampled_cells: int = SAMPLED_CELLS,
) -> Profile:
    """`hashed` limits the count of repeated rows to those columns, as a reference's count was."""
    builders: list[_ColumnBuilder] = []
    sketch, key, rows, digest = RepeatSketch(), KeyCount(), 0, 0
    for number, table in enumerate(tables):
        if number == 0:
            builders = [_ColumnBuilder(column) for column in table.columns]
            width = max(1, len(table.of_kind(Kind.NUMBER, Kind.TEXT, Kind.TIME)))
            fewest = _FEWEST_SAMPLED_ROWS * sampled_cells // SAMPLED_CELLS
            capacity = int(np.clip(sampled_cells // width, fewest, MOST_SAMPLED_ROWS))
            reservoir = Reservoir(capacity, random_stream(seed, side))
        pairs = list(zip(builders, table.columns, strict=True))
        parts = each(lambda pair: pair[0].add(pair[1]), pairs, table.rows * len(builders))
        reservoir.add([column for sampled, _ in parts for column in sampled], table.rows)
        named = [(sampled[0].name, cells) for sampled, cells in parts if cells is not None]
        hashes = hash_rows([pair for pair in named if hashed is None or pair[0] in hashed], table.rows)
        sketch.add(hashes)
        if len(table.key) > 1:
            key.add(_key_hashes(table))
        rows, digest = rows + table.rows, digest + int(hashes.sum())

    columns = {builder.profile.name: builder.profile for builder in builders}
    sampled: dict[str, list[Column]] = {name: [] for name in columns}
    for column in reservoir.columns():
        sampled[column.name].append(column)
    is_hidden = {name: column.is_free_text or column.kind is Kind.ID for name, column in columns.items()}
    kept = [part[0] for name, part in sampled.items() if part and not is_hidden[name]]
    counted = (name for name, column in columns.items() if column.kind in (Kind.NUMBER, Kind.TEXT))
    profile = Profile(
        table.name,
        rows,
        columns,
        Table(table.name, min(rows, capacity), kept),
        RowRepeats(sketch.copies(rows), tuple(name for name in counted if hashed is None or name in hashed)),
        (digest + sum(builder.digest() for builder in builders)) % 2**64,
        gaps={name: part[0].missing for name, part in sampled.items() if is_hidden[name]},
        key=tuple(column.name for column in table.key),
        key_repeats=key.finish()[0] if len(table.key) > 1 else None,
        local_times={name: part[1].cells for name, part in sampled.items() if len(part) > 1},
        reading=table.reading,
        location=table.location,
    )
    cells = 10 * profile.sample.rows * len(builders)  # a sort takes about as long as ten passes
    each(lambda builder: builder.finish(profile, sampled[builder.profile.name]), builders, cells)
    mark_clock_followers(profile)
    return profile
