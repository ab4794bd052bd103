"""Columns that another settles, as a zip code settles the city, and the cells that disagree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.cells.arrays import count_codes
from simaudit.cells.times import DAY
from simaudit.checks.cells.distinct import Distinct
from simaudit.columns.raw import are_whole
from simaudit.remarks import Remarks, note
from simaudit.stats.randomness import random_stream
from simaudit.table import Column, Kind

_MOST_KEYS = 300  # each is tried against every column
_KEYS_PER_COLUMN = 3  # each costs a pass over all rows
_FEWEST_PAIRS = 15  # of rows that share a key; fewer can all agree by luck
_PAIRS, _CELLS_COMPARED = (200, 3_000), 30_000_000  # a wide table is screened on fewer pairs of rows
_FEWEST_KEY_VALUES = 3  # a flag splits the rows in two, and names nothing
# Agreements are corrected for chance: 0 for unrelated columns, 1 where a key's rows always agree.
_WORTH_A_LOOK = 0.4
# The least agreement, and the largest share of rows whose key has a second right answer.
_HOLDS = 0.8, 0.1
_HOLDS_FOR_MEASURES = 0.93, 0.03  # distances coincide, and prices have discounts
_HOLDS_FOR_BLANKS = 0.75  # a blank where the key's other rows mostly agree needs less proof than a rival value
_FILLED = 1 / 3  # where fewer of a key's rows have a value, it is written only when it applies
_NEARLY_EXACT = 0.96  # from this agreement on, it is a law with mistakes and not a tendency
_LABEL_SHARE = 0.25  # where any two rows agree more often than this, agreeing within a key says little
_RIVAL_ROWS, _RIVAL_SHARE = 3, 0.1  # of a key's rows; one mistake is seldom made so often


@dataclass(frozen=True, eq=False)
class Dependency:
    key: Distinct
    settled: Distinct
    agreement: float
    holds: bool  # else it is only good enough to tell what a blank should be
    usual: np.ndarray  # for each value of the key, the code that most of its rows have; -1 if there is none
    rows: np.ndarray  # that disagree
    disputed_keys: int

    def usual_of(self, rows: np.ndarray) -> np.ndarray:
        return np.append(self.usual, -1)[self.key.codes[rows]]


def likely_pairs(columns: Sequence[Column], seed: int) -> tuple[list[tuple[str, str]], Remarks]:
    """The names of keys, and of columns that they seem to settle, judged by sampled rows that share a key."""
    rows = len(columns[0])
    # Two of a key's rows meet in a sample about as often as the square of its size.
    sample = random_stream(seed).choice(rows, min(rows, max(4_000, int(30 * rows**0.5))), replace=False)
    taken = [column.take(sample) for column in columns]
    candidates = [at for at, column in enumerate(taken) if _could_be_a_key(column)]
    if not candidates:
        return [], Remarks()
    sampled = list(map(Distinct.of, taken))
    keys = [at for at in candidates if _FEWEST_KEY_VALUES <= len(sampled[at].texts) < len(sample)]
    remarks = Remarks()
    if len(keys) > _MOST_KEYS:
        keys, remarks = keys[:_MOST_KEYS], note(f"Only the first {_MOST_KEYS} columns that repeat were tried as keys.")
    agreements, pairs = _sampled_agreements(sampled, keys), []
    for column, of_keys in zip(taken, agreements.T, strict=True):
        best = [
            keys[at] for at in np.argsort(-of_keys, kind="stable")[:_KEYS_PER_COLUMN] if of_keys[at] >= _WORTH_A_LOOK
        ]
        if best and _could_be_settled(column):
            pairs += [(columns[key].name, column.name) for key in best]
    return pairs, remarks


def _sampled_agreements(sampled: Sequence[Distinct], keys: Sequence[int]) -> np.ndarray:
    """For each key and column: how often two rows with the same key agree in the column."""
    chance = np.array([np.square(found.counts / max(1, found.counts.sum())).sum() for found in sampled])
    codes = np.column_stack([found.codes for found in sampled])
    agreements = np.zeros((len(keys), len(sampled)))
    most_pairs = max(_PAIRS[0], min(_PAIRS[1], _CELLS_COMPARED // max(1, agreements.size)))
    for of_key, key in zip(agreements, keys, strict=True):
        order = np.argsort(sampled[key].codes, kind="stable")
        ordered = sampled[key].codes[order]
        pairs = np.flatnonzero((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))
        pairs = pairs[:: 1 + len(pairs) // most_pairs]
        first, second = codes[order[pairs]], codes[order[pairs + 1]]
        are_filled = (first >= 0) & (second >= 0)
        compared = are_filled.sum(axis=0)
        agreeing = (are_filled & (first == second)).sum(axis=0) / np.maximum(compared, 1)
        of_key[:] = (agreeing - chance) / np.maximum(1 - chance, 1e-9) * (compared >= _FEWEST_PAIRS)
        of_key[key] = 0
    return agreements


def _could_be_a_key(column: Column) -> bool:
    """Times and amounts are shared by chance, and name nothing."""
    return are_whole(column.cells) if column.kind is Kind.NUMBER else column.kind is not Kind.TIME


def _could_be_settled(column: Column) -> bool:
    """A birth date can be. The lines of one order may well be a minute apart."""
    return column.times is None or not (column.times.local % DAY > 0).any()


def dependency_of(key: Distinct, settled: Distinct) -> Dependency | None:
    """None unless the key's rows mostly agree."""
    keys, values, size = key.codes, settled.codes, len(key.texts)
    is_filled = (keys >= 0) & (values >= 0)
    filled_keys, filled_values = (keys, values) if is_filled.all() else (keys[is_filled], values[is_filled])
    rows = np.bincount(filled_keys, minlength=size)
    compared = np.maximum(rows - 1, 0).sum()  # each key's first row agrees with itself
    if compared < _FEWEST_PAIRS or np.count_nonzero(rows > 1) < _FEWEST_KEY_VALUES:
        return None
    usual, most, second = _two_commonest(filled_keys, filled_values, rows, len(settled.texts))
    chance = settled.counts.max() / settled.counts.sum()
    agreement = float((np.maximum(most - 1, 0).sum() / compared - chance) / max(1 - chance, 1e-9))
    is_of_measures = Kind.NUMBER in (key.column.kind, settled.column.kind)
    # A reading that all but predicts a label is not its key, and a flag or a grade changes over a key's life.
    if (
        agreement < _HOLDS_FOR_BLANKS
        or (1 - chance) * compared < _FEWEST_PAIRS
        or (is_of_measures and chance > _LABEL_SHARE)
    ):
        return None
    # Mistakes scatter. A rival that repeats is a second right answer, as with Portland in Maine and in Oregon.
    is_split = second > 1 if is_of_measures else (second >= _RIVAL_ROWS) & (second >= _RIVAL_SHARE * rows)
    least, most_split = _HOLDS_FOR_MEASURES if is_of_measures else _HOLDS
    holds = agreement >= least and rows[is_split].sum() <= most_split * rows.sum()
    # Most customers place one order a day, which does not make a second order's id wrong.
    holds = holds and not settled.column.meaning.is_identifier
    majority = 3 if agreement >= _NEARLY_EXACT else 5  # times the rows of the next value
    is_clear = holds & (second > 0) & ~is_split & (most >= majority * second) & (2 * most > rows)
    is_sure_enough = agreement >= _NEARLY_EXACT or (chance <= _LABEL_SHARE and not is_of_measures)
    settles_blanks = is_sure_enough and 2 * settled.counts.sum() >= len(values)
    has_blanks = settles_blanks & (rows < key.counts) & (most >= 2) & (rows >= _FILLED * key.counts)
    wrong = np.flatnonzero(np.append(is_clear | has_blanks, False)[keys])
    of_key, held = keys[wrong], values[wrong]
    wrong = wrong[np.where(held < 0, has_blanks[of_key], is_clear[of_key] & (held != usual[of_key]))]
    if agreement < _NEARLY_EXACT:
        # A father is mostly of the mother's race. Short of a law, only a value that is odd in itself is wrong.
        wrong = wrong[(values[wrong] < 0) | ~_are_established(keys, values, usual, len(settled.texts))[values[wrong]]]
    usual = np.where((2 * most > rows) & (most >= 2), usual, -1)
    return Dependency(key, settled, agreement, holds, usual, wrong, int(np.count_nonzero(second)))


