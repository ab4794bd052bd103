"""How many decimals numbers have. It is taken from their values, so a typed file shows it as a text file does."""

from collections import Counter
from itertools import accumulate, pairwise

import numpy as np

DECIMAL_FORMS = ("whole", "with one decimal", "with two decimals", "with three decimals or more")
_LOOKED_AT = 5_000  # values, which give a share to within about 0.01
_FLOAT32_ERROR = 1.2e-7  # a column may have passed through float32 on its way
_PER_UNIT = np.array([[1.0], [10.0], [100.0]])


def _are_multiples(values: np.ndarray, per_unit: np.ndarray) -> np.ndarray:
    scaled = values * per_unit
    return np.abs(scaled - np.rint(scaled)) <= np.minimum(_FLOAT32_ERROR * np.abs(scaled), 0.01)


def _evenly(ordered: np.ndarray) -> np.ndarray:
    """Zero has any number of decimals."""
    values = ordered[:: max(1, len(ordered) // _LOOKED_AT)]
    return values[values != 0]


def count_decimals(ordered: np.ndarray) -> Counter[str]:
    values = _evenly(ordered)
    at_most = [int(np.count_nonzero(found)) for found in _are_multiples(values, _PER_UNIT)]
    steps = pairwise(accumulate([0, *at_most, len(values)], max))
    return Counter({form: high - low for form, (low, high) in zip(DECIMAL_FORMS, steps, strict=True) if high > low})
