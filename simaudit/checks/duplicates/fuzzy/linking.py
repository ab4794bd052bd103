"""Links each record of a second table to its match in the first."""

import numpy as np

from simaudit.checks.duplicates.fuzzy.candidates import Pairs
from simaudit.checks.duplicates.fuzzy.clustering import best_of_each
from simaudit.checks.duplicates.fuzzy.comparing import Comparer
from simaudit.checks.duplicates.fuzzy.model import Model, probability_of


def link(
    pairs: Pairs, log_odds: np.ndarray, credible: np.ndarray, comparer: Comparer, model: Model, split: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each record's match among the first `split`, or else itself, and the probability of that.

    Of several that have the same match, the likeliest keeps it, and so do those that match the likeliest too.
    """
    chances = probability_of(log_odds) * credible
    chosen = np.flatnonzero((pairs.first < split) & (pairs.second >= split) & (chances > 0.5))
    chosen = chosen[best_of_each(pairs.second[chosen], log_odds[chosen])]
    links = pairs[chosen]
    best = links[best_of_each(links.first, log_odds[chosen])]
    rivals = best.second[np.searchsorted(best.first, links.first)]
    is_kept = (rivals == links.second) | (model.log_odds(comparer.compare(Pairs(rivals, links.second))) > 0)
    sources, probability = np.arange(model.records), np.ones(model.records)
    sources[links.second[is_kept]] = links.first[is_kept]
    probability[links.second[is_kept]] = chances[chosen[is_kept]]
    # A copy within the second table was paired only with its first.
    firsts = comparer.records.first_alike
    follows = (firsts >= split) & (sources[firsts] < split)
    return np.where(follows, sources[firsts], sources), np.where(follows, probability[firsts], probability)
