"""Rows that resemble no others: scored by the distance to their nearest neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.checks.outliers.choosing import ScoredColumns
from simaudit.checks.outliers.robust_space import RobustSpace
from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.results import Cell, OddValue, Outlier
from simaudit.runtime import in_order, tracked
from simaudit.similarity.engine.neighbours import Pool
from simaudit.similarity.engine.tiles import spans
from simaudit.stats.randomness import random_stream
from simaudit.table import Column, Kind, Table
from simaudit.wording import counted

NEIGHBOURS = 10
FEWEST_ROWS = 5
MOST_COLUMNS = 4_000
_POOL_WORK = 1.2e10
_POOL_SIZES = (1_000, 20_000)
_FITTED_ROWS = 20_000
_COLUMNS_NAMED = 3


@dataclass
class Outliers:
    scores: np.ndarray  # NaN for a row with no values
    threshold: float
    flagged: int
    listed: tuple[Outlier, ...]
    remarks: Remarks


def _with_values(columns: Sequence[Column]) -> np.ndarray:
    return np.flatnonzero(~np.logical_and.reduce([column.missing for column in columns]))


def _taken(columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    return [column.take(rows) for column in columns]


class _Scorer:
    """A score is the mean distance to the neighbours, less how much sparser than usual their own surroundings are.

    Without that allowance, the thin tails of clean data would count as outliers.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        steps = spans(len(pool.points), pool.points_per_task)
        parts = in_order(lambda span: pool.nearest(pool.points[span], np.arange(span.start, span.stop)), steps)
        distances, neighbours = map(np.concatenate, zip(*parts, strict=True))
        self.sparseness = np.maximum(distances - np.median(distances), 0)
        self.of_pool = self._allowing(distances, neighbours)
        middle, high = np.quantile(self.of_pool, [0.5, 0.9])
        # Far beyond the usual scores by their own spread, and by a few standard deviations of the data too.
        self.threshold = float(middle + max(2.5, 5 * (high - middle)))

    def _allowing(self, distances: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        # The median ignores a few neighbours that are outliers themselves.
        around = np.sort(self.sparseness[neighbours], axis=1)[:, (neighbours.shape[1] - 1) // 2]
        return np.maximum(distances - around, distances / 2)

    def __call__(self, points: np.ndarray, places: np.ndarray) -> np.ndarray:
        scores, is_new = self.of_pool[places], places < 0
        if is_new.any():
            scores[is_new] = self._allowing(*self.pool.nearest(points[is_new], places[is_new]))
        return scores


def find_outlying_rows(
    table: Table, scored: ScoredColumns, seed: int, top: int | None = None, most: int | None = None
) -> Outliers:
    """Score the columns against the same ones of a reference, or else against themselves.

    Lists the flagged rows (at most `most`), or the `top` worst whether flagged or not.
    """
    columns, reference, remarks = scored.own, scored.reference, scored.remarks
    known = columns if reference is None else reference
    rows, known_rows = _with_values(columns), _with_values(known)
    require(
        len(known_rows) >= FEWEST_ROWS,
        f"Outliers need {FEWEST_ROWS} rows to compare with. Pass more, or a --reference.",
    )
    require(
        len(columns) <= MOST_COLUMNS, f"Outliers are limited to {MOST_COLUMNS:,} columns. Pick some with --columns."
    )
    if len(rows) < table.rows:
        remarks += note(f"Left out {counted(table.rows - len(rows), 'row')} with no value in any used column.")
    random = random_stream(seed)

    def draw(count: int) -> np.ndarray:
        return known_rows if count >= len(known_rows) else np.sort(random.choice(known_rows, count, replace=False))

    space = RobustSpace(_taken(known, draw(min(_FITTED_ROWS, max(2_000, 4_000_000 // len(known))))))
    # The pool's size follows from the known rows alone, so a new row scores the same in any company.
    pooled = draw(int(np.clip(_POOL_WORK / (len(known_rows) * (len(space.owners) + 20)), *_POOL_SIZES)))
    if len(pooled) < len(known_rows):
        remarks += note(f"Neighbours were sought in a seeded sample of {len(pooled):,} rows.")
    # Strays must not vouch for each other.
    is_stray = space.are_strays(_taken(known, pooled))
    pooled = pooled[~is_stray] if is_stray.mean() < 0.5 else pooled
    pool_columns = _taken(known, pooled)
    pool = Pool(space.points(pool_columns), min(NEIGHBOURS, len(pooled) // 2))
    scorer, place = _Scorer(pool), np.full(table.rows, -1)
    if reference is None:
        place[pooled] = np.arange(len(pooled))

    scores = np.full(table.rows, np.nan)
    steps = [rows[span] for span in spans(len(rows), pool.points_per_task)]
    parts = in_order(lambda part: scorer(space.points(_taken(columns, part)), place[part]), steps)
    for part, found in zip(steps, tracked("Finding neighbours", parts, len(steps)), strict=True):
        scores[part] = found
    threshold = scorer.threshold
    flagged = rows[scores[rows] > threshold]
    worst = rows if top else flagged
    worst = worst[np.argsort(-scores[worst], kind="stable")][: top or most]
    listed = []
    for span in spans(len(worst), 2_000):
        own = _taken(columns, worst[span])
        neighbours = pool.nearest(space.points(own), place[worst[span]])[1]
        for at, odd in enumerate(_odd_values(space, own, pool_columns, neighbours)):
            row = int(worst[span][at])
            names = tuple(value.column for value in odd)
            listed.append(Outlier(row + 1, float(scores[row]), names, odd, table.label(row), table.origins.of(row + 1)))
    return Outliers(scores, threshold, len(flagged), tuple(listed), remarks)


def _odd_values(
    space: RobustSpace, own: list[Column], pool: list[Column], neighbours: np.ndarray
) -> list[tuple[OddValue, ...]]:
    around = space.coordinates(pool)
    centres = sum(around[column] for column in neighbours.T) / neighbours.shape[1]
    blame = space.blame(space.coordinates(own) - centres, len(own))
    blame[np.column_stack([column.missing & (column.kind is Kind.NUMBER) for column in own])] = -np.inf
    found = []
    for row, shares in enumerate(blame):
        order = np.argsort(-shares, kind="stable")[:_COLUMNS_NAMED]
        named = [at for at in order if at == order[0] or shares[at] > 0.33 * max(shares[order[0]], 0)]
        found.append(
            tuple(OddValue(own[at].name, own[at].value(row), _typical(pool[at], neighbours[row])) for at in named)
        )
    return found


def _typical(column: Column, rows: np.ndarray) -> Cell:
    cells = [cell for row in rows.tolist() if (cell := column.value(row)) is not None]
    if not cells:
        return None
    return sorted(cells)[len(cells) // 2] if column.kind is Kind.NUMBER else Counter(cells).most_common(1)[0][0]
