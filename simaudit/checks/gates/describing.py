"""How a distribution changed, in words."""

import numpy as np

from simaudit.cells.times import spelled_time
from simaudit.stats.ranks import quantiles
from simaudit.wording import amount, factor

_OTHER_UNIT = 8  # feet for inches is 12, and cents for euros 100


def describe_dates(before: np.ndarray, after: np.ndarray) -> str:
    old, new = ([spelled_time(end)[:10] for end in quantiles(side, [0.1, 0.9])] for side in (before, after))
    return f"middle 80% {old[0]}…{old[1]} → {new[0]}…{new[1]}."


def describe_shape(before: np.ndarray, after: np.ndarray) -> str:
    old, new = (quantiles(side, [0.1, 0.5, 0.9]).tolist() for side in (before, after))
    old_spread, new_spread = old[2] - old[0], new[2] - new[0]
    stretch = new_spread / old_spread if old_spread and new_spread else 1
    shift = abs(new[1] - old[1])
    median = f"median {amount(old[1])} → {amount(new[1])}"
    unit_hint = "" if 1 / _OTHER_UNIT < stretch < _OTHER_UNIT else " Check for a change of unit."
    if old[0] * old[2] > 0 and not 0.7 < (ratio := new[1] / old[1]) < 1.4 and ratio:
        return f"{median}, about {factor(ratio)}.{unit_hint}"
    # In a normal column the middle 80% spans 2.56 standard deviations, so this asks which moved more in those.
    if abs(new_spread - old_spread) > 2.5 * shift or not shift:
        if old[0] == new[0] and old[2] == new[2]:
            return f"mean {amount(before.mean())} → {amount(after.mean())}; the mix of values changed."
        spans = f"{amount(old[0])}…{amount(old[2])} → {amount(new[0])}…{amount(new[2])}"
        return f"middle 80% {spans}, spread about {factor(stretch)}.{unit_hint}"
    return f"{median} ({'+' if new[1] > old[1] else '-'}{amount(shift, 3)})."
