import naive
import numpy as np
import pandas as pd
import pytest
from conftest import IRIS
from scipy.stats import rankdata, zscore
from similarity_cases import RANDOM, value

import simaudit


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


def test_each_scale_equals_its_definition():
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
