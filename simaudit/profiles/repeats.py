"""How often rows repeat, and how often they would by chance."""

import numpy as np

from simaudit.cells.hashing import fingerprints, hash_rows, mixed
from simaudit.profiles.profile import Profile
from simaudit.stats.randomness import random_stream

_SKETCH_SIZE = 250_000  # different rows are counted exactly, in 4 MB


class RepeatSketch:
    """Counts the copies of the rows with the lowest hashes. Copies share a hash, so they stay together."""

    def __init__(self) -> None:
        self.hashes, self.counts = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self.cutoff = int(np.iinfo(np.uint64).max)

    def add(self, hashes: np.ndarray) -> None:
        hashes = mixed(hashes + np.uint64(1))
        new, counts = np.unique(hashes[hashes <= self.cutoff], return_counts=True)
        merged = np.concatenate((self.hashes, new))
        order = np.argsort(merged, kind="stable")
        merged, counts = merged[order], np.concatenate((self.counts, counts))[order]
        if len(merged):
            starts = np.flatnonzero(np.append(True, merged[1:] != merged[:-1]))
            self.hashes, self.counts = merged[starts[:_SKETCH_SIZE]], np.add.reduceat(counts, starts)[:_SKETCH_SIZE]
            self.cutoff = int(self.hashes[-1]) if len(starts) > _SKETCH_SIZE else self.cutoff

    def copies(self, rows: int) -> dict[int, float]:
        sizes, groups = np.unique(self.counts, return_counts=True)
        rate = (self.cutoff + 1) / 2**64
        return dict(zip(sizes.tolist(), np.minimum(groups / rate, rows).tolist(), strict=True))


class KeyCount:
    """Counts the repeats of a key exactly, in eight bytes a row."""

    def __init__(self) -> None:
        self._parts: list[np.ndarray] = []
        self.digest = 0

    def add(self, keys: np.ndarray) -> None:
        self._parts.append(keys)
        self.digest += int(mixed(keys.copy()).sum())

    def finish(self) -> tuple[int, float | None]:
        """How many keys repeat an earlier one, and the share of the commonest."""
        keys, filled = np.empty(sum(map(len, self._parts)), np.uint64), 0
        while self._parts:  # letting go of each part keeps the keys in memory once
            part = self._parts.pop()
            keys[filled : filled + len(part)] = part
            filled += len(part)
        keys.sort()
        return int(np.count_nonzero(keys[1:] == keys[:-1])), commonest_share(keys)


def commonest_share(ordered: np.ndarray) -> float | None:
    if not len(ordered):
        return None
    # Only a value that fills a hundredth of the column matters, and such a one is among its percentiles.
    candidates = ordered[:: max(1, len(ordered) // 200)]
    counts = np.searchsorted(ordered, candidates, "right") - np.searchsorted(ordered, candidates)
    return int(counts.max()) / len(ordered)


def _sampled(profile: Profile) -> dict[str, np.ndarray] | None:
    """None where there is free text, in which rows do not match by chance."""
    hashed, sample = profile.repeats.hashed, profile.sample.by_name
    if any(profile.columns[name].is_free_text for name in hashed):
        return None
    return {name: fingerprints(sample[name].cells) for name in hashed if name in sample}


def share_if_independent(profile: Profile) -> float:
    """The share of repeats left when each column is shuffled on its own."""
    if profile.repeats.share_if_independent is not None:
        return profile.repeats.share_if_independent
    if not profile.repeated_share or (columns := _sampled(profile)) is None:
        return 0.0
    random = random_stream(0)
    hashes = hash_rows([(name, random.permutation(column)) for name, column in columns.items()], profile.sample.rows)
    return 1 - len(np.unique(hashes)) / len(hashes)


def chance_of_match(profile: Profile) -> float:
    """That two rows are equal, if the columns are independent."""
    if profile.repeats.chance_of_match is not None:
        return profile.repeats.chance_of_match
    if (columns := _sampled(profile)) is None:
        return 0.0
    chance = 1.0
    for column in columns.values():
        chance *= float(np.square(np.unique(column, return_counts=True)[1] / len(column)).sum())
        if chance < 1e-20:  # no table has enough pairs
            return 0.0
    return chance
