"""`matrix`: its values, its top pairs and its files."""

from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pytest
from similarity_cases import RANDOM

import simaudit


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


def test_axis_columns_compares_columns():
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


def test_a_job_that_cannot_fit_says_so_first():
    with pytest.raises(simaudit.SimauditError, match=r"needs about .* GiB of memory.*--top"):
        simaudit.matrix(np.zeros((900_000, 1)))
    with pytest.raises(simaudit.SimauditError, match=r"the disk has .* free.*--top"):
        simaudit.matrix(np.zeros((4_000_000, 1)), output="huge.npy")
    assert not list(Path().iterdir())
