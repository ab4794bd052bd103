from itertools import combinations, permutations, product

import naive
import numpy as np
import pandas as pd
import pytest

import simaudit
from simaudit.similarity.engine import closest_pairs
from simaudit.similarity.measures.catalog import MEASURES

RANDOM = np.random.default_rng(3)
TABLES = {
    "scattered": RANDOM.lognormal(size=(150, 3)),
    # Steps of an eighth are exact, so pairs that tie in the formula tie in the product.
    "tied": np.vstack((RANDOM.integers(1, 10, (148, 2)), [[1, 1], [9, 9]])) * 1.0,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(closest_pairs, "block_side", lambda rows, keeps_values: 7)


def assert_same_pairs(result, wanted, split=0):
    assert [(int(pair.a) - 1, int(pair.b) - 1 + split) for pair in result.pairs] == [found[1:] for found in wanted]
    assert [pair.value for pair in result.pairs] == pytest.approx([found[0] for found in wanted], abs=1e-6)


@pytest.mark.parametrize("metric", [name for name in MEASURES if name not in ("smc", "jaccard")])
def test_skipping_far_blocks_loses_no_pair(metric):
    table, measure = TABLES["scattered"], MEASURES[metric]
    pairs = (combinations if measure.symmetric else permutations)(range(150), 2)
    wanted = naive.closest_pairs(naive.matrix(table, metric), 200, measure.direction == "similarity", pairs)
    assert_same_pairs(simaudit.matrix(table, metric=metric, top=200), wanted)


@pytest.mark.parametrize("count", [1, 30, 400, 20_000])
@pytest.mark.parametrize("metric", ["cot1", "cot2", "manhattan"])
def test_equal_pairs_come_in_row_order(metric, count, either_path):
    table, largest = TABLES["tied"], metric != "manhattan"
    values = naive.matrix(table, metric)
    wanted = naive.closest_pairs(values, count, largest, combinations(range(150), 2))
    assert_same_pairs(simaudit.matrix(table, metric=metric, top=count), wanted)
    wanted = naive.closest_pairs(values, count, largest, product(range(60), range(60, 150)))
    assert_same_pairs(simaudit.matrix(table[:60], table[60:], metric=metric, top=count), wanted, 60)


def test_text_is_never_more_than_one_apart():
    frame = pd.DataFrame(RANDOM.random((60, 4))).add_prefix("c").assign(word=[f"w{n % 20}x" for n in range(60)])
    values = simaudit.matrix(frame, text=True).values
    wanted = naive.closest_pairs(values, 300, True, combinations(range(60), 2))
    assert_same_pairs(simaudit.matrix(frame, text=True, top=300), wanted)


@pytest.mark.parametrize("table", [RANDOM.random((700, 2)), np.ones((700, 2))], ids=["scattered", "all alike"])
def test_most_tiles_are_skipped(table, monkeypatch):
    computed, tile_values = [], closest_pairs.tile_values
    monkeypatch.setattr(closest_pairs, "tile_values", lambda a, b: computed.append(1) or tile_values(a, b))
    assert len(simaudit.matrix(table, top=3).pairs) == 3
    assert len(computed) < 1_000  # of over 8,000


@pytest.mark.parametrize("metric", ["cot1", "cot2", "euclidean"])
def test_rows_with_more_columns_than_the_table_has_rows(metric):
    table = np.random.default_rng(5).integers(0, 9, (30, 80)) + np.random.default_rng(6).random((30, 1)).round(1)
    values, largest = naive.matrix(table, metric), metric != "euclidean"
    for split, pairs in ((0, combinations(range(30), 2)), (12, product(range(12), range(12, 30)))):
        result = simaudit.matrix(*np.split(table, [split] if split else []), metric=metric, top=9)
        wanted = naive.closest_pairs(values, 9, largest, pairs)
        assert [pair.value for pair in result.pairs] == pytest.approx([found[0] for found in wanted], abs=1e-6)
        assert all(abs(values[int(p.a) - 1, int(p.b) - 1 + split] - p.value) < 1e-6 for p in result.pairs)
