"""Scores a table's rows against a sample of its own, or of a reference, and lists the worst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.checks.outliers.choosing import ScoredColumns
from simaudit.checks.outliers.explaining import odd_values
from simaudit.checks.outliers.isolation import Isolation
from simaudit.checks.outliers.ranking import Ranking
from simaudit.checks.outliers.remoteness import LANDMARKS
from simaudit.checks.outliers.robust_space import RobustSpace
from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.results import Outlier
from simaudit.runtime import in_order, tracked
from simaudit.similarity.engine.tiles import spans
from simaudit.stats.randomness import random_stream
from simaudit.table import Column, Table
from simaudit.wording import counted

FEWEST_ROWS = 5
MOST_COLUMNS = 4_000
_POOL_WORK = 1.2e10
_POOL_SIZES = (1_000, 20_000)
_FITTED_ROWS = 20_000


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


def find_outlying_rows(
    table: Table, scored: ScoredColumns, seed: int, top: int | None = None, most: int | None = None
) -> Outliers:
    """Score the columns against the same ones of a reference, or else against themselves.

    Lists the flagged rows, or the `top` worst whether flagged or not. With `most`, it lists no more than that, and
    spares ranking the rows that are not flagged: their scores are then only known to be under the threshold.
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
    coordinates = space.coordinates(pool_columns)
    isolation, place = Isolation(space.whitened(coordinates)), np.full(table.rows, -1)
    if reference is None:
        place[pooled] = np.arange(len(pooled))
    landmarks = random.permutation(len(pooled))[:LANDMARKS]
    ranking = Ranking(space, pool_columns, isolation, landmarks) if most is None else None

    def scored_part(part: np.ndarray) -> tuple[np.ndarray, np.ndarray | bool]:
        cells = _taken(columns, part)
        own = space.coordinates(cells)
        if ranking is None:
            return isolation.flagged_scores(space.whitened(own), place[part]), False
        return ranking(cells, own, place[part], isolation(space.whitened(own), place[part]))

    scores, is_remote = np.full(table.rows, np.nan), np.zeros(table.rows, bool)
    steps = [rows[span] for span in spans(len(rows), isolation.pool.points_per_task)]
    for part, found in zip(steps, tracked("Finding neighbours", in_order(scored_part, steps), len(steps)), strict=True):
        scores[part], is_remote[part] = found
    flagged = rows[scores[rows] > isolation.threshold]
    worst = rows if top else flagged
    worst = worst[np.argsort(-scores[worst], kind="stable")][: top or most]
    listed = []
    for part in (worst[span] for span in spans(len(worst), 2_000)):
        own = _taken(columns, part)
        neighbours = isolation(space.whitened(space.coordinates(own)), place[part]).neighbours
        for row, odd in zip(
            part.tolist(), odd_values(space, own, pool_columns, neighbours, is_remote[part]), strict=True
        ):
            names = tuple(value.column for value in odd)
            listed.append(Outlier(row + 1, float(scores[row]), names, odd, table.label(row), table.origins.of(row + 1)))
    return Outliers(scores, isolation.threshold, len(flagged), tuple(listed), remarks)
