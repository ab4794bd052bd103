"""The p-values of findings are SciPy's, adjusted; and alpha is the rate of false alarms that it claims to be."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import simaudit
from simaudit.checks.registry import CHECKS, FLOORS
from simaudit.judging.bands import _sigmas

SHARES = {check.name: check.alpha_share for check in CHECKS}


def test_the_shares_of_alpha_add_up_to_one():
    assert sum(share for share in SHARES.values() if share < 1) == pytest.approx(1)


def test_a_share_has_fishers_p_value():
    before, after = (pd.DataFrame({"x": np.where(np.arange(1000) < gaps, np.nan, 1.5)}) for gaps in (30, 100))
    finding = simaudit.detect_drift(before, after).findings[0]
    one_sided = stats.fisher_exact([[100, 900], [30, 970]], alternative="greater").pvalue
    assert finding.p_value == pytest.approx(2 * one_sided / SHARES["nulls"], rel=1e-6, abs=0)


def test_a_mix_has_the_chi_square_p_value():
    counts = np.array([[250] * 8, [310, 190] * 4])
    before, after = (pd.DataFrame({"x": np.repeat(list("abcdefgh"), side)}) for side in counts)
    finding = next(found for found in simaudit.detect_drift(before, after).findings if found.check == "distribution")
    assert finding.p_value == pytest.approx(
        3 * stats.chi2_contingency(counts).pvalue / SHARES["distribution"], rel=1e-6, abs=0
    )


@pytest.mark.parametrize(("alpha", "least", "most"), [(0.4, 12, 80), (0.05, 0, 10)])
def test_with_no_floors_the_false_alarm_rate_is_near_alpha_and_under_it(alpha, least, most):
    random = np.random.default_rng(3)

    def draw():
        numbers = pd.DataFrame(random.normal(size=(120, 2)))
        return numbers.mask(random.random((120, 2)) < 0.2).assign(kind=random.choice(list("abc"), 120))

    floors = dict.fromkeys(FLOORS, 0)
    assert (
        least
        <= sum(not simaudit.detect_drift(draw(), draw(), alpha=alpha, floor=floors).passed for _ in range(200))
        <= most
    )


@pytest.mark.parametrize(("level", "batches"), [(1e-3, 12), (1e-5, 30), (1e-6, 125)])
def test_a_bands_width_is_students_quantile(level, batches):
    assert _sigmas(level, batches) == pytest.approx(stats.t.isf(level / 2, batches - 2), rel=0.02)
