"""A slice of a category that vanished, or whose values or nulls moved."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from simaudit.cells.arrays import count_codes
from simaudit.checks.gates.categories import followed_labels
from simaudit.checks.gates.describing import describe_shape
from simaudit.checks.gates.numbers import is_mostly_one_value, median_series, quantile_slack
from simaudit.checks.gates.size import VOLUME
from simaudit.checks.gates.turnover import turnover
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.shares import share_change
from simaudit.profiles.privacy import FEWEST_SHARING, blurred, is_digest
from simaudit.profiles.profile import Profile
from simaudit.profiles.segments import segment_codes, segment_counts
from simaudit.results import Segment
from simaudit.stats.ranks import sorted_present
from simaudit.stats.two_sample import fisher_rise, ks_test
from simaudit.wording import percent, quoted

_FEWEST_ROWS = 10  # of a segment; the median of fewer jumps about
_BINS = 32  # so that one count of the rows compares every segment, with no sort for each
_MOST_MEASURES = 200  # each is tested in every segment of every segmenting column
_MOST_FOLLOWED = 600  # segments times columns, in a history
_NEARLY_ALL = 0.8  # a larger segment is the table
_NULLS_FLOOR = 0.05  # above a whole column's, as a segment is a small part of it
_NULLS_FLOOR_IN_A_HISTORY = 0.35  # gaps come in bursts to one segment, as a storm does to one airport
_RECENT = 60  # batches
_VANISHED_FLOOR = 0.005  # of the rows; smaller segments come and go
_MOVED_ALONG = 0.4  # of a segment's move; noise in the two medians blurs an equal one
_LATEST = 7  # batches, whose median is a segment's level


@dataclass
class Segments(Measurement):
    profile: Profile
    by: str
    measures: Sequence[str]
    others: Sequence[str]  # the columns whose nulls are looked at
    bins: dict[str, tuple[np.ndarray, np.ndarray]]  # shared among a table's segment columns

    def __post_init__(self) -> None:
        self.key, self.counts = (self.by,), segment_counts(self.profile, self.by)

    @cached_property
    def coded(self) -> tuple[np.ndarray, list[str]]:
        return segment_codes(self.profile, self.by)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        labels = [label for label in sorted(reference.counts) if not is_digest(label)]
        kept = [label for label in labels if label in self.counts]
        measures = [name for name in self.measures if name in set(reference.measures)]
        tests = max(1, len(labels) * (1 + len(measures) + len(self.others)))
        # When many vanish, it is the mix that changed.
        if kept and len(labels) - len(kept) <= max(1, len(labels) // 4):
            gone = (label for label in labels if label not in self.counts and reference.counts[label] >= FEWEST_SHARING)
            yield from (self._vanished(reference, label, tests) for label in gone)
        if not kept:
            return
        codes = []
        for side in (reference, self):
            place = {label: at for at, label in enumerate(kept)}
            codes.append(
                np.array([*(place.get(label, len(kept)) for label in side.coded[1]), len(kept)])[side.coded[0]]
            )
        for name in measures:
            yield from self._moved(reference, name, kept, codes, tests)
        for name in self.others:
            gaps = [side.profile.missing(name) for side in (reference, self)]
            if gaps[0] is not None and gaps[1] is not None and (gaps[0].any() or gaps[1].any()):
                yield from self._nulls(name, kept, codes, [gaps[0], gaps[1]], tests)

    def _vanished(self, reference: Self, label: str, tests: int) -> Change:
        counts = 0, sum(self.counts.values()), reference.counts[label], sum(reference.counts.values())
        share = counts[2] / counts[3]
        message = f"No row has {quoted(label)} any more, where {percent(share)} had. Check the source of those rows."
        change = Change(
            "vanished", self.key, share, partial(str, message), share, 0, partial(fisher_rise, *counts), tests
        )
        change.usual_floor, change.segment = _VANISHED_FLOOR, Segment(self.by, label)
        return change

    def _binned(self, reference: Self, name: str) -> tuple[np.ndarray, np.ndarray]:
        if name not in self.bins:
            ordered = reference.profile.ordered(name)
            edges = np.unique(ordered[np.linspace(0, len(ordered) - 1, _BINS).astype(int)])
            # Just above a tied value, so that it ties with the same one in float32.
            edges += np.minimum(2e-7 * np.abs(edges), np.diff(edges, append=np.inf) / 2)
            first, second = (side.profile.values(name) for side in (reference, self))
            self.bins[name] = _bin_of(first, edges), _bin_of(second, edges)
        return self.bins[name]

    def _moved(
        self, reference: Self, name: str, labels: list[str], codes: list[np.ndarray], tests: int
    ) -> Iterator[Change]:
        shape = len(labels) + 1, _BINS + 2
        before, after = (
            np.bincount(segment * shape[1] + bins, minlength=shape[0] * shape[1]).reshape(shape)[:, :-1].cumsum(axis=1)
            for segment, bins in zip(codes, self._binned(reference, name), strict=True)
        )
        distances, of_the_rest = (
            _distances(before, after),
            _distances(before.sum(axis=0) - before, after.sum(axis=0) - after),
        )
        is_telling = np.minimum(before[:, -1], after[:, -1]) >= _FEWEST_ROWS
        for at in np.flatnonzero((is_telling & (distances > 2 * of_the_rest))[:-1]).tolist():

            def describe(at: int = at) -> str:
                sides = zip((reference, self), codes, strict=True)
                values = (sorted_present(side.profile.values(name)[segment == at]) for side, segment in sides)
                return f"Where {self.by} is {quoted(labels[at])}: {describe_shape(*values)}"

            chance = partial(ks_test, distances[at], int(before[at, -1]), int(after[at, -1]))
            change = Change("values", (name,), float(distances[at]), describe, chance=chance, tests=tests)
            if chance() < 0.01:  # a median takes a pass over the rows
                sides = zip((reference, self), codes, strict=True)
                change.expected, change.observed = (
                    float(np.nanmedian(s.profile.values(name)[c == at])) for s, c in sides
                )
            change.segment = Segment(self.by, labels[at])
            change.rest_moved = partial(self._rest_differs, reference, name, codes, at, of_the_rest[at])
            yield change

    def _rest_differs(self, reference: Self, name: str, codes: list[np.ndarray], at: int, distance: float) -> bool:
        """A narrow segment shows a change of the whole column far more clearly than the other rows do."""
        sides = [
            (side.profile.values(name), segment == at) for side, segment in zip((reference, self), codes, strict=True)
        ]
        own = [sorted_present(cells[is_inside]) for cells, is_inside in sides]
        rest = [sorted_present(cells[~is_inside]) for cells, is_inside in sides]
        if not all(map(len, rest)) or ks_test(distance, len(rest[0]), len(rest[1])) > 0.01:
            return False
        return _moved_along([np.median(side) for side in own], [np.median(side) for side in rest])

    def _nulls(
        self, name: str, labels: list[str], codes: list[np.ndarray], gaps: list[np.ndarray], tests: int
    ) -> Iterator[Change]:
        rows = np.array([np.bincount(segment, minlength=len(labels) + 1) for segment in codes])
        hits = np.array([np.bincount(s[gap], minlength=len(labels) + 1) for s, gap in zip(codes, gaps, strict=True)])
        moves = np.abs(np.subtract(*hits / np.maximum(rows, 1)))
        rest = (hits.sum(axis=1)[:, None] - hits) / np.maximum(rows.sum(axis=1)[:, None] - rows, 1)
        for at in np.flatnonzero(((rows.min(axis=0) >= _FEWEST_ROWS) & (moves > 3 * np.abs(rest[1] - rest[0])))[:-1]):
            counts = int(hits[0, at]), int(rows[0, at]), int(hits[1, at]), int(rows[1, at])
            change = share_change(
                "nulls", name, counts, f"Where {self.by} is {quoted(labels[at])}: missing", tests=tests
            )
            change.usual_floor, change.is_rare, change.segment = _NULLS_FLOOR, False, Segment(self.by, labels[at])
            yield change

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        yield from self._presence(past, scope)
        codes, labels = self.coded
        sizes = count_codes(codes, len(labels))
        followed = [
            at
            for at in np.argsort(-sizes, kind="stable").tolist()
            if _FEWEST_ROWS <= sizes[at] <= _NEARLY_ALL * len(codes)
        ]
        followed = followed[: max(3, _MOST_FOLLOWED // max(1, len(self.others)))]
        if not followed:
            return
        gaps = {name: found for name in self.others if (found := self.profile.missing(name)) is not None}
        measures = [name for name in self.measures if not is_mostly_one_value(past, name)]
        all_gaps = np.array(list(gaps.values())).reshape(len(gaps), len(codes))
        all_values = np.array([self.profile.values(name) for name in measures]).reshape(len(measures), len(codes))
        null_floors = [scope.floor("segment", (name,), _NULLS_FLOOR_IN_A_HISTORY) for name in gaps]
        floors = [self._least_move(past, name) for name in measures]
        share_floors = np.array([scope.floor("segment", (name,)) for name in measures])
        for at in followed:
            is_inside, segment, rows = codes == at, (self.by, labels[at]), int(sizes[at])
            is_judged = _is_regular(past, segment)
            for name, hits, floor in zip(gaps, all_gaps[:, is_inside].sum(axis=1).tolist(), null_floors, strict=True):
                series = Series("segment", "Missing", (name,), Scale.SHARE, segment=segment)
                reading = Reading(series, hits / rows, floor, rows, direction=1, is_judged=is_judged, test="nulls")
                reading.rest_moved = partial(self._rest_moved, past, series, reading.value, gaps[name], np.mean)
                yield reading
            yield Reading(_size_series(segment), rows, is_judged=False)
            medians = _medians(all_values[:, is_inside], share_floors)
            for name, floor, (count, median, lower, upper) in zip(measures, floors, medians.tolist(), strict=True):
                if count >= _FEWEST_ROWS:
                    (stored,) = blurred(self.profile.columns[name], [median])
                    series = Series("segment", "Median", (name,), Scale.AMOUNT, segment=segment)
                    least, doubt = (
                        max(floor, 1e-6 * abs(median), 2 * abs(stored - median)),
                        (median - lower, upper - median),
                    )
                    reading = Reading(series, stored, least, doubt=doubt, is_judged=is_judged, test="values")
                    reading.rest_moved = partial(
                        self._rest_moved, past, series, stored, self.profile.values(name), np.median
                    )
                    yield reading

    def _rest_moved(
        self, past: Memory, series: Series, value: float, cells: np.ndarray, summary: Callable[..., Any]
    ) -> bool:
        """Whether most of the other segments' rows moved from their own levels as this segment did."""
        codes, labels = self.coded
        own, votes = (float(np.median(past.values(series)[-_LATEST:])), value), 0
        for at, label in enumerate(labels):
            other = series._replace(segment=(self.by, label))
            if other != series and len(known := past.values(other)[-_LATEST:]):
                inside = sorted_present(cells[codes == at].astype(float))
                if len(inside):
                    levels = float(np.median(known)), float(summary(inside))
                    votes += len(inside) * (1 if _moved_along(own, levels, series.scale is Scale.AMOUNT) else -1)
        return votes > 0

    def _least_move(self, past: Memory, name: str) -> float:
        """Within a segment the values may hardly vary, so a move must also count beside those of the whole column."""
        whole, medians = self.profile.ordered(name), past.values(median_series(name))[-_RECENT:]
        spread = whole[9 * len(whole) // 10] - whole[len(whole) // 10]
        return max(0.25 * float(spread), float(np.ptp(medians)) if len(medians) else 0)

    def _presence(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        rows, series = sum(self.counts.values()), Series("segment", "Share of", self.key, Scale.SHARE)
        short_lived = turnover(past, self.by, self.counts).short_lived
        labels = followed_labels(self.counts, past, series, short_lived)
        are_few_gone = sum(label not in self.counts for label in labels) < len(labels)
        for label in labels:
            own = series._replace(label=label, segment=(self.by, label))
            known = past.values(own)
            # One that has been absent before comes and goes.
            is_judged = are_few_gone and label not in self.counts and len(known) > 0 and known.min() > 0
            floor, advice = scope.floor("segment", self.key, _VANISHED_FLOOR), "Check the source of those rows."
            yield Reading(
                own,
                self.counts.get(label, 0) / rows,
                floor,
                rows,
                direction=-1,
                is_judged=is_judged,
                test="vanished",
                advice=advice,
            )


def _moved_along(own: Sequence[float], other: Sequence[float], may_scale: bool = True) -> bool:
    """Whether the second pair of levels moved as the first did, by a like amount or a like factor."""
    move, along = own[1] - own[0], other[1] - other[0]
    if move * along <= 0:
        return False
    if along / move > _MOVED_ALONG:
        return True
    are_scaled = may_scale and min(*own, *other) > 0
    return are_scaled and math.log(other[1] / other[0]) / math.log(own[1] / own[0]) > _MOVED_ALONG


def _size_series(segment: tuple[str, str]) -> Series:
    return Series("segment", "Sampled rows", (segment[0],), Scale.COUNT, segment=segment)


def _is_regular(past: Memory, segment: tuple[str, str]) -> bool:
    """A segment that comes and goes is a few large orders, with no usual values. One for weekdays only is regular."""
    sizes = past.values(_size_series(segment))
    is_steady = len(sizes) > 0 and sizes.std() < 0.6 * sizes.mean()
    return bool(is_steady and len(sizes) >= min(_RECENT, 0.7 * len(past.values(VOLUME))))


def _medians(values: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """For each array row: how many values it has, their median, and the ends of the median's doubt."""
    ordered, counts = np.sort(values, axis=1), np.count_nonzero(~np.isnan(values), axis=1)
    slack = quantile_slack(0.5, np.maximum(counts, 1), floors)
    shares = np.clip(0.5 + np.outer(slack, [0, -1, 1]), 0, 1)
    places = np.rint(shares * np.maximum(counts - 1, 0)[:, None]).astype(int)
    return np.column_stack((counts, np.take_along_axis(ordered, places, 1)))


def _bin_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Missing values get the last bin."""
    return np.where(np.isnan(values), _BINS + 1, np.searchsorted(edges, values))


def _distances(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Kolmogorov and Smirnov's, for each row of cumulative counts."""
    return np.abs(before / np.maximum(before[:, -1:], 1) - after / np.maximum(after[:, -1:], 1)).max(axis=1)


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    bins: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    measures = scope.numbers(profile)[:_MOST_MEASURES]
    for by in scope.segmenting:
        if profile.columns[by].present and by in profile.sample.by_name:
            others = [name for name in scope.names if name != by and name not in scope.moving][:_MOST_MEASURES]
            yield Segments(profile, by, [name for name in measures if name != by], others, bins)
