from decimal import Decimal

import naive
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import SAMPLES

import simaudit
from simaudit.similarity.engine.near_pairs import near_pairs


def crowded(seed, rows=130):
    """Rows in tight clumps that chain into each other, with gaps and text in mixed case."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(rows // 4, 3))[random.integers(rows // 4, size=rows)]
    frame = pd.DataFrame(centres + random.choice([0, 0, 0.004, 0.008, 0.012], (rows, 3)), columns=list("xyz"))
    frame["x"] = frame.x.mask(random.random(rows) < 0.1)
    return frame.assign(flag=random.random(rows) // 0.9, word=random.choice(["red", "Red ", "RED", "blue", None], rows))


@pytest.mark.parametrize("threshold", [1, 0.99, 0.7])
@pytest.mark.parametrize("seed", range(6))
def test_groups_equal_a_brute_force(seed, threshold):
    frame = crowded(seed)
    result = simaudit.find_duplicates(frame, threshold=threshold)
    assert [group.rows for group in result.groups] == naive.duplicate_groups(frame, threshold)
    assert result.exact_repeats == frame.duplicated().sum()
    assert all(group.similarity >= threshold - 1e-9 for group in result.groups)


@pytest.mark.parametrize("seed", range(6))
def test_leaks_equal_a_brute_force(seed):
    frame = crowded(seed)
    groups = simaudit.find_duplicates(frame[:80], frame[80:]).groups
    assert {row: group.source_row for group in groups for row in group.rows} == naive.leaks(frame, 80, 0.99)


@pytest.mark.parametrize("seed", range(6))
def test_the_pair_search_misses_nothing(seed):
    random = np.random.default_rng(seed)
    table = random.normal(size=(2500, 3)).round(seed % 3 + 1)
    table[0] = 1e300
    found = near_pairs(list(table.T), [0.05] * 3, np.arange(2500), np.zeros(2500, np.uint64))
    assert [tuple(pair) for pair in found] == naive.near_pairs(table, 0.05)


def test_ids_and_times_are_set_aside_only_where_chance_matches_are_rare():
    random = np.random.default_rng(1)
    celsius = random.normal(15, 5, 3000).round(1)
    log = pd.DataFrame(
        {
            "at": pd.date_range("2025-01-01", periods=3000, freq="h"),
            "c": celsius,
            "f": celsius * 1.8 + 32,
            "k": celsius + 273,
        }
    )
    assert simaudit.find_duplicates(log).groups == ()
    orders = pd.DataFrame(random.normal(size=(3000, 5))).assign(order_id=np.arange(3000))
    orders.iloc[2000, :5] = orders.iloc[7, :5]
    (group,) = simaudit.find_duplicates(orders).groups
    assert (group.rows, group.exact, group.differences) == ((8, 2001), False, {"order_id": (7, 2000)})
    assert simaudit.find_duplicates(orders, exclude="order_id").groups[0].exact


def test_a_table_too_dense_says_so(monkeypatch):
    monkeypatch.setattr("simaudit.similarity.engine.near_pairs.MOST_PAIRS", 100)
    result = simaudit.find_duplicates(np.append(np.random.default_rng(2).random(2000), [5, 5]).reshape(-1, 1))
    assert "too dense" in result.warnings[0]
    assert [group.rows for group in result.groups] == [(2001, 2002)]


def test_rows_leak_between_formats():
    frame = pd.read_parquet(SAMPLES / "orders_reference.parquet")
    frame.assign(price=[Decimal(f"{price:.2f}") for price in frame.price]).to_parquet("typed.parquet")
    for columns in ([], ["placed_at", "price"]):
        assert (
            simaudit.find_duplicates(SAMPLES / "orders_reference.csv", "typed.parquet", columns=columns).exact_repeats
            == 1000
        )


def test_nested_cells_are_compared_even_with_times_past_year_9999():
    cells = pa.array([{"at": 10**18}, {"at": 10**18 + 1}, {"at": 10**18}], pa.struct({"at": pa.timestamp("us")}))
    pq.write_table(pa.table({"nested": cells, "x": [1, 1, 1]}), "nested.parquet")
    assert [group.rows for group in simaudit.find_duplicates("nested.parquet").groups] == [(1, 3)]


def test_the_groups_file_lists_the_rows_of_each_group():
    simaudit.find_duplicates(SAMPLES / "orders_messy.csv", output="groups.csv")
    groups = pd.read_csv("groups.csv")
    assert groups.groupby("group").row.agg(list).tolist() == [[21, 1001], [22, 1002], [501, 1003]]


@pytest.mark.parametrize("names", [["account", "zip", "phone"], ["a", "b", "c"]])
def test_rows_whose_codes_differ_are_not_near(names):
    random = np.random.default_rng(3)
    codes = [
        random.integers(10**7, 10**8, 500),
        random.integers(10_000, 99_999, 500),
        random.integers(2 * 10**9, 9 * 10**9, 500),
    ]
    frame = pd.DataFrame(dict(zip(names, codes, strict=True))).assign(x=random.random(500), y=random.random(500))
    frame.loc[400] = frame.loc[7] + [1, 1, 1, 0, 0]
    assert simaudit.find_duplicates(frame).groups == ()


def test_a_record_entered_twice_keeps_its_customer():
    random = np.random.default_rng(4)
    frame = pd.DataFrame(random.random((500, 4))).assign(
        order_id=np.arange(500), customer_id=random.integers(0, 9999, 500)
    )
    frame.iloc[[400, 401], :4] = frame.iloc[[7, 8], :4].to_numpy()
    frame.loc[400, "customer_id"] = frame.customer_id[7]
    assert [group.rows for group in simaudit.find_duplicates(frame).groups] == [(8, 401)]
