import numpy as np
import pytest
from scipy import stats

from simaudit.stats.ranks import average_ranks


@pytest.mark.parametrize("decimals", [0, 2, 3, 12])
@pytest.mark.parametrize("rows", [0, 1, 2, 500])
def test_ties_share_their_mean_rank_however_many_there_are(rows, decimals):
    random = np.random.default_rng(rows)
    values = np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(decimals))
    np.testing.assert_array_equal(average_ranks(values), stats.rankdata(values, nan_policy="omit") - 1)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("decimals", [0, 3, 12])
def test_many_columns_rank_as_each_does_alone(decimals, gaps):
    random = np.random.default_rng(decimals)
    values = np.where(random.random((9, 60)) < gaps, np.nan, random.normal(size=(9, 60)).round(decimals))
    values[3:5] = 1  # one column ends on the value that the next starts with
    wanted = [stats.rankdata(column, nan_policy="omit") - 1 for column in values]
    np.testing.assert_array_equal(average_ranks(values), wanted)
