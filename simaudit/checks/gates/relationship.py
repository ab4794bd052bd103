"""The rank correlation of each pair of number columns, and how far one category column settles another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Self

import numpy as np

from simaudit.judging.measurement import CannotRun, Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.clock import clock_column
from simaudit.profiles.profile import Profile
from simaudit.runtime import each
from simaudit.stats.correlation import MOST_COLUMNS, PRECISION, correlations, standard_ranks
from simaudit.stats.randomness import random_stream
from simaudit.stats.two_sample import chernoff

_MOST_ROWS = 20_000  # these give a correlation to within about 0.01
_PAIRS_TESTED = 300  # the likeliest, as the full test costs a pass over the rows for each
_STRIP_ROWS = 32  # of the matrices at a time, which stay in cache and skip the mirrored half
_FEWEST_ROWS = 10  # a correlation of fewer can be anything
_PAIRS_FOLLOWED = 200  # by a history, the strongest
_STRONG = 0.4  # a weaker correlation changes its sign with the weather
_LEAST_LOSS = 0.3  # of a correlation from batch to batch, where rows are seldom independent
_SMOOTH = 0.8  # a looser tie to the row before comes and goes on its own
_CATEGORY_COLUMNS = 6  # every two of them make a series in the history


@dataclass
class Correlations(Measurement):
    profile: Profile
    names: Sequence[str]

    @property
    def _step(self) -> int:
        return -(-self.profile.sample.rows // _MOST_ROWS)

    def _ranks(self, names: Sequence[str]) -> np.ndarray:
        if len(names) > MOST_COLUMNS:
            raise CannotRun(f"it is limited to {MOST_COLUMNS:,} number columns")
        return standard_ranks([self.profile.values(name)[:: self._step] for name in names])

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        known = set(reference.names)
        if len(names := [name for name in self.names if name in known]) < 2:
            return
        sides = reference._ranks(names), self._ranks(names)
        (before, rows_before), (after, rows_after) = each(correlations, sides, sides[0].size * len(names))
        for i, j in _likeliest_changes(before, after, rows_before, rows_after):
            old, new = float(before[i, j]), float(after[i, j])
            yield Change(
                "correlation",
                (names[i], names[j]),
                abs(new - old),
                partial(str, f"Rank correlation of {names[i]} and {names[j]}: {old:+.2f} → {new:+.2f}."),
                old,
                new,
                partial(_chance, sides[0][[i, j]], sides[1][[i, j]], (old + new) / 2),
                len(names) * (len(names) - 1) / 2,
            )

    def _smoothness(self, ranks: np.ndarray, past: Memory, scope: Scope) -> Iterator[Reading]:
        """A sensor's reading is like the one before it, until the values are put in the wrong rows."""
        if (clock := clock_column(self.profile, scope.settings.time)) is None or ranks.shape[1] < 2 * _FEWEST_ROWS:
            return
        times = self.profile.values(clock)[:: self._step]
        # Rows of one time are shuffled, so that the order of the file does not count.
        ranks = np.nan_to_num(ranks[:, np.lexsort((random_stream(scope.seed).random(len(times)), times))])
        squares = np.square(ranks).sum(axis=1)
        values = (ranks[:, 1:] * ranks[:, :-1]).sum(axis=1) / np.where(squares > 0, squares, np.nan)
        for name, value in list(zip(self.names, values.tolist(), strict=True))[:_PAIRS_FOLLOWED]:
            series = Series("relationship", "Rank correlation with the row before in time", (name,), Scale.SCORE)
            is_smooth = len(known := past.values(series)) > 0 and bool(known.mean() > _SMOOTH)
            floor = scope.floor("relationship", (name,), 2 * _LEAST_LOSS)
            yield Reading(series, value, floor, direction=-1, is_judged=is_smooth, test="correlation")

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        names, place = self.names, {name: at for at, name in enumerate(self.names)}
        ranks = self._ranks(names)
        yield from self._smoothness(ranks, past, scope)
        found, rows = correlations(ranks)
        series = Series("relationship", "Rank correlation", (), Scale.SCORE)
        pairs = {pair: None for pair in past.columns(series) if set(pair) <= place.keys()}
        strength = np.triu(np.nan_to_num(np.abs(found)), 1)
        strong = np.flatnonzero(strength > _STRONG)
        for at in strong[np.argsort(-strength.ravel()[strong], kind="stable")][:_PAIRS_FOLLOWED]:
            pair = names[at // len(names)], names[at % len(names)]
            if len(pairs) < _PAIRS_FOLLOWED and pair[::-1] not in pairs:
                pairs[pair] = None
        for one, other in pairs:
            value, count = float(found[place[one], place[other]]), rows[place[one], place[other]]
            if count >= _FEWEST_ROWS and not np.isnan(value):
                value = math.copysign(1, value) if abs(value) > 1 - PRECISION else value
                doubt = 3 * (1 - value**2) / math.sqrt(count)
                own, floor = (
                    series._replace(columns=(one, other)),
                    scope.floor("relationship", (one, other), _LEAST_LOSS),
                )
                usual = float(known.mean()) if len(known := past.values(own)) else 0.0
                yield Reading(
                    own,
                    value,
                    floor,
                    doubt=(doubt, doubt),
                    direction=-1 if usual > 0 else 1,
                    is_judged=abs(usual) > _STRONG,
                    test="correlation",
                )


def _likeliest_changes(*matrices: np.ndarray) -> list[list[int]]:
    """The pairs worth a test, from both tables' correlations and then both numbers of rows."""

    def of_strip(start: int) -> tuple[np.ndarray, np.ndarray]:
        before, after, rows_before, rows_after = (matrix[start : start + _STRIP_ROWS, start:] for matrix in matrices)
        change = np.abs(after - before)
        # Only a change that is large for its number of rows can turn out significant: here, 2.5 standard errors.
        weight = rows_before * rows_after / np.maximum(rows_before + rows_after, 1)
        surprise = change * np.sqrt(weight) / np.maximum(1 - np.square((before + after) / 2), 0.05)
        is_likely = np.triu((surprise > 2.5) & (np.minimum(rows_before, rows_after) >= _FEWEST_ROWS), 1)
        return np.argwhere(is_likely) + start, change[is_likely] * np.minimum(surprise[is_likely], 6)

    pairs, promise = map(np.concatenate, zip(*map(of_strip, range(0, len(matrices[0]), _STRIP_ROWS)), strict=True))
    return pairs[np.argsort(-promise, kind="stable")[:_PAIRS_TESTED]].tolist()


def _chance(before: np.ndarray, after: np.ndarray, correlation: float) -> float:
    """Could reshuffling the rows between the tables move this much of their influence on the correlation?"""
    influences = []
    for pair in (before, after):
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        x, y = (pair - pair.mean(axis=1, keepdims=True)) / pair.std(axis=1, keepdims=True)
        influences.append(x * y - correlation * (x * x + y * y) / 2)
    pooled = np.concatenate(influences)
    pooled -= pooled.mean()
    observed = float(pooled[len(influences[0]) :].sum())
    share = len(influences[1]) / len(pooled)
    return min(1.0, 2 * chernoff(pooled * np.sign(observed), math.log(share), abs(observed)))


@dataclass
class Agreement(Measurement):
    """Among rows that share one category, as a product code, how often another is shared too, as its name."""

    profile: Profile
    names: Sequence[str]

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        codes = {name: self.profile.sample.by_name[name].categories[0][:_MOST_ROWS] for name in self.names}
        orders = {name: np.argsort(found, kind="stable") for name, found in codes.items()}
        for one, other in permutations(codes, 2):
            first, second = codes[one][orders[one]], codes[other][orders[one]]
            are_paired = (first[1:] == first[:-1]) & (first[1:] >= 0) & (second[1:] >= 0) & (second[:-1] >= 0)
            if (pairs := int(np.count_nonzero(are_paired))) < _FEWEST_ROWS:
                continue
            series = Series(
                "relationship", "Agreement in the second among rows equal in the first", (one, other), Scale.SHARE
            )
            share, known = np.count_nonzero(are_paired & (second[1:] == second[:-1])) / pairs, past.values(series)
            # Neighbouring rows often agree only because of the file's order. A true dependency nearly always holds.
            is_dependency = len(known) > 0 and np.median(known) > 0.95
            floor = scope.floor("relationship", (one, other), _LEAST_LOSS)
            yield Reading(series, share, floor, pairs, direction=-1, is_judged=is_dependency, test="correlation")


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    if len(names := scope.numbers(profile)) > 1:
        yield Correlations(profile, names)
    # Rows agree by chance in a column where one value dominates.
    varied = [
        name for name in scope.categories(profile) if max(profile.counts(name).values(), default=0) < 0.5 * profile.rows
    ]
    yield Agreement(profile, varied[:_CATEGORY_COLUMNS])
