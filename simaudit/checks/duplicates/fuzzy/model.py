"""The chance that two records are one thing: a Fellegi–Sunter model, learned from the table without labels."""

from dataclasses import dataclass

import numpy as np

from simaudit.checks.duplicates.fuzzy.comparing import Comparisons, Level
from simaudit.runtime import in_order

LEVELS = len(Level) - 1  # a missing cell says nothing
_LEAST_DEPENDENCE = 0.02  # a weaker one would hardly move a weight, and each costs a pass


@dataclass
class Model:
    """Shares have a row for each field and a column for each level."""

    records: int
    matches: float  # the expected number of matching pairs
    in_matches: np.ndarray  # the share of each level among matches: Fellegi and Sunter's m
    by_chance: np.ndarray  # and among other pairs: their u
    implied: np.ndarray  # [a, b, level]: the added chance that b is this alike or more, where non-matches share a
    filled: np.ndarray  # for each field, how many distinct records have it
    compared: np.ndarray  # for each field, the share of matches in which both records have it
    differs: np.ndarray  # whether a level is an outright difference, in a field that tells things apart
    is_name: np.ndarray  # for each field

    @property
    def prior(self) -> float:
        return float(np.log(self.matches / max(self.records * (self.records - 1) / 2, 2 * self.matches)))

    def weights(self, compared: Comparisons) -> np.ndarray:
        """For each field and pair, the log of how much likelier its level is in a match than by chance."""
        weights = np.empty(compared.levels.shape, np.float32)
        for at, (levels, holders) in enumerate(zip(compared.levels, compared.holders, strict=True)):
            chance = np.append(self.by_chance[at], 1).astype(np.float32)
            chance[Level.EQUAL] = min(chance[Level.EQUAL], 0.5 / self.filled[at])
            # Sharing a common value says little, and so does nearly sharing it.
            others = np.maximum(holders - 1 - (levels == Level.EQUAL), 0) * (levels <= Level.FAINT)
            chances = np.minimum(chance[levels] + others.astype(np.float32) / np.float32(self.filled[at]), 1)
            weights[at] = np.log(np.append(self.in_matches[at], 1).astype(np.float32)[levels] / chances)
        return self._without_echoes(weights, compared.levels)

    def log_odds(self, compared: Comparisons) -> np.ndarray:
        return np.concatenate(list(in_order(lambda step: self.weights(step).sum(0) + self.prior, compared.steps())))

    def _without_echoes(self, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """A town adds little to its postcode, or an email to the name in it: the weaker counts only for what is new."""
        limits = -np.log(np.pad(self.implied, ((0, 0), (0, 0), (0, 1))).clip(1e-30, 1)).astype(np.float32)
        agreeing = np.where(levels <= Level.FAINT, weights, 0)
        reduced = weights.copy()
        for given, other in zip(*np.nonzero(self.implied.max(2) >= _LEAST_DEPENDENCE), strict=True):
            is_weaker = (np.greater_equal if given < other else np.greater)(agreeing[given], weights[other])
            echoes = np.flatnonzero(is_weaker & (weights[other] > 0))
            reduced[other, echoes] = np.minimum(reduced[other, echoes], limits[given, other][levels[other, echoes]])
        return reduced


def probability_of(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
