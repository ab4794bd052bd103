"""Fits the model by expectation–maximisation, starting from records that are each other's nearest."""

from dataclasses import dataclass

import numpy as np

from simaudit.checks.duplicates.fuzzy.candidates import Pairs
from simaudit.checks.duplicates.fuzzy.comparing import Comparer, Comparisons, Level
from simaudit.checks.duplicates.fuzzy.model import LEVELS, Model, probability_of
from simaudit.checks.duplicates.fuzzy.patterns import Patterns
from simaudit.checks.duplicates.fuzzy.records import Content, Field, Records
from simaudit.stats.randomness import random_stream

_ROUNDS = 12  # a fixed number, so that every table takes a bounded time
# Pairs to learn from: alike ones, random ones, and ones that are equal in one field.
_CANDIDATES, _STRANGERS, _SHARERS = 10_000, 10_000, 15_000
# What is assumed of a field before any match is seen, and how many matches that counts for.
_USUAL_LEVELS, _USUAL_WEIGHT = np.array([0.6, 0.18, 0.08, 0.04, 0.02, 0.08]), 3
# The matches that are found are the easy ones, so this share of what is assumed always stays.
_USUAL_SHARE = 0.1
_SEED_LIKENESS = 0.4  # every row has a nearest, but one that shares less than this is seldom a match
_LONG_CELL = 12  # characters: more than a name, a town or a date has
_TELLING = 0.03  # a field tells things apart if fewer strangers than this share it
# Without these limits a family would pass for one person whose name keeps changing, and namesakes for one who moves.
_MOST_NAMES_DIFFERING, _MOST_DIFFERING = 0.2, 0.7


@dataclass
class _Sample:
    compared: Comparisons
    stands_for: np.ndarray  # how many pairs each one represents

    def tally(self, weights: np.ndarray) -> np.ndarray:
        """For each field and level, the sum of the weights."""
        weights = weights * self.stands_for
        return np.stack([np.bincount(levels, weights, LEVELS + 1)[:LEVELS] for levels in self.compared.levels])