def _are_established(keys: np.ndarray, values: np.ndarray, usual: np.ndarray, kinds: int) -> np.ndarray:
    """For each value: whether it is the usual one of some key's several rows."""
    agreeing = values[(keys >= 0) & (values == usual[keys])]
    return count_codes(agreeing, kinds) >= _RIVAL_ROWS


def _two_commonest(keys: np.ndarray, values: np.ndarray, rows: np.ndarray, kinds: int) -> tuple[np.ndarray, ...]:
    """For each key: its commonest value, the rows with that, and the rows with its next commonest."""
    size = len(rows)
    usual = np.full(size, -1, values.dtype)
    usual[keys] = values
    # Most keys have one value, so only the rows that differ from some value of their key need sorting.
    differs = np.flatnonzero(usual[keys] != values)
    pairs, counts = np.unique(keys[differs].astype(np.int64) * kinds + values[differs], return_counts=True)
    owners = np.concatenate((np.arange(size), pairs // kinds))
    rivals = np.concatenate((usual, pairs % kinds))
    counts = np.concatenate((rows - np.bincount(keys[differs], minlength=size), counts))
    order = np.lexsort((rivals, -counts, owners))
    owners, rivals, counts = np.append(owners[order], -1), rivals[order], np.append(counts[order], 0)
    firsts = np.flatnonzero(np.diff(owners[:-1], prepend=-1))
    return rivals[firsts], counts[firsts], np.where(owners[firsts + 1] == owners[firsts], counts[firsts + 1], 0)
