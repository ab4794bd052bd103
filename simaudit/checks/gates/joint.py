"""Whole rows. Against a reference: are they more alike within the tables than between? In a history: how alike?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.cells.hashing import fingerprints, hash_rows
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.measurement import CannotRun, Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.privacy import digest
from simaudit.profiles.profile import Profile
from simaudit.profiles.sampled_rows import draw_rows, mean_similarities, pooled_column, similarities
from simaudit.stats.randomness import random_stream
from simaudit.stats.ranks import average_ranks
from simaudit.table import Column, Kind
from simaudit.wording import listing

ALPHA_SHARE = 0.2  # of the run's false-alarm rate; it sets how many permutations are needed
_METRICS = ("cot1", "cot2")
_MOST_ROWS = 800  # each permutation costs the square of the rows drawn
_ROWS_OF_A_BATCH = 128  # every pair of them is compared, for each of hundreds of batches
_FEWEST_ROWS = 8  # fewer cannot be dealt out in enough ways for a small p-value
_MOST_PERMUTATIONS = 200_000  # what an alpha of 0.0001 takes
# In a narrow table, one column's shift just under its own floor moves the statistic by about this over the width.
_ONE_COLUMN_FLOOR = 0.004
_SIMILARITY_FLOOR = 0.05  # wide, as a batch's mean comes from few rows
_FEW_UNNAMED = 0.01  # a baseline's unnamed categories look missing in its rows


def _sortable(column: Column) -> np.ndarray:
    """Categories sort in the order of their digests."""
    if column.kind is Kind.NUMBER:
        return column.cells
    codes, labels = column.categories
    return np.append(np.argsort(np.argsort([digest(label) for label in labels.to_pylist()])), np.nan)[codes]


def _count_distinct(values: np.ndarray) -> np.ndarray:
    """In each row. All NaNs count as one."""
    ordered = np.sort(values)
    return 1 + np.count_nonzero((ordered[:, 1:] != ordered[:, :-1]) & ~np.isnan(ordered[:, :-1]), axis=1)


def _ranks(columns: Sequence[Column]) -> np.ndarray:
    """Each column's ranks in [0, 1], with missing values in the middle."""
    values = np.stack([_sortable(column) for column in columns])
    single = values.astype(np.float32)  # so that a text file ties with a float32 column, where no value is lost
    keeps_values = _count_distinct(single) >= _count_distinct(values) / 2
    ranks = average_ranks(np.where(keeps_values[:, None], single, values))
    highest = np.maximum(1, np.count_nonzero(~np.isnan(ranks), axis=1, keepdims=True) - 1)
    return np.nan_to_num(ranks / highest, nan=0.5)


def _excess(matrix: np.ndarray, members: np.ndarray) -> np.ndarray:
    inside, outside, between = mean_similarities(matrix, members)
    return (inside + outside) / 2 - between


def _permutation_p(matrix: np.ndarray, members: np.ndarray, level: float, seed: int) -> float:
    random = random_stream(seed, 3)
    matrix, members = matrix.astype(np.float32), members.astype(np.float32)
    observed, wanted = _excess(matrix, members)[0], int(np.ceil(2 / level))
    done = extreme = 0
    while done < wanted and extreme < 2:  # with two as extreme, the level is already out of reach
        count = min(wanted - done, 50 + done, 1_000)
        shuffled = random.permuted(np.repeat(members, count, axis=0), axis=1)
        extreme += int(np.count_nonzero(_excess(matrix, shuffled) >= observed - 1e-7))
        done += count
    return (extreme + 1) / (done + 1)