def _drawn_candidates(likeness: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The most alike in full, as matches may be very few, and a sample of the rest."""
    if len(likeness) <= 2 * _CANDIDATES:
        return np.arange(len(likeness)), np.ones(len(likeness))
    best = np.argsort(-likeness, kind="stable")  # argpartition breaks ties differently from one processor to another
    rest = np.sort(best[_CANDIDATES:])
    chosen = np.append(np.sort(best[:_CANDIDATES]), random.choice(rest, _CANDIDATES, replace=False))
    return chosen, np.repeat([1, len(rest) / _CANDIDATES], _CANDIDATES)


def _strangers(distinct: np.ndarray, random: np.random.Generator) -> Pairs:
    if len(distinct) * (len(distinct) - 1) / 2 <= _STRANGERS:
        first, second = np.triu_indices(len(distinct), 1)
    else:
        first = random.integers(len(distinct), size=_STRANGERS)
        second = (first + random.integers(1, len(distinct), size=_STRANGERS)) % len(distinct)
    return Pairs(distinct[first], distinct[second])


def _sharers(field: Field, shuffled: np.ndarray, most: int, random: np.random.Generator) -> Pairs:
    """Pairs that are equal in this field."""
    cells = field.cells[shuffled]
    keys = np.sort((cells.astype(np.int64) << 32 | np.arange(len(cells)))[cells >= 0])
    places = np.flatnonzero(np.diff(keys >> 32) == 0)
    places = random.choice(places, min(len(places), most), replace=False)
    return Pairs(shuffled[keys[places].astype(np.int32)], shuffled[keys[places + 1].astype(np.int32)])


def _are_seeds(pairs: Pairs, likeness: np.ndarray, count: int) -> np.ndarray:
    best = np.zeros(count, np.float32)
    for side in (pairs.first, pairs.second):
        np.maximum.at(best, side, likeness)
    return (likeness >= _SEED_LIKENESS) & (likeness == best[pairs.first]) & (likeness == best[pairs.second])


def _by_chance(
    in_strangers: np.ndarray, in_candidates: np.ndarray, filled: np.ndarray, is_long: np.ndarray
) -> np.ndarray:
    """The share of each level among non-matches.

    Even in a small table some two short cells are alike by chance, so their counts gain a pair. Long cells seldom are,
    so their counts lose one, or the only pair at its level would speak against itself.
    """
    added = np.where(is_long, -1, 1)[:, None]
    drawn = (in_strangers - is_long[:, None]).clip(0) + np.eye(LEVELS)[Level.DIFFERENT]
    # A level too rare to show among the strangers that were drawn has at least the pairs seen among the candidates.
    seen = (in_candidates + added).clip(0.1) / (filled * (filled - 1) / 2)[:, None]
    return np.maximum(seen.clip(max=1), drawn / drawn.sum(1, keepdims=True))


def _differing(records: Records, by_chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which levels are outright differences in a telling field, and which fields are names."""
    rare = max(_TELLING, 3 / max(len(records.distinct), 2) ** 2)  # in a handful of rows, one pair is a large share
    is_telling = (by_chance[:, Level.EQUAL] < rare) & [f.content is not Content.AMOUNT for f in records.fields]
    differs = np.cumsum(by_chance, 1) - by_chance[:, :1] > 0.01  # no more than strangers often have in common
    differs[:, : Level.FAINT], differs[:, Level.RENUMBERED :] = False, True
    is_name = is_telling & [field.content is Content.WORDS for field in records.fields]
    if not is_name.any():
        is_name = is_telling & [field.content.is_text for field in records.fields]
    differs[is_name, Level.FAINT] = True
    return differs & is_telling[:, None], is_name


def _in_matches(counts: np.ndarray, differs: np.ndarray, is_name: np.ndarray) -> np.ndarray:
    totals = counts.sum(1, keepdims=True)
    assumed = _USUAL_WEIGHT + _USUAL_SHARE * totals
    shares = (counts + assumed * _USUAL_LEVELS) / (totals + assumed)
    differing = (shares * differs).sum(1, keepdims=True).clip(1e-9)
    allowed = np.minimum(differing, np.where(is_name, _MOST_NAMES_DIFFERING, _MOST_DIFFERING)[:, None])
    return shares * np.where(differs, allowed / differing, (1 - allowed) / (1 - differing))


def _implied(
    sharers: list[_Sample], are_apart: list[np.ndarray], by_chance: np.ndarray, differs: np.ndarray
) -> np.ndarray:
    """How alike the other fields are among pairs that share one field, but are different things."""
    implied = np.zeros((len(sharers), *by_chance.shape))
    for given, (sample, is_apart) in enumerate(zip(sharers, are_apart, strict=True)):
        # Too little evidence does not set a pair apart, or each missed match would teach the model to miss more.
        differences = np.take_along_axis(np.pad(differs, ((0, 0), (0, 1))), sample.compared.levels.astype(int), 1)
        is_apart = is_apart * differences.any(0)
        counts = sample.tally(is_apart)
        totals, alike = counts.sum(1, keepdims=True), np.cumsum(counts, 1)
        # A few of the pairs that seem apart are matches that were missed, and those agree in anything.
        excess = alike - totals * np.cumsum(by_chance, 1) - np.sqrt(alike)
        implied[given] = excess.clip(0) / (totals + 1 + 0.05 * (1 - is_apart).sum())
        implied[given, given] = 0
    return implied


def learn(records: Records, comparer: Comparer, pairs: Pairs, likeness: np.ndarray, compared: Comparisons) -> Model:
    random = random_stream(0, 1, 0)
    chosen, stands_for = _drawn_candidates(likeness, random)
    candidates = _Sample(compared[chosen], stands_for)
    shuffled = random.permutation(records.distinct)
    most = _SHARERS // max(len(records.fields), 10)
    parts = [
        _strangers(records.distinct, random),
        *(_sharers(field, shuffled, most, random) for field in records.fields),
    ]
    strangers, *sharers = (_Sample(comparer.compare(part), np.ones(len(part))) for part in parts)
    samples = [candidates, strangers, *sharers]
    together = Comparisons.joined([sample.compared for sample in samples])
    ends = np.cumsum([len(sample.stands_for) for sample in samples])
    counted = np.append(stands_for, np.zeros(ends[-1] - ends[0]))

    filled = np.array([max(2, np.count_nonzero(field.cells[records.distinct] >= 0)) for field in records.fields])
    lengths = np.array([comparer.lengths[field.cells[field.cells >= 0]].mean() for field in records.fields])
    is_long = (lengths >= _LONG_CELL) | (len(lengths) == 1)  # a lone column has no other to bear it out
    seeds = pairs[_are_seeds(pairs, likeness, len(records))].packed()
    chances = np.isin(np.concatenate([part.packed() for part in (pairs[chosen], *parts)]), seeds).astype(float)
    for done in range(_ROUNDS):
        of_candidates, of_strangers, *of_sharers = np.split(chances, ends[:-1])
        by_chance = _by_chance(strangers.tally(1 - of_strangers), candidates.tally(1 - of_candidates), filled, is_long)
        differs, is_name = _differing(records, by_chance)
        counts, matches = candidates.tally(of_candidates), of_candidates @ stands_for + 1
        model = Model(
            records=len(records),
            matches=matches,
            in_matches=_in_matches(counts, differs, is_name),
            by_chance=by_chance,
            implied=_implied(sharers, [(1 - part) * (done > 0) for part in of_sharers], by_chance, differs),
            filled=filled,
            compared=(counts.sum(1) + filled / len(records.distinct)) / matches,
            differs=differs,
            is_name=is_name,
        )
        chances = probability_of(model.log_odds(together))
        chances *= Patterns(model, together.levels).credible(chances * counted)
    return model
