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
