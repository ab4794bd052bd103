"""The pairs worth comparing: each record's most alike few, found by weighted MinHash and sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from simaudit.cells.arrays import Cells, text_bytes
from simaudit.cells.hashing import mixed
from simaudit.checks.duplicates.fuzzy.records import Records
from simaudit.runtime import in_order, tracked
from simaudit.stats.randomness import random_stream

HASHES = 32  # each costs one sort of all records
NEIGHBOURS = 8  # kept for each record; a larger group still joins through its members' links
_GRAM = 4  # bytes: short enough to survive a typo in a name, and long enough to be rare
_MOST_GRAM_BITS = 22  # a table of grams then takes 32 MiB
_CELLS_PER_STEP = 2**18  # this and the next two bound the temporary arrays
_SORTS_PER_STEP = 4
_PAIRS_PER_STEP = 2**16
_NO_TOKEN = np.float32(np.inf)


def steps_over(count: int) -> Iterator[slice]:
    """At least one, so that no pairs give empty arrays."""
    return (slice(start, start + _PAIRS_PER_STEP) for start in range(0, max(count, 1), _PAIRS_PER_STEP))


@dataclass
class Pairs:
    first: np.ndarray
    second: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen])

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(np.append(self.first, other.first), np.append(self.second, other.second))

    def steps(self) -> Iterator["Pairs"]:
        return (self[step] for step in steps_over(len(self)))

    def packed(self) -> np.ndarray:
        """One number for each pair, whichever way round it is."""
        return np.minimum(self.first, self.second).astype(np.int64) << 32 | np.maximum(self.first, self.second)

    @classmethod
    def unpacked(cls, packed: np.ndarray) -> "Pairs":
        return cls((packed >> 32).astype(np.int32), packed.astype(np.int32))


def _grams(cells: Cells, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The hashes of each cell's grams, end to end, and how many each cell has."""
    letters, starts = text_bytes(cells)
    # With a gap around each cell, the grams that overhang its ends mark how it begins and ends.
    padded = np.append(np.insert(letters, starts[:-1], 0), np.zeros(_GRAM, np.uint8))
    grams = np.ndarray(len(padded) - _GRAM, "<u4", padded, strides=(1,))
    ends = starts[1:] + np.arange(1, len(starts))
    is_inside = np.ones(len(grams), bool)
    is_inside[ends - 1] = is_inside[ends - 2] = False  # these reach into the next cell
    return grams[is_inside] * np.uint32(0x9E3779B1) >> np.uint32(32 - bits), np.diff(starts) - 1


