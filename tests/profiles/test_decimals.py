from collections import Counter
from decimal import Decimal

import numpy as np
import pytest

from simaudit.profiles.decimals import DECIMAL_FORMS, count_decimals


def naive_decimals(values):
    places = (max(0, -Decimal(repr(value)).normalize().as_tuple().exponent) for value in values.tolist() if value)
    return Counter(DECIMAL_FORMS[min(count, 3)] for count in places)


@pytest.mark.parametrize("stored_as", [np.float64, np.float32])
@pytest.mark.parametrize("size", [-900, 0.5, 30])
def test_decimals_are_counted_as_they_were_written(size, stored_as):
    random = np.random.default_rng(0)
    values = np.sort(np.concatenate([(size * random.random(200)).round(places) for places in range(4)]))
    assert count_decimals(values.astype(stored_as).astype(float)) == naive_decimals(values)


@pytest.mark.parametrize("values", [[], [0.0], [0.12345], [1e308]])
def test_decimals_of_no_values_and_of_extreme_ones(values):
    with np.errstate(over="ignore", invalid="ignore"):
        assert count_decimals(np.array(values)) == naive_decimals(np.array(values))
