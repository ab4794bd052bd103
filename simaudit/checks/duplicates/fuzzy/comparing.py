"""How alike two records are in each field, as one of a few levels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from simaudit.cells.arrays import matching, text_bytes
from simaudit.checks.duplicates.fuzzy.candidates import Pairs, steps_over
from simaudit.checks.duplicates.fuzzy.records import Content, Records
from simaudit.checks.duplicates.fuzzy.words import Words
from simaudit.runtime import in_order


class Level(IntEnum):
    EQUAL = 0
    CLOSE = 1  # a typo, or the same words in another order
    SIMILAR = 2  # a few typos, a short form, or a word more
    FAINT = 3
    RENUMBERED = 4  # alike but for a number, as Flat 1 and Flat 2 are
    DIFFERENT = 5
    MISSING = 6


_LEAST_LIKENESS = (0.5, 0.7, 0.88)  # of FAINT, SIMILAR and CLOSE
_FAINTEST_PHRASE = 0.3  # cells with fewer of their letters in common share no word that matters
_MOST_SWAPPABLE = 8  # columns; every two of them are compared crosswise


@dataclass
class Comparisons:
    """Each has a row for each field and a column for each pair."""

    levels: np.ndarray
    holders: np.ndarray  # how many distinct records hold the commoner of the two cells

    def __getitem__(self, pairs: np.ndarray | slice) -> "Comparisons":
        return Comparisons(self.levels[:, pairs], self.holders[:, pairs])

    def steps(self) -> Iterator["Comparisons"]:
        return (self[step] for step in steps_over(self.levels.shape[1]))

    @classmethod
    def joined(cls, parts: Sequence["Comparisons"]) -> "Comparisons":
        return cls(np.hstack([part.levels for part in parts]), np.hstack([part.holders for part in parts]))


def _level_of(likeness: np.ndarray) -> np.ndarray:
    levels = np.array([Level.DIFFERENT, Level.FAINT, Level.SIMILAR, Level.CLOSE], np.uint8)
    return levels[sum(likeness >= least for least in _LEAST_LIKENESS)]


class Comparer:
    def __init__(self, records: Records) -> None:
        self.records, self.words = records, Words(records.spaced)
        self.has_letters = matching(records.spaced, r"\pL")
        self.texts = records.joined.to_numpy(zero_copy_only=False)
        self.lengths = np.asarray(pc.utf8_length(records.joined), np.int16)
        letters, starts = text_bytes(records.joined)
        self.initials = letters[starts[:-1]]
        self.holders = [records.counts(field)[field.cells] for field in records.fields]
        # Among codes that never repeat, one that is a digit away is the next one issued, and not a typo.
        self.is_key = [
            field.content is Content.AMOUNT or (field.content is Content.CODE and holders.max() == 1)
            for field, holders in zip(records.fields, self.holders, strict=True)
        ]
        texts = [at for at, field in enumerate(records.fields) if field.content.is_text]
        texts.sort(key=lambda at: -np.count_nonzero(records.fields[at].cells >= 0))
        self.swappable = list(combinations(texts[:_MOST_SWAPPABLE], 2))

    def _levels_of_unequal(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        common = cpdist(self.texts[first], self.texts[second], scorer=LCSseq.similarity, dtype=np.int16)
        lengths = self.lengths[first], self.lengths[second]
        shorter, longer = np.minimum(*lengths), np.maximum(*lengths)
        likeness = 2 * common / (shorter + longer).astype(np.float32)
        is_shortened = (common == shorter) & (self.initials[first] == self.initials[second])
        is_one_slip = (longer - common == 1) & (longer >= 4)
        levels = _level_of(likeness)
        levels[is_shortened] = np.minimum(levels[is_shortened], Level.SIMILAR)
        levels[is_one_slip] = Level.CLOSE

        are_phrases = (self.words.sizes[first] + self.words.sizes[second] > 2) & (likeness > _FAINTEST_PHRASE)
        if len(at := np.flatnonzero(are_phrases)):
            words, has_letters = self.words.overlap(first[at], second[at]), self.has_letters[first[at]]
            by_letters, by_words = levels[at], _level_of(words.cosine)
            # North Park School is not South Park School, and Mary Smith is not Mark Smith: both are usual words.
            own_letters = shorter[at] + longer[at] - 2 * words.shared_letters
            own_likeness = 2 * (common[at] - words.shared_letters) / np.maximum(own_letters, 1)
            is_typo = np.where(words.has_rare_own, is_one_slip[at] | (own_likeness > 0.6), own_likeness > 0.85)
            is_replaced = has_letters & words.both_have_own & ~is_typo & (words.shared_letters > 0)
            best = np.minimum(by_letters, by_words)
            best[is_replaced] = np.maximum(best[is_replaced], Level.FAINT)
            best[has_letters & words.both_have_own_number & (best <= Level.FAINT)] = Level.RENUMBERED
            levels[at] = best
        return levels

    def _levels(self, first: np.ndarray, second: np.ndarray, is_key: bool = False) -> np.ndarray:
        is_missing = (first < 0) | (second < 0)
        levels = is_missing * np.uint8(Level.MISSING)
        unequal = np.flatnonzero((first != second) & ~is_missing)
        if is_key:
            levels[unequal] = Level.DIFFERENT
        elif len(unequal):
            packed, places = np.unique(Pairs(first, second)[unequal].packed(), return_inverse=True)
            cells = Pairs.unpacked(packed)
            levels[unequal] = self._levels_of_unequal(cells.first, cells.second)[places]
        return levels

    def _compare_step(self, pairs: Pairs) -> Comparisons:
        cells = [(field.cells[pairs.first], field.cells[pairs.second]) for field in self.records.fields]
        levels = np.stack([self._levels(*sides, is_key) for sides, is_key in zip(cells, self.is_key, strict=True)])
        holders = np.stack([np.maximum(of_rows[pairs.first], of_rows[pairs.second]) for of_rows in self.holders])
        for one, other in self.swappable:
            (a, b), (c, d) = cells[one], cells[other]
            crossed = np.flatnonzero(((a == d) & (a >= 0)) | ((b == c) & (b >= 0)))
            crossed = crossed[np.minimum(levels[one, crossed], levels[other, crossed]) > Level.SIMILAR]
            # A swap is a slip too, so it is no better than a typo.
            levels[one, crossed] = np.maximum(self._levels(a[crossed], d[crossed]), Level.CLOSE)
            levels[other, crossed] = np.maximum(self._levels(c[crossed], b[crossed]), Level.CLOSE)
            holders[one, crossed] = holders[other, crossed] = np.maximum(holders[one, crossed], holders[other, crossed])
        return Comparisons(levels, holders)

    def compare(self, pairs: Pairs) -> Comparisons:
        steps = list(pairs.steps())
        return Comparisons.joined(list(in_order(self._compare_step, steps, threaded=len(steps) > 1)))
