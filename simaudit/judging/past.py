"""The batches before the one being judged, as one array of readings."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from simaudit.judging.measurement import Scale, Series

READINGS = np.dtype(
    [
        ("series", "<i4"),
        ("status", "u1"),
        ("rows", "<f4"),
        ("value", "<f8"),
        ("expected", "<f8"),
        ("low", "<f4"),
        ("high", "<f4"),
    ]
)


class Status(IntEnum):
    LEARNED = 0
    FAILED = 1
    HELD_BACK = 2  # it passed, but its column or batch did not; or it passed as a day that is known to differ
    LIKE_ACCEPTED = 3
    NEW_LEVEL = 4  # learned, and what came before is moved to its level


class Catalog:
    """Numbers the series of a history."""

    def __init__(self, known: Sequence[Series] = ()) -> None:
        self.series: list[Series] = []
        self.numbers: dict[Series, int] = {}
        self.families: dict[Series, list[Series]] = defaultdict(list)
        self.columns: dict[tuple[str, str], list[tuple[str, ...]]] = defaultdict(list)
        for series in known:
            self.number(series)

    def number(self, series: Series) -> int:
        if (found := self.numbers.get(series)) is None:
            found = self.numbers[series] = len(self.series)
            self.series.append(series)
            self.families[family_of(series)].append(series)
            self.columns[series.check, series.name].append(series.columns)
        return found


def family_of(series: Series) -> Series:
    return Series(*series[:4]) if series.label else series


@dataclass(eq=False)
class PastBatch:
    time: float
    readings: np.ndarray
    is_accepted: bool = False


def is_multiplied(scale: Scale, expected: float, value: float) -> bool:
    """Whether a jump from one level to the other is taken as a change of unit, which scales the swing too."""
    return (scale is Scale.COUNT and expected > 0) or (
        scale is Scale.AMOUNT and expected * value > 0 and not 0.7 < value / expected < 1.4
    )


@dataclass(eq=False)
class Past:
    """What measurements may remember, and what the judge works from."""

    catalog: Catalog
    batches: Sequence[PastBatch]  # the nearest last
    time: float
    interval: float
    start: float | None = None
    known_categories: Mapping[str, Collection[str]] = field(default_factory=dict)
    first_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    offered: dict[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # The last column stays empty, for series that are new.
        shape = len(self.batches), len(self.catalog.series) + 1
        self.raw, self.expected, self.rows = (np.full(shape, np.nan) for _ in range(3))
        self.status = np.full(shape, Status.HELD_BACK, np.uint8)
        for at, batch in enumerate(self.batches):
            found = batch.readings
            for name, array in (
                ("value", self.raw),
                ("expected", self.expected),
                ("rows", self.rows),
                ("status", self.status),
            ):
                array[at, found["series"]] = found[name]
        self.learned = np.where((self.status == Status.LEARNED) | (self.status == Status.NEW_LEVEL), self.raw, np.nan)
        for at, number in zip(*np.nonzero(self.status == Status.NEW_LEVEL), strict=True):
            self._move_level(at, number)
        self.is_learned = ~np.isnan(self.learned)
        self.is_recent = (~np.isnan(self.raw)).any(axis=0)
        self._has_occurred = np.count_nonzero(self.learned > 0, axis=0).tolist()
        self._unknown, self._values = shape[1] - 1, dict[Series, np.ndarray]()
        self.times = np.array([batch.time for batch in self.batches])

    def _move_level(self, at: int, number: int) -> None:
        scale, expected, value = self.catalog.series[number].scale, self.expected[at, number], self.raw[at, number]
        earlier = self.learned[:at, number]
        earlier[:] = (
            earlier * (value / expected) if is_multiplied(scale, expected, value) else earlier + (value - expected)
        )
        if scale is Scale.SHARE:
            earlier.clip(0, 1, out=earlier)

    def place(self, series: Series) -> int:
        number = self.catalog.numbers.get(series, self._unknown)
        return number if number < self._unknown else self._unknown

    def values(self, series: Series) -> np.ndarray:
        if (found := self._values.get(series)) is None:
            at = self.place(series)
            found = self._values[series] = self.learned[self.is_learned[:, at], at]
        return found

    def labels(self, series: Series) -> Collection[str]:
        return [found.label for found in self.catalog.families.get(series, ()) if self._has_occurred[self.place(found)]]

    def seen(self, series: Series) -> tuple[list[str], np.ndarray]:
        family = self.catalog.families.get(series, [])
        raw = self.raw[:, [self.place(found) for found in family]]
        occurred = np.flatnonzero((raw > 0).any(axis=0))
        return [family[at].label for at in occurred], np.nan_to_num(raw[~np.isnan(raw).all(axis=1)][:, occurred])

    def columns(self, series: Series) -> Collection[tuple[str, ...]]:
        alike = self.catalog.columns.get((series.check, series.name), ())
        return [names for names in alike if self.is_recent[self.place(series._replace(columns=names))]]

    def first_range(self, column: str) -> tuple[float, float] | None:
        return self.first_ranges.get(column)

    def categories(self, column: str) -> Collection[str]:
        return self.known_categories.get(column, ())

    def offer_categories(self, column: str, digests: Sequence[str]) -> None:
        self.offered[column] = digests
