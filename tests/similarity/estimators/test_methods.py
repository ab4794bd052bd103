"""How close bp and sample come to the exact value, and when each is chosen."""

import naive
import numpy as np
import pandas as pd
import pytest
from conftest import IRIS
from similarity_cases import RANDOM, value

import simaudit
from simaudit.similarity.estimators.network import Training, train
from simaudit.similarity.measures.catalog import MEASURES


@pytest.mark.parametrize("metric", MEASURES)
def test_every_method_works_for_every_measure(metric):
    table = (RANDOM > 1) * 1.0 if metric in ("smc", "jaccard") else RANDOM
    results = simaudit.compare_methods(table, metric=metric, tolerance=0.005).results
    wanted = naive.scores(table, metric).mean()
    assert [found.method for found in results] == ["traverse", "bp", "sample"]
    assert [found.value for found in results] == pytest.approx([wanted] * 3, rel=0.03, abs=0.01)


def test_bp_is_within_one_percent_on_iris():
    errors = np.array([value(IRIS, "cot1", method="bp", seed=seed) / 0.4844171 - 1 for seed in range(60)])
    assert np.mean(np.abs(errors) <= 0.01) >= 0.95
    assert len(set(errors)) == 60


def test_bp_on_values_stays_under_the_papers_error():
    errors = [abs(value(IRIS, "cot1", method="bp", bp_input="values", seed=seed) / 0.4844171 - 1) for seed in range(15)]
    assert np.median(errors) < 0.04


def test_the_network_learns_a_curve():
    x = np.linspace(-2, 2, 200)[:, None]

    def error(epochs):
        return np.mean(
            (
                train(x, np.sin(1.2 * x[:, 0]), Training(learning_rate=0.1, epochs=epochs), np.random.default_rng(0))(x)
                - np.sin(1.2 * x[:, 0])
            )
            ** 2
        )

    assert error(500) < 0.01 < 0.1 < error(1)


def test_sample_intervals_cover_the_exact_value():
    frame = pd.read_csv(IRIS)
    intervals = [
        simaudit.dataset_similarity(frame, metric="cot2", method="sample", seed=s).results[0].interval
        for s in range(200)
    ]
    assert np.mean([low <= 0.6279105 <= high for low, high in intervals]) >= 0.93
    assert max(high - low for low, high in intervals) <= 0.002


def test_sample_of_a_tall_table_encodes_only_the_rows_it_draws():
    tall = np.tile(RANDOM, (200, 1))
    wanted = naive.matrix(RANDOM, "cot2").mean()
    assert value(tall, method="sample") == pytest.approx(wanted, abs=0.002)


def test_auto_and_compare_past_the_affordable_work(monkeypatch):
    monkeypatch.setattr("simaudit.similarity.estimators.traverse.pair_work", lambda space: np.inf)
    assert [found.method for found in simaudit.dataset_similarity(RANDOM).results] == ["traverse", "sample", "sample"]
    assert simaudit.dataset_similarity(RANDOM, metric="cot1", scores=True).results[0].method == "bp"
    compared = simaudit.compare_methods(RANDOM, metric="cot1", tolerance=0.01)
    assert [found.method for found in compared.results] == ["bp", "sample"]
    assert "would take too long" in compared.notes[-1]
