"""Tells relatives from duplicates: a family, or the sizes of one product, differ in the same fields time after time."""

import numpy as np

from simaudit.cells.hashing import mixed
from simaudit.checks.duplicates.fuzzy.model import Model

# Slips are not quite independent, so a pattern may be twice as common as they predict, and any may have a few pairs.
_SLACK, _FREE_SHARE = 2.0, 0.003


class Patterns:
    """Pairs sorted by which of their fields differ."""

    def __init__(self, model: Model, levels: np.ndarray) -> None:
        differing = np.pad(model.differs, ((0, 0), (0, 1)))
        salts = mixed(np.arange(1, len(levels) + 1, dtype=np.uint64))
        keys = sum((differs * salt)[of_field] for differs, salt, of_field in zip(differing, salts, levels, strict=True))
        _, firsts, self.of_pairs = np.unique(keys, return_index=True, return_inverse=True)
        self.differs = np.take_along_axis(differing, levels[:, firsts].astype(int), 1)
        rates = ((model.in_matches * model.differs).sum(1) * model.compared)[:, None]
        self.expected = model.matches * (_SLACK * np.where(self.differs, rates, 1 - rates).prod(0) + _FREE_SHARE)
        has_same_name = ~self.differs[model.is_name].any(0)
        self.expected += has_same_name  # one such pair is no pattern
        # Where the name and two more details agree, what differs describes the entry, like an account number.
        is_detail = model.differs.any(1) & ~model.is_name
        details = (model.compared * is_detail) @ ~self.differs
        self.expected[has_same_name & (details > 1.5) | ~self.differs.any(0)] = model.records**2

    def credible(self, found: np.ndarray) -> np.ndarray:
        """For each pair, the share of the matches `found` with its pattern that independent slips can account for."""
        observed = np.bincount(self.of_pairs, found, len(self.expected))
        return (self.expected / np.maximum(observed, self.expected))[self.of_pairs]
