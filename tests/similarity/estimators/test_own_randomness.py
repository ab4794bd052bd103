"""Users make data with default_rng(0). An estimator that drew from that stream would pick rows by their values."""

import numpy as np
import pytest

import simaudit


def test_sampled_pairs_are_not_chosen_by_their_values():
    rows = 20_000
    # Only rows that default_rng(0) draws first differ from the rest.
    table = np.zeros((rows, 1))
    table[np.random.default_rng(0).integers(rows, size=rows)] = 1
    table[np.random.default_rng(1).random(rows) < 0.5] *= 0
    exact, sampled = (
        simaudit.dataset_similarity(table, metric="manhattan", method=method, tolerance=0.5).results[0]
        for method in ("traverse", "sample")
    )
    assert sampled.interval[0] <= exact.value <= sampled.interval[1]


def test_training_rows_are_not_chosen_by_their_values():
    table = np.random.default_rng(1).random((2_000, 2))
    table[np.random.default_rng(0).choice(2_000, 200, replace=False)] += 5
    exact, learned = (
        simaudit.dataset_similarity(table, metric="manhattan", method=method).results[0].value
        for method in ("traverse", "bp")
    )
    assert learned == pytest.approx(exact, rel=0.05)
