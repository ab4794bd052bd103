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
from simaudit.results import OddValue, Outlier
from simaudit.runtime import in_order, tracked
from simaudit.similarity.engine.tiles import spans
from simaudit.stats.randomness import random_stream
from simaudit.table import Column, Table
from simaudit.wording import counted

FEWEST_ROWS = 5  # among fewer, no row stands apart from a rest
MOST_COLUMNS = 4_000  # taking out their correlation costs the cube of their number
_POOL_WORK = 1.2e10  # multiplications: a fraction of a second
_POOL_SIZES = (1_000, 20_000)  # rows: enough for near neighbours, and a bound on each row's cost
_FEWEST_IN_A_STEP = 1_000  # rows; each step has a cost for each column
_FITTED_ROWS, _FITTED_CELLS = 20_000, 4_000_000  # more hardly move a percentile or a correlation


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
    """What is learned from the known rows: their space, and a pool of them for neighbours."""

    def __init__(self, known: Sequence[Column], rows: np.ndarray, seed: int, ranks_all: bool) -> None:
        random = random_stream(seed)

        def draw(count: int) -> np.ndarray:
            return rows if count >= len(rows) else np.sort(random.choice(rows, count, replace=False))

        self._space = space = RobustSpace(
            _taken(known, draw(min(_FITTED_ROWS, max(2_000, _FITTED_CELLS // len(known)))))
        )
        # The pool's size follows from the known rows alone, so a new row scores the same in any company.
        self.drawn = draw(int(np.clip(_POOL_WORK / (len(rows) * (len(space.owners) + 20)), *_POOL_SIZES)))
        # Strays must not vouch for each other.
        is_stray = space.are_strays(_taken(known, self.drawn))
        self.pooled = self.drawn[~is_stray] if is_stray.mean() < 0.5 else self.drawn
        self._columns = _taken(known, self.pooled)
        self._coordinates = space.coordinates(self._columns)
        self.isolation = Isolation(space.whitened(self._coordinates))
        landmarks = random.permutation(len(self.pooled))[:LANDMARKS]
        self._ranking = (
            Ranking(space, self._columns, self._coordinates, self.isolation, landmarks) if ranks_all else None
        )

    def scores(self, cells: Sequence[Column], places: np.ndarray) -> tuple[np.ndarray, np.ndarray | bool]:
        """Of some rows, and whether each comes from remoteness. `places` are the rows' own in the pool, or -1."""
        coordinates = self._coordinates[places] if (places >= 0).all() else self._space.coordinates(cells)
        points = self._space.whitened(coordinates)
        if self._ranking is None:
            return self.isolation.flagged_scores(points, places), False
        return self._ranking(cells, coordinates, places, self.isolation(points, places))

    def explained(
        self, cells: Sequence[Column], places: np.ndarray, is_remote: np.ndarray
    ) -> list[tuple[OddValue, ...]]:
        coordinates = self._space.coordinates(cells)
        neighbours = self.isolation(self._space.whitened(coordinates), places).neighbours
        return odd_values(self._space, cells, coordinates, self._columns, self._coordinates, neighbours, is_remote)


def find_outlying_rows(
    table: Table,
    scored: ScoredColumns,
    seed: int,
    top: int | None = None,
    most: int | None = None,
    ranks_all: bool = False,
) -> Outliers:
    """Score the columns against the same ones of a reference, or else against themselves.

    Lists the flagged rows, at `most` so many, or else the `top` worst whether flagged or not. Unless it takes the
    `top` or `ranks_all`, the scores of the rows that are not flagged are only known to be under the threshold.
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
    scorer, place = _Scorer(known, known_rows, seed, ranks_all or bool(top)), np.full(table.rows, -1)
    if len(scorer.drawn) < len(known_rows):
        remarks += note(f"Neighbours were sought in a seeded sample of {len(scorer.drawn):,} rows.")
    if reference is None:
        place[scorer.pooled] = np.arange(len(scorer.pooled))

    scores, is_remote = np.full(table.rows, np.nan), np.zeros(table.rows, bool)
    steps = [rows[span] for span in spans(len(rows), max(_FEWEST_IN_A_STEP, scorer.isolation.pool.points_per_task))]
    parts = in_order(lambda part: scorer.scores(_taken(columns, part), place[part]), steps)
    for part, found in zip(steps, tracked("Finding neighbours", parts, len(steps)), strict=True):
        scores[part], is_remote[part] = found
    threshold = scorer.isolation.threshold
    flagged = rows[scores[rows] > threshold]
    worst = rows if top else flagged
    worst = worst[np.argsort(-scores[worst], kind="stable")][: top or most]
    listed = []
    for part in (worst[span] for span in spans(len(worst), 2_000)):
        explained = scorer.explained(_taken(columns, part), place[part], is_remote[part])
        for row, odd in zip(part.tolist(), explained, strict=True):
            names = tuple(value.column for value in odd)
            listed.append(Outlier(row + 1, float(scores[row]), names, odd, table.label(row), table.origins.of(row + 1)))
    return Outliers(scores, threshold, len(flagged), tuple(listed), remarks)