def _without_repeats(profile: Profile, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
    columns = [(name, fingerprints(profile.values(name).take(rows))) for name in names]
    return rows[np.sort(np.unique(hash_rows(columns, len(rows)), return_index=True)[1])]


@dataclass
class WholeRows(Measurement):
    profile: Profile
    numbers: Sequence[str]
    categories: Sequence[str]

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        sides, known = (reference.profile, self.profile), {*reference.numbers, *reference.categories} - scope.changed
        if not (names := [name for name in (*self.numbers, *self.categories) if name in known]):
            return
        drawn = draw_rows(tuple(side.sample.rows for side in sides), len(names), _MOST_ROWS, scope.seed)
        if "duplicates" in scope.changed_checks:  # repeated rows would make any table look changed
            drawn = [_without_repeats(side, names, rows) for side, rows in zip(sides, drawn, strict=True)]
        level = scope.settings.alpha * ALPHA_SHARE / len(_METRICS)
        if min(side.sample.rows for side in sides) < _FEWEST_ROWS:
            raise CannotRun(f"it needs {_FEWEST_ROWS} rows in each table")
        if 2 / level > _MOST_PERMUTATIONS * (1 + 1e-9):
            raise CannotRun("its permutations cannot reach an alpha under 0.0001")
        if min(map(len, drawn)) < _FEWEST_ROWS:
            return
        values = _ranks([pooled_column(sides, name, drawn) for name in names])
        members = (np.arange(values.shape[1]) < len(drawn[0])).astype(float)[None]
        shifts = np.abs(values[:, : len(drawn[0])].mean(axis=1) - values[:, len(drawn[0]) :].mean(axis=1))
        moved = listing((names[at] for at in np.argsort(-shifts, kind="stable")[:3]), 3)
        for metric in _METRICS:
            matrix = similarities(metric, values)
            matrix -= matrix.mean()  # keeps float32 sums accurate, and leaves the excess as it is
            np.fill_diagonal(matrix, 0)
            message = (
                f"Rows are more alike within each table than between them ({metric}), though no one column accounts "
                f"for it. Look for a small shift in many columns, most in {moved}, or a changed combination."
            )
            excess = float(_excess(matrix, members)[0])
            chance = partial(_permutation_p, matrix, members, level, scope.seed)
            floor = max(scope.floors["joint"], _ONE_COLUMN_FLOOR / len(names))
            yield Change(metric, (), excess, partial(str, message), 0, excess, chance, len(_METRICS), usual_floor=floor)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        profile, ranges = self.profile, {name: found for name in self.numbers if (found := past.first_range(name))}
        if not ranges or profile.sample.rows < _FEWEST_ROWS:
            return
        (rows,) = draw_rows((profile.sample.rows,), len(ranges), _ROWS_OF_A_BATCH, scope.seed)
        values = np.stack([profile.values(name)[rows] for name in ranges])
        for name, cells in zip(ranges, values, strict=True):
            # Gaps filled with one value would make the rows look alike.
            cells[np.isnan(cells)] = random_stream(scope.seed).choice(profile.ordered(name), np.isnan(cells).sum())
        low, high = np.array(list(ranges.values())).T[:, :, None]
        # The first batch's range takes the middle third of the scale, which leaves room for the seasons.
        scaled = np.clip(((values - low) / (high - low) + 1) / 3, 0, 1)
        # Similarity jumps when a column joins, is left out or runs off the scale, so only like is compared with like.
        width = Series("joint", "Columns on the scale", (), Scale.COUNT)
        on_scale = int(np.count_nonzero(((scaled > 0) & (scaled < 1)).mean(axis=1) > 0.9))
        is_judged = bool((past.values(width)[-FEWEST_BATCHES:] == on_scale).all())
        yield Reading(width, on_scale, is_judged=False)
        floor = scope.floor("joint", (), _SIMILARITY_FLOOR)
        for metric in _METRICS:
            of_rows = (similarities(metric, scaled).sum(axis=1) - 1) / (len(rows) - 1)
            doubt = 3 * 2 * float(of_rows.std()) / np.sqrt(len(rows))  # three standard errors of a mean over pairs
            series = Series("joint", f"Dataset similarity ({metric})", (), Scale.SCORE)
            yield Reading(series, float(of_rows.mean()), floor, doubt=(doubt, doubt), is_judged=is_judged)


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    named = [
        name for name in scope.categories(profile) if profile.columns[name].pooled_rows <= _FEW_UNNAMED * profile.rows
    ]
    yield WholeRows(profile, scope.numbers(profile), named)
