"""From matching pairs to groups, without letting one vague row chain two things together."""

import numpy as np

from simaudit.checks.duplicates.fuzzy.candidates import Pairs
from simaudit.checks.duplicates.fuzzy.comparing import Comparer, Level
from simaudit.checks.duplicates.fuzzy.model import Model, probability_of
from simaudit.runtime import in_order

_SPOKESMEN = 8  # rows of a group that are compared for it
_WORTH_A_LOOK = 0.02  # a pair less likely than this does not come to match by way of other rows
_LINKS_PER_STEP = 2**12  # a task for one thread; each link may stand for many pairs


def best_of_each(keys: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each different key, the place of its highest score. Ties go to the earliest."""
    order = np.lexsort((-scores, keys))
    return order[np.diff(keys[order], prepend=-1) != 0]


def _merged(leaders: np.ndarray, links: Pairs) -> np.ndarray:
    """Each row's first row, once the linked groups are one."""
    firsts = np.arange(len(leaders))
    while len(links):
        np.minimum.at(firsts, np.maximum(links.first, links.second), np.minimum(links.first, links.second))
        while not np.array_equal(further := firsts[firsts], firsts):
            firsts = further
        links = Pairs(firsts[links.first], firsts[links.second])
        links = links[links.first != links.second]
    return firsts[leaders]


def _safe_links(links: Pairs, log_odds: np.ndarray, count: int) -> np.ndarray:
    """The places of each end's best link, if its partner's best is that end, or one that it has a link with too."""
    ends = np.column_stack([links.first, links.second])
    both_ways = Pairs(ends.ravel(), ends[:, ::-1].ravel())
    places = best_of_each(both_ways.first, np.repeat(log_odds, 2))
    best, partners = both_ways[places], np.zeros(count, int)
    partners[best.first] = best.second
    onward = Pairs(best.first, partners[best.second])
    return places[(onward.first == onward.second) | np.isin(onward.packed(), links.packed())] // 2


class _Groups:
    def __init__(self, leaders: np.ndarray, comparer: Comparer, model: Model) -> None:
        self.comparer, self.model = comparer, model
        self.members = np.argsort(leaders, kind="stable")
        self.sizes = np.bincount(leaders, minlength=len(leaders))
        self.starts = np.cumsum(self.sizes) - self.sizes

    def _spokesmen(self, groups: np.ndarray, turns: np.ndarray) -> np.ndarray:
        sizes = self.sizes[groups]
        return self.members[self.starts[groups] + turns * sizes // np.minimum(sizes, _SPOKESMEN)]

    def log_odds(self, links: Pairs) -> np.ndarray:
        """Field by field, the mean likelihood ratio between rows of the one group and rows of the other."""
        across, down = (np.minimum(self.sizes[side], _SPOKESMEN) for side in (links.first, links.second))
        counts = across * down
        starts, link = np.cumsum(counts) - counts, np.repeat(np.arange(len(links)), counts)
        turns = np.divmod(np.arange(len(link)) - starts[link], down[link])
        compared = self.comparer.compare(Pairs(*map(self._spokesmen, (links.first[link], links.second[link]), turns)))
        is_filled = compared.levels != Level.MISSING
        ratios = np.add.reduceat(np.exp(self.model.weights(compared)) * is_filled, starts, 1)
        filled = np.add.reduceat(is_filled, starts, 1, dtype=np.float32)
        weights = np.log(np.where(filled > 0, ratios / np.maximum(filled, 1), 1))
        # One row's slip is one slip, however many rows it is held against. Several on each side say more.
        witnesses = np.sqrt(filled * np.minimum(across, down) / np.maximum(across, down))
        weights *= np.where(weights < 0, np.maximum(witnesses, 1), 1)
        # A thing that has many rows is the likelier to have more.
        return weights.sum(0) + self.model.prior + np.log(counts) / 2


def cluster(
    pairs: Pairs, log_odds: np.ndarray, credible: np.ndarray, comparer: Comparer, model: Model
) -> tuple[np.ndarray, np.ndarray]:
    """Each record's first record, and the probability of the weakest link that tied it to that one.

    In each round every group joins its likeliest partner. Groups are then compared afresh, as wholes.
    """
    leaders, weakest = np.arange(model.records), np.ones(model.records)
    is_kept = (probability_of(log_odds) >= _WORTH_A_LOOK) & (credible > 0.5)
    links, log_odds, credible = pairs[is_kept], log_odds[is_kept], credible[is_kept]
    while (is_likely := (chances := probability_of(log_odds) * credible) > 0.5).any():
        chosen = np.flatnonzero(is_likely)[_safe_links(links[is_likely], log_odds[is_likely], model.records)]
        before, leaders = leaders, _merged(leaders, links[chosen])
        of_group = np.ones(len(leaders))
        np.minimum.at(of_group, leaders[links.first[chosen]], chances[chosen])
        weakest = np.where(leaders != before, np.minimum(weakest, of_group[leaders]), weakest)

        links = Pairs(leaders[links.first], leaders[links.second])
        kept = best_of_each(links.packed(), log_odds)
        kept = kept[links.first[kept] != links.second[kept]]
        links, log_odds, credible = links[kept], log_odds[kept], credible[kept]
        has_grown = np.bincount(leaders, leaders != before, len(leaders)) > 0
        stale = np.flatnonzero(has_grown[links.first] | has_grown[links.second])
        groups = _Groups(leaders, comparer, model)
        steps = [stale[start : start + _LINKS_PER_STEP] for start in range(0, len(stale), _LINKS_PER_STEP)]
        for step, rescored in zip(steps, in_order(groups.log_odds, [links[step] for step in steps]), strict=True):
            log_odds[step] = rescored
    return leaders, weakest
