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
    # Whatever passes a test is near the finest step too, which few of a column of measurements are.
    finest = values * _PER_UNIT[-1]
    largest = max(-finest[0], finest[-1]) if len(values) else 0
    near = values[~(np.abs(finest - np.rint(finest)) > 2 * _FLOAT32_ERROR * largest)]
    at_most = np.count_nonzero(_are_multiples(near, _PER_UNIT), axis=1).tolist() if len(near) else [0] * len(_PER_UNIT)
    steps = pairwise(accumulate([0, *at_most, len(values)], max))
    return Counter({form: high - low for form, (low, high) in zip(DECIMAL_FORMS, steps, strict=True) if high > low})
