import naive
import numpy as np
import pytest
from conftest import written

import simaudit
from simaudit.similarity.engine import repeated_rows
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import MEASURES

RANDOM = np.random.default_rng(4)
# About 300 different rows, a few of them very common.
TABLE = RANDOM.lognormal(size=(400, 4)).round(1).clip(0.1)[(400 * RANDOM.random(900) ** 3).astype(int)]


@pytest.fixture(autouse=True)
def any_table_is_searched(monkeypatch):
    monkeypatch.setattr(repeated_rows, "FEWEST_ROWS", 0)


@pytest.mark.parametrize("metric", ["cot1", "cot2", "tanimoto", "euclidean", "mahalanobis"])
def test_a_row_counts_once_for_each_copy(metric, either_path):
    found = simaudit.dataset_similarity(TABLE, metric=metric, method="traverse").results[0]
    assert found.scores == pytest.approx(naive.scores(TABLE, metric), abs=1e-6)


@pytest.mark.parametrize("metric", ["cos", "cot2", "kl"])
def test_bp_learns_from_exact_scores_and_means(metric, either_path, monkeypatch):
    seen = {}

    def train(inputs, labels, *options):
        seen.update(inputs=inputs[:, 0], labels=labels)
        return lambda everyone: everyone[:, 0]

    monkeypatch.setattr("simaudit.similarity.estimators.bp.train", train)
    simaudit.dataset_similarity(TABLE, metric=metric, method="bp", train_share=1)
    wanted = naive.scores(TABLE, metric)
    assert seen["labels"] == pytest.approx(wanted, abs=1e-6)
    assert seen["inputs"] == pytest.approx(wanted, abs=1e-6)


def test_only_one_copy_is_compared():
    rows, places = repeated_rows.distinct_rows(Space(MEASURES["euclidean"], TABLE.T), 0)
    assert len(rows) == len(np.unique(TABLE, axis=0))
    assert (rows.cells.T[places] == TABLE).all()


def test_rows_whose_hashes_collide_stay_apart(monkeypatch):
    monkeypatch.setattr(repeated_rows, "mixed", lambda words: words % 3)
    found = simaudit.dataset_similarity(TABLE, metric="cot1").results[0]
    assert found.scores == pytest.approx(naive.scores(TABLE, "cot1"), abs=1e-6)


def test_a_table_of_one_repeated_row():
    found = simaudit.dataset_similarity(written("x,y\n" + "1.5,2.5\n" * 9), metric=["cot1", "cot2"])
    assert [result.value for result in found.results] == [1, 1]
