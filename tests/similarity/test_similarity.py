import dataclasses

import naive
import numpy as np
import pandas as pd
import pytest
from conftest import IRIS
from scipy.stats import rankdata, zscore

import simaudit
from simaudit.similarity.estimators.network import Training, train
from simaudit.similarity.measures.catalog import MEASURES

RANDOM = np.random.default_rng(0).lognormal(sigma=0.5, size=(700, 7)).round(2)


def value(data, metric="cot2", **options):
    return simaudit.dataset_similarity(data, metric=metric, **options).results[0].value


@pytest.mark.parametrize("method", ["traverse", "bp", "sample"])
def test_any_thread_count_gives_the_same_bits(method, either_path):
    runs = [
        simaudit.dataset_similarity(RANDOM, metric=["cos", "cot1", "cot2", "tanimoto"], method=method, threads=n)
        for n in (1, 2, 5)
    ]
    assert len({tuple(found.value for found in run.results) for run in runs}) == 1


@pytest.mark.parametrize("side", [3, 97, 256, 600])
def test_any_tile_size_gives_the_same_scores(side, either_path, monkeypatch):
    monkeypatch.setattr("simaudit.similarity.engine.reductions.block_side", lambda rows, keeps_values: side)
    table = RANDOM[: min(700, 20 * side)]
    found = simaudit.dataset_similarity(table, metric="cot2").results[0].scores
    assert found == pytest.approx(naive.scores(table, "cot2"), abs=1e-6)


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


def test_scores_keep_row_numbers_and_labels():
    frame = pd.DataFrame({"id": list("abcd"), "x": [1, None, 2, 4]})
    result = simaudit.dataset_similarity(frame, metric="cot1", scores="scores.csv")
    scores = pd.read_csv("scores.csv")
    assert (scores.row.tolist(), scores.label.tolist()) == ([1, 3, 4], ["a", "c", "d"])
    assert scores.cot1.tolist() == pytest.approx(naive.scores([[1], [2], [4]], "cot1"))
    assert "Left out 1 row" in result.notes[0]


def test_missing_policies():
    frame = pd.DataFrame({"x": [1, np.inf, 2, 9], "y": [3, 1, 4, 1.5]})
    assert value(frame) == pytest.approx(naive.scores(frame.replace(np.inf, 2), "cot2").mean())
    assert value(frame, missing="drop") == pytest.approx(naive.scores(frame.drop(1), "cot2").mean())
    with pytest.raises(simaudit.SimauditError, match="column x has no value in row 2"):
        value(frame, missing="error")


def test_scales():
    assert value(RANDOM, "cot1", scale="rank") == pytest.approx(naive.scores(rankdata(RANDOM, axis=0), "cot1").mean())
    assert value(RANDOM, "cos", scale="zscore") == pytest.approx(
        naive.scores(zscore(RANDOM), "cos", scale=False).mean()
    )
    assert value(np.array([[-1.7e308], [0], [1.7e308]])) == pytest.approx(naive.scores([[0], [1], [2]], "cot2").mean())


def test_reports_name_the_columns_that_distort():
    frame = pd.read_csv(IRIS)
    assert not simaudit.dataset_similarity(frame).notes
    frame.loc[9, "sepal_width"] = -999
    assert "column sepal_width (-999 in row 10)" in simaudit.dataset_similarity(frame).notes[0]
    flags = pd.DataFrame(RANDOM[:, :3] > 1, columns=list("abc"))
    assert "flag or text column: a, b, c" in simaudit.dataset_similarity(flags).notes[0]


def test_results_are_frozen_and_inputs_untouched(capsys):
    frame = pd.DataFrame({"x": [1.0, np.nan, np.inf, 4, 2, 8], "y": [3.0, 1, 4, 1, 5, 9]})
    before = frame.copy()
    for function in (simaudit.dataset_similarity, simaudit.audit, simaudit.matrix, simaudit.find_outliers):
        with pytest.raises(dataclasses.FrozenInstanceError):
            function(frame).notes = ()
    pd.testing.assert_frame_equal(frame, before)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("metric", ["cot2", "kl", "cos"])
def test_top_pairs_equal_the_sorted_matrix(metric, either_path):
    wanted = naive.matrix(RANDOM, metric)
    wanted = (
        np.sort(wanted[~np.eye(700, dtype=bool)]) if metric == "kl" else np.sort(wanted[np.triu_indices(700, 1)])[::-1]
    )
    pairs = simaudit.matrix(RANDOM, metric=metric, top=25).pairs
    assert [pair.value for pair in pairs] == pytest.approx(wanted[:25], abs=1e-6)


def test_top_breaks_ties_in_row_order():
    pairs = simaudit.matrix(np.ones((450, 2)), top=3).pairs
    assert [(pair.a, pair.b) for pair in pairs] == [("1", "2"), ("1", "3"), ("1", "4")]


def test_two_tables_match_by_name_and_share_one_scale(either_path):
    frame = pd.DataFrame(RANDOM[:, :3], columns=["a", "b", "c"])
    second = frame[300:][["c", "a", "b"]].rename(columns={"a": " A "})
    assert simaudit.matrix(frame[:300], second).values == pytest.approx(
        naive.matrix(frame, "cot2")[:300, 300:], abs=1e-6
    )


def test_axis_columns():
    result = simaudit.matrix(RANDOM, axis="columns", metric="pearson")
    assert result.values == pytest.approx(np.corrcoef(RANDOM.T))


@pytest.mark.parametrize("suffix", [".npy", ".csv", ".parquet"])
def test_matrix_streams_to_a_file(suffix):
    name = "matrix" + suffix
    simaudit.matrix(RANDOM, metric="kl", output=name)
    read = {".npy": np.load, ".csv": pd.read_csv, ".parquet": pd.read_parquet}[suffix](name)
    values = read if suffix == ".npy" else read.set_index("label").to_numpy()
    assert values == pytest.approx(naive.matrix(RANDOM, "kl"), rel=1e-6, abs=1e-9)


def test_matrix_draws_a_png_or_says_how_to_get_it(monkeypatch):
    from matplotlib.image import imread

    simaudit.matrix(pd.DataFrame(RANDOM[:, :2], columns=["$\\x{", "b"]), axis="columns", output="map.png")
    assert imread("map.png").std() > 0.1
    monkeypatch.setattr("simaudit.writers.matrix.find_spec", lambda name: None)
    with pytest.raises(simaudit.SimauditError, match=r"pip install .*\[plot\]"):
        simaudit.matrix(RANDOM, output="map.png")
