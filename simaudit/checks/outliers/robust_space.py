"""The space that outliers are sought in: columns on robust scales, and what they share taken out."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, count_codes
from simaudit.checks.outliers.scales import fit_plain_scale, fit_scale
from simaudit.stats.ranks import sorted_present
from simaudit.table import Column, Kind

_MOST_CATEGORIES = 12  # each takes an axis of its own
# Two rows that differ in one category are this far apart, in standard deviations.
_CATEGORY_DISTANCE = 1.5
# The least variance that a combination of columns is taken to have, so rounding noise is not magnified.
_LEAST_VARIANCE = 0.02
_PLAIN_REACH = 20  # standard deviations; a row further out is flagged anyway
_WIDE_GAP = 4  # in the column's spreads; an ordinary tail has no such hole
_FEW_STRAYS = 0.04  # of the values; more beyond a gap are a second group


def _bulk(scaled: np.ndarray) -> tuple[float, float]:
    """The range that holds all values but a few beyond a wide, empty gap."""
    ordered = sorted_present(scaled)
    gaps, few = np.flatnonzero(np.diff(ordered) > _WIDE_GAP) + 1, _FEW_STRAYS * len(ordered)
    below, above = gaps[gaps <= few], gaps[len(ordered) - gaps <= few]
    return (
        ordered[below[-1]] - _WIDE_GAP if len(below) else -np.inf,
        ordered[above[0] - 1] + _WIDE_GAP if len(above) else np.inf,
    )


def _common_categories(column: Column) -> pa.Array:
    codes, labels = column.categories
    return labels.take(np.argsort(-count_codes(codes, len(labels)), kind="stable")[:_MOST_CATEGORIES])


class RobustSpace:
    """Fitted on some rows of the given columns; places any rows of the same columns."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.numbers = [at for at, column in enumerate(columns) if column.kind is Kind.NUMBER]
        self.scales = [fit_scale(columns[at].cells) for at in self.numbers]
        self.categories = {
            at: _common_categories(column) for at, column in enumerate(columns) if column.kind is not Kind.NUMBER
        }
        self.owners = np.array(
            self.numbers + [at for at, labels in self.categories.items() for _ in range(len(labels) + 1)]
        )
        self.whitening = self.precision = np.eye(len(self.numbers))
        scaled = self._scaled(columns)
        self.bulks = np.array([_bulk(column) for column in scaled.T]).reshape(-1, 2).T
        if len(self.numbers) > 1:
            self._fit_relations(scaled)
        self._plain_scales = [fit_plain_scale(columns[at].cells) for at in self.numbers]

    def are_strays(self, columns: Sequence[Column]) -> np.ndarray:
        """Which rows have a value cut off from its column's bulk, as a placeholder like -999 is."""
        scaled = self._scaled(columns)
        return ((scaled < self.bulks[0]) | (scaled > self.bulks[1])).any(axis=1)

    def _scaled(self, columns: Sequence[Column]) -> np.ndarray:
        scaled = np.empty((len(self.numbers), len(columns[0])))
        for row, scale, at in zip(scaled, self.scales, self.numbers, strict=True):
            row[:] = scale(columns[at].cells)
        return scaled.T

    def _fit_relations(self, scaled: np.ndarray) -> None:
        rows, width = scaled.shape
        kept = np.clip(np.nan_to_num(scaled), -4, 4)
        for refit in (True, False):
            covariance = np.cov(kept.T) if len(kept) > 1 else np.eye(width)
            deviations = np.sqrt(np.maximum(np.diag(covariance), 1e-12))
            # Only correlation is taken out: a rare flag's small variance must not magnify it.
            correlation = covariance / np.outer(deviations, deviations)
            np.fill_diagonal(correlation, 1)
            variances, axes = np.linalg.eigh(correlation)
            doubt = min(1.0, width / rows)  # few rows for their width show relations that are not there
            variances = np.maximum((1 - doubt) * variances + doubt, _LEAST_VARIANCE)
            self.whitening = axes / np.sqrt(variances)
            self.precision = self.whitening @ self.whitening.T
            if refit:  # without the rows that fit worst, which would otherwise hide themselves
                kept = np.clip(self._completed(scaled.copy()), -4, 4)
                misfit = np.square((kept - kept.mean(axis=0)) @ self.whitening).sum(axis=1)
                kept = kept[misfit <= np.quantile(misfit, 0.95)]

    def _completed(self, scaled: np.ndarray) -> np.ndarray:
        """Gaps take the values that best fit the rest of their row, so that a gap is never what makes a row odd."""
        missing = np.isnan(scaled)
        if (rows := np.flatnonzero(missing.any(axis=1))).size:
            gaps, filled = missing[rows], np.nan_to_num(scaled[rows])
            # Conjugate gradients on the gaps alone, for all rows at once.
            residual = -(filled @ self.precision) * gaps
            direction, energy = residual.copy(), np.square(residual).sum(axis=1, keepdims=True)
            for _ in range(min(8, gaps.sum(axis=1).max())):
                pushed = (direction @ self.precision) * gaps
                step = energy / np.maximum((direction * pushed).sum(axis=1, keepdims=True), 1e-30)
                filled += step * direction
                residual -= step * pushed
                previous, energy = energy, np.square(residual).sum(axis=1, keepdims=True)
                direction = residual + energy / np.maximum(previous, 1e-30) * direction
            scaled[rows] = filled
        return scaled

    def coordinates(self, columns: Sequence[Column]) -> np.ndarray:
        """One array row per table row, and one axis for each entry of `owners`."""
        parts = [self._completed(self._scaled(columns))]
        for at, labels in self.categories.items():
            cells = columns[at].cells
            found: Cells = pc.index_in(cells.cast(labels.type), value_set=labels)
            codes = np.asarray(found.fill_null(len(labels)))
            parts.append(np.eye(len(labels) + 1)[codes] * (_CATEGORY_DISTANCE / np.sqrt(2)))
        return np.hstack(parts)

    def less_bent(self, columns: Sequence[Column], coordinates: np.ndarray) -> np.ndarray:
        """The coordinates, halfway to plain standard deviations, as a large odd group can pass for a heavy tail."""
        found = coordinates.copy()
        for axis, (scale, at) in enumerate(zip(self._plain_scales, self.numbers, strict=True)):
            plain = np.clip(np.nan_to_num(scale(columns[at].cells)), -_PLAIN_REACH, _PLAIN_REACH)
            found[:, axis] = (found[:, axis] + plain) / 2
        return found

    def whitened(self, coordinates: np.ndarray) -> np.ndarray:
        count = len(self.numbers)
        return np.hstack((coordinates[:, :count] @ self.whitening, coordinates[:, count:]))

    def worst_misfit(self, offsets: np.ndarray) -> np.ndarray:
        """For each difference of coordinates: the most standard deviations that a number is off, given the others."""
        misfits = offsets[:, : len(self.numbers)] @ self.precision / np.sqrt(np.diag(self.precision))
        return np.abs(misfits).max(axis=1, initial=0)

    def blame(self, offsets: np.ndarray, width: int, is_related: bool = True) -> np.ndarray:
        """Each column's part in the squared length of each of these differences of coordinates."""
        parts, numbers = offsets * offsets, offsets[:, : len(self.numbers)]
        if is_related:
            parts[:, : len(self.numbers)] = numbers * (numbers @ self.precision)
        blame = np.zeros((width, len(offsets)))
        np.add.at(blame, self.owners, parts.T)
        return blame.T
