"""Small summaries of a column's values, for reports to draw."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from simaudit.profiles.privacy import FEWEST_SHARING
from simaudit.results import Distribution
from simaudit.stats.ranks import quantiles, sorted_present
from simaudit.table import Kind
from simaudit.wording import amount

_BINS = 12
_CATEGORIES = 7


def _distribution(name: str, kind: str, labels: Sequence[str], counts: Sequence[np.ndarray]) -> Distribution:
    shares = [tuple((side / max(1, side.sum())).tolist()) for side in counts]
    return Distribution(name, kind, tuple(labels), shares[-1], shares[0] if len(shares) > 1 else None)


def of_numbers(name: str, *samples: np.ndarray) -> Distribution | None:
    """Labels are each bin's lower edge and then the last one's upper. The outer bins take in the tails."""
    sides = [sorted_present(sample[:: max(1, len(sample) // 20_000)]) for sample in samples]
    ends = np.array([quantiles(side, [0, 0.005, 0.995, 1]) for side in sides if len(side)])
    if not len(ends):
        return None
    low, high = ends[:, 1].min(), ends[:, 2].max()
    if low == high:
        low, high = ends.min(), ends.max()
    steps = np.linspace(0, 1, _BINS + 1)
    edges = np.maximum.accumulate(low * (1 - steps) + high * steps)
    cuts = edges[1:-1]
    if ends.max() / 2 - ends.min() / 2 < _BINS / 2 and not any((side % 1).any() for side in sides):
        cuts = np.arange(ends.min(), ends.max()) + 1  # a bin for each whole number
        edges = np.concatenate(([ends.min()], cuts, [ends.max()]))
    counts = [np.diff(np.searchsorted(side, cuts), prepend=0, append=len(side)) for side in sides]
    return _distribution(name, Kind.NUMBER, [amount(edge) for edge in edges], counts)


def of_categories(name: str, *sides: Mapping[str, int]) -> Distribution | None:
    """A value that few rows hold may be someone's own, so it is not named."""
    weights = Counter[str]()
    for side in sides:
        total = sum(side.values())
        for label, count in Counter(side).most_common(2 * _CATEGORIES):
            if any(other.get(label, 0) >= FEWEST_SHARING for other in sides):
                weights[label] += 10**6 * count // max(1, total)
    if not weights:
        return None
    labels = [label for label, _ in weights.most_common(_CATEGORIES)]
    counts = [[side.get(label, 0) for label in labels] for side in sides]
    rest = [sum(side.values()) - sum(shown) for side, shown in zip(sides, counts, strict=True)]
    if any(rest):
        labels, counts = [*labels, "(other)"], [[*shown, more] for shown, more in zip(counts, rest, strict=True)]
    return _distribution(name, Kind.TEXT, labels, [np.array(side) for side in counts])
