"""A category column's mix, and the categories that are new in it."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.checks.gates.collapse import Collapse
from simaudit.checks.gates.numbers import turned_constant
from simaudit.checks.gates.turnover import share_series, turnover
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.shares import Counts, share_change
from simaudit.profiles.privacy import FEWEST_SHARING, digest, is_digest
from simaudit.profiles.profile import MOST_PLAIN_CATEGORIES, ColumnProfile
from simaudit.stats.randomness import random_stream
from simaudit.stats.two_sample import chernoff, chi_square, fisher_rise
from simaudit.wording import counted, listing, percent, quoted

_MANY_CATEGORIES = 20  # with fewer, the distance that chance gives is small beside the floor
_CATEGORIES_TESTED = 20  # one by one, the most surprising first; the test of the whole mix covers the rest
_POOLED = "(rare ones)"
_UNNAMED = "(a rare one)"


def _named(label: str) -> str:
    if label == _UNNAMED:
        return "a rare category"
    return "a category that the baseline does not name" if is_digest(label) else quoted(label)


@dataclass
class _Categories(Measurement):
    column: ColumnProfile
    counts: Mapping[str, int]

    def __post_init__(self) -> None:
        self.key = (self.column.name,)

    def aligned(self, reference: "_Categories") -> tuple[list[str], np.ndarray, np.ndarray]:
        labels = sorted(reference.counts.keys() | self.counts.keys())
        before, after = (np.array([side.counts.get(label, 0) for label in labels], int) for side in (reference, self))
        return labels, before, after


class Mix(_Categories):
    def _comparable(self, reference: Self) -> tuple[list[str], np.ndarray, np.ndarray]:
        labels, before, after = self.aligned(reference)
        if not (pooled := reference.column.pooled_rows):
            return labels, before, after
        # Choosing by both tables together favours neither. What is this common cannot be among the unnamed.
        size = before.sum() + pooled
        is_common = (before + after) * size / (size + after.sum()) >= 4 * FEWEST_SHARING
        first, second = (np.append(side[is_common], side[~is_common].sum()) for side in (before, after))
        first[-1] += pooled
        return [*(labels[at] for at in np.flatnonzero(is_common)), _POOLED], first, second

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        name, (labels, before, after) = self.column.name, self._comparable(reference)
        sizes, tests = (int(before.sum()), int(after.sum())), 3
        if not all(sizes):
            return
        # What few rows hold may be someone's own.
        is_shared = (np.maximum(before, after) >= FEWEST_SHARING).tolist()
        labels = [label if shared else _UNNAMED for label, shared in zip(labels, is_shared, strict=True)]
        old, new = before / sizes[0], after / sizes[1]
        moves = np.abs(new - old)
        distance = float(moves.sum()) / 2
        if len(labels) > _MANY_CATEGORIES:  # then even equal mixes lie some way apart
            reshuffled = random_stream(scope.seed).multivariate_hypergeometric(before + after, sizes[1], size=20)
            distance -= np.abs(reshuffled / sizes[1] - (before + after - reshuffled) / sizes[0]).sum(axis=1).mean() / 2
        largest = np.argsort(-moves, kind="stable")[:2]

        def counts(at: int) -> Counts:
            return int(before[at]), sizes[0], int(after[at]), sizes[1]

        def describe() -> str:
            # A category of one or two rows is absent from the next table by chance.
            gone = np.flatnonzero((after == 0) & (old * sizes[1] >= 3))
            if len(gone) > 1 and old[gone].sum() >= distance / 2:
                ranked = (at for at in gone[np.argsort(-old[gone])] if is_shared[at])
                named = [quoted(labels[at]) for at in ranked if not is_digest(labels[at])]
                return (
                    f"{counted(len(gone), 'category', 'categories')} that held {percent(old[gone].sum())} of the rows "
                    f"are gone{': ' if named else ''}{listing(named, 3, len(gone)) if named else ''}."
                )
            moved = (f"{_named(labels[at])} {percent(old[at])} → {percent(new[at])}" for at in largest)
            return f"Mix changed: {', '.join(moved)}."

        expected, observed = ({labels[at]: float(side[at]) for at in largest} for side in (old, new))
        yield Change(
            "mix", (name,), float(distance), describe, expected, observed, partial(chi_square, before, after), tests
        )
        if len(self.counts) == 1:
            (only,) = self.counts
            others = sizes[0] - reference.counts.get(only, 0), sizes[0], 0, sizes[1]
            is_named = max(sizes[1], reference.counts.get(only, 0)) >= FEWEST_SHARING
            yield turned_constant(name, _named(only if is_named else _UNNAMED), others, tests)
        pooled = (before + after) / sum(sizes)
        surprise = moves / np.sqrt(pooled * (1 - pooled) + 1e-300)
        for at in np.argsort(-surprise, kind="stable")[:_CATEGORIES_TESTED]:
            yield share_change(
                "category", name, counts(at), f"Share of {_named(labels[at])}:", tests=tests * len(labels)
            )

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        rows, floor = sum(self.counts.values()), scope.floor("distribution", self.key)
        series, short_lived = share_series(self.column.name), turnover(past, self.column.name, self.counts).short_lived
        followed = [series._replace(label=label) for label in followed_labels(self.counts, past, series, short_lived)]
        lasting = [own for own in followed if own.label not in short_lived]
        # Where rows come in clumps, as the lines of an order do, any category may one day swing as the widest has.
        floor = max([floor, *(float(np.ptp(known)) for own in lasting if len(known := past.values(own)))])
        for own in followed:
            share = self.counts.get(own.label, 0) / rows
            yield Reading(own, share, floor, rows, is_judged=own.label not in short_lived, test="category")
        column = ColumnProfile(self.column.name, self.column.meaning, rows, commonest=max(self.counts.values()) / rows)
        yield from Collapse(column).readings(past, scope)


def followed_labels(counts: Mapping[str, int], past: Memory, series: Series, short_lived: Collection[str]) -> list[str]:
    """The categories that a history may name. Short-lived ones are let go once they are over."""
    shared = [label for label, count in counts.items() if count >= FEWEST_SHARING]
    known = [label for label in past.labels(series) if label in counts or label not in short_lived]
    return sorted({*known, *(shared if len({*known, *counts}) <= MOST_PLAIN_CATEGORIES else ())})


class NewCategories(_Categories):
    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        labels, before, after = self.aligned(reference)
        new, rows = np.flatnonzero(before == 0), int(after.sum())
        if not len(new) or not rows:
            return
        found, what = int(after[new].sum()), "never had"
        if pooled := reference.column.pooled_rows:
            # Good and Turing: the categories seen under five times hold as much as those seen up to five times did.
            size, unnamed = int(before.sum()) + pooled, pooled + FEWEST_SHARING * int((before == FEWEST_SHARING).sum())
            by_chance, what = unnamed / size * rows, "had seldom or never"
            # The unnamed rows come in groups, so they tell as much as a third as many single ones.
            chance = partial(fisher_rise, -(-unnamed // 3), size // 3 + 1, found, rows)
        else:
            totals = (before + after).astype(float)
            # Reshuffled, a category lands wholly in the current table with this chance.
            log_chances = totals * math.log(rows / totals.sum())
            by_chance, chance = float(totals @ np.exp(log_chances)), partial(chernoff, totals, log_chances, found)

        def describe() -> str:
            commonest = new[np.argsort(-after[new], kind="stable")][:3]
            shared = [quoted(labels[at]) for at in commonest if after[at] >= FEWEST_SHARING]
            unnamed = f"{counted(len(new), 'value')} of under {FEWEST_SHARING} rows each, too rare to quote"
            named = listing(shared, 3, len(new)) if shared else unnamed
            return f"{percent(found / rows)} of values are categories that the reference {what}: {named}."

        effect = (found - by_chance) / rows
        yield Change("new", self.key, effect, describe, by_chance / rows, found / rows, chance, floor_name="categories")

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        known, rows = past.categories(self.column.name), sum(self.counts.values())
        digests = {label: digest(label) for label in self.counts}
        new = {label: count for label, count in self.counts.items() if digests[label] not in known}
        shared = sorted((label for label in new if new[label] >= FEWEST_SHARING), key=lambda label: -new[label])
        past.offer_categories(
            self.column.name, [digests[label] for label, count in self.counts.items() if count >= FEWEST_SHARING]
        )
        if known or not shared:  # at first all are new, which says nothing of how often new ones come
            may_name = shared and self.column.has_few_values
            usual = max(scope.floors["categories"], turnover(past, self.column.name, self.counts).most_share)
            yield Reading(
                Series("range", "Share of new categories", self.key, Scale.SHARE),
                sum(new.values()) / rows,
                scope.floor("categories", self.key, usual),
                rows,
                direction=1,
                test="new",
                advice=f"New: {listing(map(quoted, shared), 3)}." if may_name else "",
            )
