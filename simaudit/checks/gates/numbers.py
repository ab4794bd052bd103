"""The distribution of a column of numbers, or of dates that describe their rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from simaudit.cells.times import spelled_time
from simaudit.checks.gates.collapse import ADVICE, commonest_series
from simaudit.checks.gates.describing import describe_dates, describe_shape
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.shares import Counts, share_change
from simaudit.profiles.privacy import FEWEST_SHARING, blurred, digest
from simaudit.profiles.profile import ColumnProfile
from simaudit.profiles.repeats import commonest_share
from simaudit.stats.ranks import quantiles
from simaudit.stats.rounding import comparable
from simaudit.stats.two_sample import ks_bound, ks_distance, ks_test, pooled_counts, rank_test
from simaudit.table import Kind
from simaudit.wording import amount, percent

_RANK_TEST_SHARE = 0.7  # most real changes are shifts, which the rank test sees best
_FOLLOWED = {"Median": 0.5, "10th percentile": 0.1, "90th percentile": 0.9}
_STANDARD_ERRORS = 3  # of a sampled quantile; the judge adds the swing of the past batches
_SURELY_CONSTANT = 28  # batches
_LIST_SIZES = 20, 1_000  # different values; the history keeps a digest of each common one


def _count_of(ordered: np.ndarray, value: float) -> int:
    return int(np.searchsorted(ordered, value, "right") - np.searchsorted(ordered, value))


def _dominant(*sides: np.ndarray) -> float | None:
    """The value that fills over half of one of the sorted samples. Such a value is its median."""
    return next((side[len(side) // 2] for side in sides if _count_of(side, side[len(side) // 2]) > len(side) / 2), None)


def turned_constant(name: str, value: str, counts: Counts, tests: float) -> Change:
    message = (
        f"Every value is now {value}, which filled {percent(1 - counts[0] / counts[1])} of the reference. {ADVICE}"
    )
    return replace(share_change("constant", name, counts, "", tests=tests), describe=lambda: message, usual_floor=0)


def median_series(name: str) -> Series:
    return Series("distribution", "Median", (name,), Scale.AMOUNT)


def is_mostly_one_value(past: Memory, name: str, check: str = "distribution") -> bool:
    known = past.values(commonest_series(name, check))
    return 2 * int(np.count_nonzero(known > 0.5)) > len(known)


def may_be_dormant(past: Memory, name: str) -> bool:
    """A column that has held one value, but only for a short while: rainfall after a dry week, say."""
    known = past.values(commonest_series(name))
    return 0 < len(known) < _SURELY_CONSTANT and bool(known.min() > 0.95)


def quantile_slack(share: np.ndarray | float, rows: np.ndarray | int, floor: np.ndarray | float) -> np.ndarray:
    """The share of values that may cross a quantile: by chance, or without mattering."""
    return np.hypot(floor, _STANDARD_ERRORS * np.sqrt(share * (1 - share) / rows))


def quantile_doubts(
    ordered: np.ndarray, shares: list[float], floor: float
) -> Iterator[tuple[float, tuple[float, float]]]:
    """Each quantile, and how far down and up it would move if that many values more lay on one side."""
    wanted = np.array(shares)
    slack = quantile_slack(wanted, len(ordered), floor)
    found = quantiles(ordered, np.clip(np.concatenate((wanted, wanted - slack, wanted + slack)), 0, 1).tolist())
    for value, below, above in found.reshape(3, -1).T.tolist():
        yield value, (value - below, above - value)


@dataclass
class Numbers(Measurement):
    check: str
    column: ColumnProfile
    ordered: np.ndarray

    def __post_init__(self) -> None:
        self.key = (self.column.name,)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        name, (before, after) = self.column.name, comparable(reference.ordered, self.ordered)
        mode = _dominant(after) if after[0] == after[-1] else _dominant(before, after)
        if mode is None:
            # A glance clears most columns.
            if ks_bound(before, after) >= scope.least_floor("distribution", self.key) * (1 - 1e-6):
                yield self._shape("shape", before, after, 1, "")
            return
        rest = before[before != mode], after[after != mode]
        counts, tests = (len(rest[0]), len(before), len(rest[1]), len(after)), 3
        if self.column.low == self.column.high:
            yield turned_constant(name, self._shown(mode), counts, tests)
        yield share_change("share", name, counts, f"Share of values other than {self._shown(mode)}:", tests=tests)
        if len(rest[0]) and len(rest[1]):
            yield self._shape("rest", *rest, tests, f"Among values other than {self._shown(mode)}: ")
            if _dominant(before) is not None and _dominant(after) not in (None, mode):
                yield self._shape("shape", before, after, tests, "")

    @property
    def _shown(self) -> Callable[[float], str]:
        return (lambda seconds: spelled_time(seconds)[:10]) if self.column.kind is Kind.TIME else amount

    def _shape(self, test: str, before: np.ndarray, after: np.ndarray, tests: float, prefix: str) -> Change:
        distance = ks_distance(*pooled_counts(before, after))
        medians = [float(side[len(side) // 2]) for side in (before, after)]

        def chance() -> float:
            by_ks = ks_test(distance, len(before), len(after))
            if _dominant(before, after) is not None:  # ranks this tied are too skewed for a normal approximation
                return by_ks
            by_ranks = rank_test(*pooled_counts(before, after))
            return min(by_ks / (1 - _RANK_TEST_SHARE), by_ranks / _RANK_TEST_SHARE)

        def describe() -> str:
            change = describe_dates(before, after) if self.column.kind is Kind.TIME else describe_shape(before, after)
            return prefix + change if prefix else change[0].upper() + change[1:]

        expected, observed = map(spelled_time, medians) if self.column.kind is Kind.TIME else medians
        return Change(test, (self.column.name,), distance, describe, expected, observed, chance, tests, "distribution")

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        column, ordered, names = self.column, self.ordered, (self.column.name,)
        floor, share = scope.floor("distribution", names), column.commonest or 0.0
        series = commonest_series(column.name, self.check)
        known, is_mostly_one = past.values(series), is_mostly_one_value(past, column.name, self.check)
        if is_mostly_one:
            # The percentiles then only tell whether the other values reached them. A new commonest value still counts.
            if share > 0.5:
                commonest = ordered[len(ordered) // 2]
                yield from self._quantiles(ordered[ordered == commonest], {"Commonest value": 0.5}, floor)
                if len(rest := ordered[ordered != commonest]) >= 2 * FEWEST_SHARING:
                    yield from self._quantiles(rest, {"Median of the values other than the commonest": 0.5}, floor)
        elif len(ordered) >= FEWEST_SHARING or column.kind is Kind.NUMBER:
            yield from self._quantiles(ordered, _FOLLOWED, floor)
            yield self._inner_ties(scope)
            yield from self._unlisted(past, scope) if column.kind is Kind.NUMBER else ()
        yield Reading(
            series,
            share,
            # Where values are many, the commonest takes turns with others, and gains by chance.
            scope.floor(
                "distribution", names, 0.5 if may_be_dormant(past, column.name) else None if is_mostly_one else 0.1
            ),
            len(ordered),
            direction=int(not is_mostly_one),
            test="constant" if share == 1 else "share",
            advice=ADVICE if len(known) and share > known[-1] else "",
        )

    def _inner_ties(self, scope: Scope) -> Reading:
        """Values pile up at a limit by nature, as humidity does at 100. Between the limits they seldom do."""
        ordered = self.ordered
        inner = ordered[np.searchsorted(ordered, ordered[0], "right") : np.searchsorted(ordered, ordered[-1])]
        series = Series(self.check, "Share of the commonest value between the extremes", self.key, Scale.SHARE)
        share, floor = (
            (commonest_share(inner) or 0) * len(inner) / len(ordered),
            scope.floor("distribution", self.key, 0.1),
        )
        return Reading(series, share, floor, len(ordered), direction=1, test="share", advice=ADVICE)

    def _unlisted(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        """Prices come from a list. Once converted, they lie in the same range but are no longer on it."""
        values, counts = np.unique(self.ordered.astype(np.float32), return_counts=True)
        if (
            counts[counts >= FEWEST_SHARING].sum() < 0.6 * len(self.ordered)
            or not _LIST_SIZES[0] <= len(values) <= _LIST_SIZES[1]
        ):
            return
        digests, known = [digest(f"{value:.6g}") for value in values.tolist()], past.categories(self.column.name)
        past.offer_categories(self.column.name, list(compress(digests, counts >= FEWEST_SHARING)))
        if known:
            series = Series(self.check, "Share of values that never were common", self.key, Scale.SHARE)
            share = counts[[found not in known for found in digests]].sum() / len(self.ordered)
            # A temperature is rounded to a list too, but moves along it with the seasons.
            is_listed = past.values(series)[-_SURELY_CONSTANT:].max(initial=0) < 0.25
            floor, advice = scope.floor("distribution", self.key, 0.5), "Check for a change of unit or currency."
            yield Reading(
                series, share, floor, len(self.ordered), direction=1, is_judged=is_listed, test="share", advice=advice
            )

    def _quantiles(self, ordered: np.ndarray, shares: dict[str, float], floor: float) -> Iterator[Reading]:
        scale = Scale.MOMENT if self.column.kind is Kind.TIME else Scale.AMOUNT
        low, high = quantiles(ordered, [0.1, 0.9])
        for name, (value, doubt) in zip(shares, quantile_doubts(ordered, list(shares.values()), floor), strict=True):
            (stored,) = blurred(self.column, [value])
            # A step from one tied value to the next is no change if it is tiny beside the column's spread.
            least = max(floor * (high - low), 1e-6 * abs(value), 2 * abs(stored - value))
            yield Reading(Series(self.check, name, self.key, scale), stored, least, doubt=doubt, test="shape")
