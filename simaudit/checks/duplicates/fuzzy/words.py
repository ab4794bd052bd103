"""Compares cells word by word, where rare words count for more."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, encoded, matching

_MOST_WORDS = 12  # of a cell; each is compared with each of the other cell's


class Overlap(NamedTuple):
    """A cell's own words are those that the other cell lacks."""

    cosine: np.ndarray
    shared_letters: np.ndarray  # the length of the words that both have
    both_have_own: np.ndarray
    has_rare_own: np.ndarray  # either has, so there may be a typo
    both_have_own_number: np.ndarray


class Words:
    """The first words of each cell. Digits beside letters are a word of their own."""

    def __init__(self, spaced: Cells) -> None:
        parted = pc.replace_substring_regex(spaced, r"[0-9][0-9_]*", r" \0 ")
        lists: Cells = pc.list_slice(pc.ascii_split_whitespace(pc.utf8_trim(parted, " ")), 0, _MOST_WORDS)
        self.starts = np.asarray(lists.offsets)
        self.sizes = np.diff(self.starts)
        self.words, vocabulary = encoded(lists.flatten())
        cells = np.bincount(self.words)
        self.weights = np.log1p(len(self.sizes) / cells).astype(np.float32)
        self.lengths = np.asarray(pc.utf8_length(vocabulary), np.int16)
        self.is_number = matching(vocabulary, "^[0-9]")
        self.is_rare = cells == 1  # a word that stands in two different cells is no typo

    def _padded(self, cells: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        places = np.arange(width, dtype=np.int32)[:, None]
        return self.words.take(self.starts[cells] + places, mode="clip"), places < self.sizes[cells]

    def overlap(self, first: np.ndarray, second: np.ndarray) -> Overlap:
        width = int(max(self.sizes[first].max(), self.sizes[second].max()))
        sides = self._padded(first, width), self._padded(second, width)
        shares, letters, has_own, has_rare, has_number = [], [], [], [], []
        for (words, is_word), (others, is_other) in (sides, sides[::-1]):
            is_shared = np.zeros(words.shape, bool)
            for other in np.where(is_other, others, -1):
                is_shared |= words == other
            is_shared, is_own = is_word & is_shared, is_word & ~is_shared
            weights = self.weights.take(words) * is_word
            shares.append((weights * is_shared).sum(0) / weights.sum(0))
            letters.append((self.lengths.take(words) * is_shared).sum(0))
            has_own.append(is_own.any(0))
            has_rare.append((is_own & self.is_rare.take(words)).any(0))
            has_number.append((is_own & self.is_number.take(words)).any(0))
        return Overlap(
            np.sqrt(shares[0] * shares[1]),
            np.minimum(letters[0], letters[1]),
            has_own[0] & has_own[1],
            has_rare[0] | has_rare[1],
            has_number[0] & has_number[1],
        )
