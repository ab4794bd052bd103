"""Which of two cells that disagree is the wrong one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from simaudit.checks.cells.dependencies import Dependency
from simaudit.checks.cells.wrong import DEPENDENCY, WrongCells
from simaudit.wording import shortened


class _Disputes:
    """A wrong key makes all that it settles look wrong. So of two suspects, the one in more disputes is blamed."""

    def __init__(self, found: Sequence[Dependency], names: Sequence[str]) -> None:
        self._places = {name: at for at, name in enumerate(names)}
        self._settling: dict[str, list[Dependency]] = defaultdict(list)
        disputed = defaultdict(list)
        for dependency in found:
            self._settling[dependency.settled.column.name].append(dependency)
            rows = dependency.rows[dependency.settled.codes[dependency.rows] >= 0]  # a blank accuses no key
            for side in (dependency.key, dependency.settled):
                disputed[side.column.name].append(rows)
        self._rows = {name: np.sort(np.concatenate(rows)) for name, rows in disputed.items()}

    def _count(self, name: str, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._rows[name], rows, "right") - np.searchsorted(self._rows[name], rows)

    def are_excused(self, dependency: Dependency) -> np.ndarray:
        """Of its rows: those whose key is the likelier culprit, or whose value a better key bears out."""
        key, name, rows = dependency.key.column.name, dependency.settled.column.name, dependency.rows
        are_excused = np.zeros(len(rows), bool)
        for of_key in self._settling.get(key, ()):
            are_excused |= np.isin(rows, of_key.rows)
        # In a tie, the column further left is trusted, as tables usually lead with their keys.
        are_excused &= self._count(key, rows) + (self._places[key] > self._places[name]) > self._count(name, rows)
        held = dependency.settled.codes[rows]
        for rival in self._settling[name]:
            if rival.holds and rival.agreement >= dependency.agreement:
                are_excused |= rival.usual_of(rows) == held
        return are_excused & (held >= 0)


def _wrong_keys(found: Sequence[Dependency]) -> Iterator[WrongCells]:
    """Where two cells disagree with their key but go together under another, one wrong key explains both."""
    by_key = defaultdict(list)
    for dependency in found:
        if dependency.holds and len(dependency.rows):
            by_key[dependency.key].append(dependency)
    for key, settling in by_key.items():
        if len(settling) < 2:
            continue
        first, second = sorted(settling, key=lambda dependency: -len(dependency.settled.texts))[:2]
        rows, kinds = np.intersect1d(first.rows, second.rows), np.int64(len(second.settled.texts))
        rows = rows[(first.settled.codes[rows] >= 0) & (second.settled.codes[rows] >= 0)]
        owners = np.flatnonzero((first.usual >= 0) & (second.usual >= 0))
        pairs, places, counts = np.unique(
            first.usual[owners] * kinds + second.usual[owners], return_index=True, return_counts=True
        )
        held = first.settled.codes[rows] * kinds + second.settled.codes[rows]
        is_known = np.isin(held, pairs)
        if len(rows := rows[is_known]):
            at = np.searchsorted(pairs, held[is_known])
            suggestions = key.texts.take(pa.array(owners[places[at]], mask=counts[at] > 1))
            names = " and ".join(shortened(dependency.settled.column.name) for dependency in (first, second))
            values = key.texts.take(key.codes[rows])
            yield WrongCells(DEPENDENCY, key.column.name, f"at odds with the row's {names}", rows, values, suggestions)


def blamed(found: Sequence[Dependency], names: Sequence[str]) -> Iterator[WrongCells]:
    """`names` are the table's columns in order."""
    disputes = _Disputes(found, names)
    listed: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(0, int))
    excused: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(0, int))
    for wrong in _wrong_keys(found):
        listed[wrong.column] = excused[wrong.column] = wrong.rows
        yield wrong
    for dependency in sorted(found, key=lambda dependency: -round(dependency.agreement, 2)):
        key, name, settled = dependency.key.column.name, dependency.settled.column.name, dependency.settled
        rows = dependency.rows[~disputes.are_excused(dependency) & ~np.isin(dependency.rows, listed[name])]
        rows = rows[~np.isin(rows, excused[key])]
        listed[name] = np.concatenate((listed[name], rows))
        is_blank, beside = settled.codes[rows] < 0, f"other rows with the same {shortened(key)}"
        several = ""
        if dependency.disputed_keys > 1:
            several = f"{dependency.disputed_keys:,} values of {shortened(key)} have more than one {shortened(name)}."
        for fault, some, remark in (("unlike", rows[~is_blank], several), ("missing beside", rows[is_blank], "")):
            if len(some):
                codes = settled.codes[some], dependency.usual_of(some)
                values, suggestions = (settled.texts.take(pa.array(code, mask=code < 0)) for code in codes)
                yield WrongCells(DEPENDENCY, name, f"{fault} {beside}", some, values, suggestions, remark)
