"""`unique` and `references`. Both keep 64 bits of each key, so that a table of any width or length fits in memory."""

from collections.abc import Iterator, Sequence

import numpy as np

from simaudit.cells.arrays import equal_to
from simaudit.cells.hashing import hash_rows
from simaudit.checks.rules.parts import Part, PartReader
from simaudit.checks.rules.rule import Reference
from simaudit.errors import unknown
from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions, find_name

_NO_KEYS = np.zeros(0, np.uint64)


def keys_of(part: Part, names: Sequence[str]) -> np.ndarray:
    return hash_rows(((str(at), part.written(name).fingerprints) for at, name in enumerate(names)), part.rows)


def sorted_keys(parts: Sequence[np.ndarray]) -> np.ndarray:
    keys = np.concatenate([_NO_KEYS, *parts])
    keys.sort()
    return keys


def repeated_keys(parts: Sequence[np.ndarray]) -> np.ndarray:
    keys = sorted_keys(parts)
    return np.unique(keys[1:][keys[1:] == keys[:-1]])


def _look_up(keys: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's position in `ordered`, and whether it is there."""
    if not len(ordered):
        return np.zeros(len(keys), int), np.zeros(len(keys), bool)
    positions = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return positions, ordered[positions] == keys


class Repeats:
    """Once the keys that repeat are known, this tells the rows that have had their key before."""

    def __init__(self, repeated: np.ndarray) -> None:
        self._repeated, self._was_seen = repeated, np.zeros(len(repeated), bool)

    def among(self, keys: np.ndarray) -> np.ndarray:
        positions, is_repeat = _look_up(keys, self._repeated)
        rows = np.flatnonzero(is_repeat)
        here, firsts = np.unique(positions[rows], return_index=True)
        is_repeat[rows[firsts[~self._was_seen[here]]]] = False
        self._was_seen[here] = True
        return is_repeat


class KnownKeys:
    """The cells of the column that a rule refers to."""

    def __init__(self, reference: Reference) -> None:
        # The reading options of the table under test, such as its sheet, are not this table's.
        options = ReadOptions()
        source = open_source(reference.table, options, "the referenced table")
        if (column := find_name(reference.column, source.names)) is None:
            raise unknown(f"column of {source.name}", reference.column, source.names)

        def of_parts(parts: Iterator[Part]) -> np.ndarray:
            columns = (part.written(column) for part in parts)
            # NA may be a key, and can do no harm if it is not: a missing cell is never looked up.
            return sorted_keys([c.fingerprints[~c.per_row(equal_to(c.trimmed, ""), True)] for c in columns])

        self._keys = PartReader(source, options, [column]).scan(of_parts)
        self.title, self.paths, self.remarks = f"{column} of {source.name}", source.paths, source.remarks

    def hold(self, keys: np.ndarray) -> np.ndarray:
        return _look_up(keys, self._keys)[1]