def _tokens(records: Records) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's tokens, where they start, and the weights of the tokens, which are numbered from 1.

    A cell's tokens are itself and its grams, where another record has them too. Its first is 0 if none has the cell.
    """
    holders = reduce(np.add, (records.counts(field)[:-1] for field in records.fields))
    bits = min(_MOST_GRAM_BITS, (4 * len(text_bytes(records.joined)[0])).bit_length())
    steps = [slice(start, start + _CELLS_PER_STEP) for start in range(0, len(holders), _CELLS_PER_STEP)]
    counts, shares = np.zeros(2**bits), np.zeros(2**bits)
    for step in steps:
        grams, sizes = _grams(records.joined[step], bits)
        counts += np.bincount(grams, np.repeat(holders[step], sizes), 2**bits)
        shares += np.bincount(grams, np.repeat(holders[step] / (sizes + 2), sizes), 2**bits)
    # A cell's grams share one vote, so that a long address does not drown a short name.
    votes = np.append(shares / np.maximum(counts, 1), np.full(len(holders), 0.5))
    counts = np.append(counts, holders)
    is_shared = counts > 1
    weights = votes[is_shared] * np.log1p(len(records.distinct) / counts[is_shared]) ** 2
    of_grams, of_cells = np.split(np.cumsum(is_shared, dtype=np.int32) * is_shared, [2**bits])

    tokens, token_counts = [], []
    for step in steps:
        grams, sizes = _grams(records.joined[step], bits)
        numbers = of_grams[grams]
        kept = np.bincount(np.repeat(np.arange(len(sizes)), sizes)[numbers > 0], minlength=len(sizes))
        tokens.append(np.insert(numbers[numbers > 0], np.cumsum(kept) - kept, of_cells[step]))
        token_counts.append(kept + 1)
    sizes = np.concatenate(token_counts)
    return np.concatenate(tokens), np.cumsum(sizes) - sizes, weights.astype(np.float32)


def _signatures(records: Records) -> np.ndarray:
    """For each hash, the token of each distinct record that wins a race in which rare tokens run faster."""
    tokens, starts, weights = _tokens(records)
    columns = [field.cells[records.distinct] for field in records.fields]

    def winners(number: int) -> np.ndarray:
        times = random_stream(0, number).standard_exponential(len(weights), np.float32) / weights
        # Floats above zero sort as their bits do, and integers are the faster to compare.
        of_tokens = np.append(_NO_TOKEN, times).view(np.int32)
        of_cells = np.append(np.minimum.reduceat(of_tokens[tokens], starts), of_tokens[0])
        best = of_cells[columns[0]]
        for cells in columns[1:]:
            np.minimum(best, of_cells[cells], out=best)
        return (mixed(best.astype(np.uint64)) >> np.uint64(32)).astype(np.uint32)

    return np.stack(list(in_order(winners, range(HASHES))))


def _neighbours_in_order(signatures: np.ndarray, number: int, window: int) -> np.ndarray:
    """Sorted by three hashes, alike records lie side by side however common the first of the three is."""
    lead, second, third = (signatures[(number + step) % HASHES].astype(np.uint64) for step in (0, 1, 5))
    count = len(lead)
    # One sort of 64-bit keys: 22 bits of the first hash, 11 of the second, what fits of the third, and the place.
    place_bits = np.uint64(count.bit_length())
    keys = lead >> np.uint64(10) << np.uint64(42) | second >> np.uint64(21) << np.uint64(31) | third >> np.uint64(1)
    turn = number * count // HASHES  # or ties would always meet the same neighbours
    keys = np.sort(keys >> place_bits << place_bits | np.roll(np.arange(count, dtype=np.uint64), turn))
    order = (((keys & ((np.uint64(1) << place_bits) - np.uint64(1))).astype(np.int64) + turn) % count).astype(np.int32)
    lead = lead[order]
    found = [Pairs(order[:-gap], order[gap:])[lead[:-gap] == lead[gap:]].packed() for gap in range(1, window + 1)]
    return np.concatenate(found)


def _likeness(sketches: np.ndarray, pairs: Pairs) -> np.ndarray:
    """How many hashes each pair has in common."""

    def of_step(step: Pairs) -> np.ndarray:
        are_equal = sketches.take(step.first, 0) == sketches.take(step.second, 0)
        return reduce(np.add, np.bitwise_count(are_equal.view(np.uint64)).T)

    return np.concatenate(list(in_order(of_step, pairs.steps())))


def _among_best(pairs: Pairs, likeness: np.ndarray) -> np.ndarray:
    """Whether each pair is one of the best NEIGHBOURS of either of its records. Ties go to the earlier pair."""
    # One sort of 64-bit keys: the record, 7 bits for the hashes that differ, and 30 for the pair's place.
    ranks = (HASHES - likeness).astype(np.int64) << 30 | np.arange(len(pairs))
    keys = np.concatenate([side.astype(np.int64) << 37 | ranks for side in (pairs.first, pairs.second)])
    keys.sort()
    is_best = np.ones(len(keys), bool)
    is_best[NEIGHBOURS:] = (keys[NEIGHBOURS:] ^ keys[:-NEIGHBOURS]) >> 37 != 0
    is_kept = np.zeros(len(pairs), bool)
    is_kept[keys[is_best] & (2**30 - 1)] = True
    return is_kept


def find_candidates(records: Records) -> tuple[Pairs, np.ndarray]:
    """Pairs of records, and the share of its tokens that each has in common. A copy is paired with its first only."""
    distinct = records.distinct
    signatures = _signatures(records)
    sketches = np.ascontiguousarray(signatures.T, np.uint8)
    window = int(np.clip(50_000 // len(distinct), 2, 8))  # a small table can afford to look further
    packed, likeness = np.zeros(0, np.int64), np.zeros(0, np.uint8)
    steps = range(0, HASHES, _SORTS_PER_STEP)
    for start in tracked("Finding alike rows", steps, len(steps)):
        numbers = range(start, start + _SORTS_PER_STEP)
        packed = np.concatenate([packed, *in_order(lambda n: _neighbours_in_order(signatures, n, window), numbers)])
        packed.sort()
        packed = packed[np.diff(packed, prepend=-1) != 0]
        pairs = Pairs.unpacked(packed)
        likeness = _likeness(sketches, pairs)
        is_kept = _among_best(pairs, likeness)
        packed, likeness = packed[is_kept], likeness[is_kept]
    pairs = Pairs.unpacked(packed)
    copies = np.flatnonzero(records.first_alike != np.arange(len(records)))
    found = Pairs(distinct[pairs.first], distinct[pairs.second]) + Pairs(records.first_alike[copies], copies)
    return found, np.append(likeness / np.float32(HASHES), np.ones(len(copies), np.float32))
