"""A two-sample test on whole rows: are rows more alike within the tables than between them?"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from simaudit.checks.drift.signals import ALPHA_SHARES, CannotRun, Comparison, Signal
from simaudit.profiles.privacy import digest
from simaudit.results import HeatMap, TableLikeness
from simaudit.settings import FLOORS
from simaudit.similarity.engine.reductions import full_matrix
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import DEFAULT_METRICS, MEASURES
from simaudit.similarity.measures.encoded_rows import Encoding
from simaudit.similarity.numeric import numeric_of
from simaudit.stats.ranks import average_ranks
from simaudit.table import NUMBER, Column, stack_columns
from simaudit.wording import listing

_METRICS = ("cot1", "cot2")
_MOST_ROWS = 800
_REPORTED_ROWS = 250
_FEWEST_ROWS = 8
_MOST_PERMUTATIONS = 200_000
# In a narrow table, one column's shift just under its own floor moves the statistic by about this over the width.
_ONE_COLUMN_FLOOR = 0.004


def _drawn(tables: Comparison, width: int, most: int) -> list[np.ndarray]:
    rows = int(np.clip(np.sqrt(1.5e7 / width), min(most, 100), most))
    random = np.random.default_rng([tables.seed, 2])
    sizes = tables.reference.sample.rows, tables.current.sample.rows
    return [np.sort(random.choice(size, min(rows, size), replace=False)) for size in sizes]


def _pooled(tables: Comparison, name: str, drawn: list[np.ndarray]) -> Column:
    if tables.reference.columns[name].kind == NUMBER:
        return Column(
            name, NUMBER, np.concatenate([side[rows] for side, rows in zip(tables.values(name), drawn, strict=True)])
        )
    sides = tables.reference, tables.current
    return stack_columns([side.sample.by_name[name].take(rows) for side, rows in zip(sides, drawn, strict=True)])


def _ranks(column: Column) -> np.ndarray:
    """Ranks in [0, 1], with missing values in the middle. Categories rank in the order of their digests."""
    if column.kind == NUMBER:
        values = column.cells
    else:
        codes, labels = column.categories
        values = np.append(np.argsort(np.argsort([digest(label) for label in labels.to_pylist()])), np.nan)[codes]
    ranks = average_ranks(values)
    return np.nan_to_num(ranks / max(1, np.count_nonzero(~np.isnan(ranks)) - 1), nan=0.5)


def _similarities(metric: str, values: np.ndarray) -> np.ndarray:
    return full_matrix(Space(MEASURES[metric], values, Encoding(unit_range=True)).encode(), None)


def _means(matrix: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean similarity within each side and between them, for each row of 0/1 memberships. The diagonal is 0."""
    first = float(members[0].sum())
    second = len(matrix) - first
    with_first = members @ matrix
    inside = np.einsum("ij,ij->i", with_first, members, dtype=float)
    across = with_first.sum(axis=1, dtype=float) - inside
    outside = matrix.sum(dtype=float) - inside - 2 * across
    return inside / (first * (first - 1)), outside / (second * (second - 1)), across / (first * second)


def _excess(matrix: np.ndarray, members: np.ndarray) -> np.ndarray:
    inside, outside, between = _means(matrix, members)
    return (inside + outside) / 2 - between


def _permutation_p(matrix: np.ndarray, members: np.ndarray, level: float, seed: int) -> float:
    random = np.random.default_rng([seed, 3])
    matrix = matrix.astype(np.float32)
    members = members.astype(np.float32)
    observed, wanted = _excess(matrix, members)[0], int(np.ceil(2 / level))
    done = extreme = 0
    while done < wanted and extreme < 2:  # with two as extreme, the level is already out of reach
        count = min(wanted - done, 50 + done, 1_000)
        shuffled = random.permuted(np.repeat(members, count, axis=0), axis=1)
        extreme += int(np.count_nonzero(_excess(matrix, shuffled) >= observed - 1e-7))
        done += count
    return (extreme + 1) / (done + 1)


def joint(tables: Comparison, names: Sequence[str]) -> Iterator[Signal]:
    if not names:
        return
    drawn = _drawn(tables, len(names), _MOST_ROWS)
    level = tables.settings.alpha * ALPHA_SHARES["joint"] / len(_METRICS)
    if min(map(len, drawn)) < _FEWEST_ROWS:
        raise CannotRun(f"it needs {_FEWEST_ROWS} rows in each table")
    if 2 / level > _MOST_PERMUTATIONS * (1 + 1e-9):
        raise CannotRun("its permutations cannot reach an alpha under 0.0001")
    values = np.stack([_ranks(_pooled(tables, name, drawn)) for name in names])
    members = (np.arange(values.shape[1]) < len(drawn[0])).astype(float)[None]
    shifts = np.abs(values[:, : len(drawn[0])].mean(axis=1) - values[:, len(drawn[0]) :].mean(axis=1))
    moved = listing((names[at] for at in np.argsort(-shifts, kind="stable")[:3]), 3)
    for metric in _METRICS:
        matrix = _similarities(metric, values)
        matrix -= matrix.mean()  # keeps float32 sums accurate, and leaves the excess as it is
        np.fill_diagonal(matrix, 0)
        message = (
            f"Rows are more alike within each table than between them ({metric}), "
            "though no one column accounts for it. "
            f"Look for a small shift in many columns, most in {moved}, or a changed combination."
        )
        yield Signal(
            "joint",
            metric,
            (),
            float(_excess(matrix, members)[0]),
            partial(_permutation_p, matrix, members, level, tables.seed),
            len(_METRICS),
            partial(str, message),
            usual_floor=max(FLOORS["joint"], _ONE_COLUMN_FLOOR / len(names)),
        )


def likeness(tables: Comparison) -> tuple[tuple[TableLikeness, ...], HeatMap | None]:
    """For the report: similarity within and between samples of the tables, on one min-max scale."""
    drawn = _drawn(tables, max(1, len(tables.numbers)), _REPORTED_ROWS)
    if not tables.numbers or min(map(len, drawn)) < 2:
        return (), None
    values = numeric_of([_pooled(tables, name, drawn) for name in tables.numbers], None).scaled("minmax")
    members = (np.arange(values.shape[1]) < len(drawn[0])).astype(float)[None]
    found = []
    for metric in DEFAULT_METRICS:
        matrix = _similarities(metric, values)
        found.append(TableLikeness(metric, *(float(mean[0]) for mean in _means(matrix - np.eye(len(matrix)), members))))
    shown = min(24, *map(len, drawn))
    rows = np.concatenate(
        [start + np.arange(shown) * len(side) // shown for start, side in zip((0, len(drawn[0])), drawn, strict=True)]
    )
    labels = ("reference",) * shown + ("current",) * shown
    return tuple(found), HeatMap(
        f"{metric} of sampled rows: the reference's, then the current table's",
        matrix[np.ix_(rows, rows)],
        labels,
        labels,
    )
