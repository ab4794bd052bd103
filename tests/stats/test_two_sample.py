import naive
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simaudit.stats import two_sample as statistics
from simaudit.stats.correlation import correlations, standard_ranks


@pytest.mark.parametrize("seed", range(25))
def test_the_tests_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(200, 3000, 2)
    hits = random.binomial(sizes, [0.05, 0.08])
    wanted = (
        stats.hypergeom.sf(hits[1] - 1, sizes.sum(), hits.sum(), sizes[1])
        if hits[1] / sizes[1] > hits[0] / sizes[0]
        else 1
    )
    assert statistics.fisher_rise(int(hits[0]), int(sizes[0]), int(hits[1]), int(sizes[1])) == pytest.approx(
        wanted, rel=1e-6
    )

    before, after = (
        np.sort(random.normal(shift, 1, size).round(1)) for shift, size in zip((0, 0.15), sizes, strict=True)
    )
    counts, by_scipy = statistics.pooled_counts(before, after), stats.ks_2samp(before, after)
    assert statistics.ks_distance(*counts) == pytest.approx(by_scipy.statistic)
    assert by_scipy.pvalue * 0.9 <= statistics.ks_test(by_scipy.statistic, *sizes) <= by_scipy.pvalue * 2.5
    assert statistics.rank_test(*counts) == pytest.approx(stats.mannwhitneyu(before, after).pvalue)

    mixes = random.multinomial(2000, [0.4, 0.3, 0.2, 0.1]), random.multinomial(900, [0.36, 0.3, 0.2, 0.14])
    wanted = stats.chi2_contingency(mixes).pvalue
    assert statistics.chi_square(*mixes) == pytest.approx(wanted, rel=1e-9, abs=0)


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 101, 2000])
@pytest.mark.parametrize("chance", [0.9, 0.05, 5e-11, 1e-80])
def test_the_far_tail_of_chi_square_is_exact(freedom, chance):
    assert statistics.chi_square_tail(stats.chi2.isf(chance, freedom), freedom) == pytest.approx(
        chance, rel=1e-7, abs=0
    )


@pytest.mark.parametrize("hits", [(0, 9), (30, 45), (300, 90), (5, 700)])
def test_fishers_test_doubles_the_smaller_tail(hits):
    table = [[hits[0], 1000 - hits[0]], [hits[1], 800 - hits[1]]]
    smaller = min(stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    assert statistics.fisher(hits[0], 1000, hits[1], 800) == pytest.approx(2 * smaller, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(10))
def test_chernoff_bounds_the_true_chance(seed):
    weights = np.random.default_rng(seed).lognormal(size=10)
    true = naive.chance_of_sum(weights, 0.2, 0.8 * weights.sum())
    assert true <= statistics.chernoff(weights, np.log(0.2), 0.8 * weights.sum()) <= 40 * true


def test_rank_correlations_agree_with_pandas():
    random = np.random.default_rng(0)
    frame = pd.DataFrame((random.normal(size=(500, 1)) + random.normal(size=(500, 4))).round(1))
    for gaps, tolerance in ((0, 1e-12), (0.2, 0.005)):
        holed = frame.mask(random.random(frame.shape) < gaps)
        found, _ = correlations(standard_ranks(list(holed.to_numpy().T)))
        assert found == pytest.approx(holed.corr("spearman").to_numpy(), abs=tolerance)


def test_rank_correlations_of_many_columns_are_right_to_five_digits():
    random = np.random.default_rng(1)
    values = random.normal(size=(3000, 1)) + random.normal(size=(3000, 520))
    values[:, 1], values[:, 2] = -values[:, 0], 7
    found, _ = correlations(standard_ranks(list(values.T)))
    varied = np.arange(520) != 2
    assert np.abs(found[np.ix_(varied, varied)] - np.corrcoef(stats.rankdata(values[:, varied], axis=0).T)).max() < 1e-5
    assert np.isnan(found[2]).all() and found[0, 1] >= -1


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_on_the_ks_distance_holds_and_is_close(seed):
    random = np.random.default_rng(seed)
    decimals = (0, 1, 12)[seed % 3]
    before, after = (
        np.sort(random.normal(random.uniform(0, 0.3), random.uniform(1, 1.3), random.integers(1, 3000)).round(decimals))
        for _ in range(2)
    )
    distance, bound = stats.ks_2samp(before, after, method="asymp").statistic, statistics.ks_bound(before, after)
    assert bound >= distance - 1e-12
    assert bound < distance + 0.02 or decimals < 12 or len(before) < 100
