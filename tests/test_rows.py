from decimal import Decimal
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import IRIS, SAMPLES, written

import simaudit
from simaudit.engine.near_pairs import near_pairs
from simaudit.engine.neighbours import Pool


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
    monkeypatch.setattr("simaudit.engine.near_pairs.MOST_PAIRS", 100)
    result = simaudit.find_duplicates(np.append(np.random.default_rng(2).random(2000), [5, 5]).reshape(-1, 1))
    assert "too dense" in result.warnings[0]
    assert [group.rows for group in result.groups] == [(2001, 2002)]


def test_dedupe_drops_exact_repeats_and_changes_nothing_else():
    lines = [
        "Report\r\n",
        "\r\n",
        "id;x;note\r\n",
        '007;1,50;"=é\nb"\r\n',
        "8;oops;a\r\n",
        "8;other;a\r\n",
        "8;2,0; a\r\n",
        "8;2,0;a\r\n",
    ]
    more = [f"{row};{row},25;n\r\n" for row in range(10, 40)] + ['7;1,50;"=é\nb"\r\n', "Source: us\r\n"]
    written("".join([*lines, lines[3], *more]).encode("cp1252"))
    simaudit.find_duplicates("table.csv", dedupe="clean.csv")
    assert Path("clean.csv").read_bytes() == "".join(lines + more).encode("cp1252")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_dedupe_keeps_rows_that_are_equal_only_as_numbers(suffix):
    frame = pd.DataFrame({"name": "x", "version": ["1.1", "1.10", "1.10", "007", "7"]})
    getattr(frame, "to_" + suffix[1:])("table" + suffix, index=False)
    result = simaudit.find_duplicates("table" + suffix, dedupe="clean.parquet")
    assert pd.read_parquet("clean.parquet").version.tolist() == ["1.1", "1.10", "007", "7"]
    assert "Kept 2 repeats" in result.notes[-1]


def test_rows_leak_between_formats():
    frame = pd.read_parquet(SAMPLES / "orders_reference.parquet")
    frame.assign(price=[Decimal(f"{price:.2f}") for price in frame.price]).to_parquet("typed.parquet")
    for columns in ([], ["placed_at", "price"]):
        assert (
            simaudit.find_duplicates(SAMPLES / "orders_reference.csv", "typed.parquet", columns=columns).exact_repeats
            == 1000
        )


def test_dedupe_keeps_parquet_types_and_values_that_only_look_alike():
    frame = pd.DataFrame(
        {
            "n": [2**60, 2**60 + 1, 2**60, 5, 5],
            "x": np.float32([0.1, 0.1, 0.1, np.inf, np.nan]),
            "tags": [[1], [1], [1], [2], [2]],
        }
    )
    frame.to_parquet("table.parquet")
    simaudit.find_duplicates("table.parquet", dedupe="clean.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("clean.parquet"), frame.drop(2).reset_index(drop=True))


@pytest.mark.parametrize("option", ["dedupe", "output"])
def test_the_input_is_never_overwritten(option):
    path = written("a,b\n1,2\n1,2\n")
    Path("link.csv").symlink_to(path)
    with pytest.raises(simaudit.SimauditError, match="overwrite"):
        simaudit.find_duplicates(path, **{option: "link.csv"})
    assert path.read_text() == "a,b\n1,2\n1,2\n"


def test_nested_cells_are_compared_even_with_times_past_year_9999():
    cells = pa.array([{"at": 10**18}, {"at": 10**18 + 1}, {"at": 10**18}], pa.struct({"at": pa.timestamp("us")}))
    pq.write_table(pa.table({"nested": cells, "x": [1, 1, 1]}), "nested.parquet")
    assert [group.rows for group in simaudit.find_duplicates("nested.parquet").groups] == [(1, 3)]


def test_groups_file():
    simaudit.find_duplicates(SAMPLES / "orders_messy.csv", output="groups.csv")
    groups = pd.read_csv("groups.csv")
    assert groups.groupby("group").row.agg(list).tolist() == [[21, 1001], [22, 1002], [501, 1003]]


@pytest.mark.parametrize("rows", [6, 23, 400])
def test_nearest_neighbours_equal_a_brute_force(rows):
    points, count = np.random.default_rng(rows).normal(size=(rows, 4)), min(10, rows // 2)
    assert Pool(points, count).nearest(points, np.arange(rows))[0] == pytest.approx(
        naive.neighbour_distances(points, count)
    )


def related(rows=2000, width=10, seed=3):
    table = np.random.default_rng(seed).normal(size=(rows, width))
    table[:, 1] = 0.97 * table[:, 0] + 0.24 * table[:, 1]
    return pd.DataFrame(table).add_prefix("c")


@pytest.mark.parametrize(
    "table",
    [
        related(),
        np.exp(related()),
        related().mask(np.random.default_rng(4).random((2000, 10)) < 0.2),
        related() > 2,
        IRIS,
    ],
    ids=["normal", "skewed", "gaps", "rare flags", "iris"],
)
def test_clean_data_has_next_to_no_outliers(table):
    assert simaudit.find_outliers(table).flagged <= 1


def test_outliers_are_named_worst_first():
    frame = related()
    frame.loc[5, "c7"] = 1e12
    frame.loc[70, ["c0", "c1"]] = 1.5, -1.5
    first, second = simaudit.find_outliers(frame).outliers
    assert (first.row, first.columns, first.values[0].value) == (6, ("c7",), 10**12)
    assert (second.row, set(second.columns)) == (71, {"c0", "c1"})


@pytest.mark.parametrize("placeholder", [-999, 999_999])
@pytest.mark.parametrize("count", [1, 8, 40])
def test_repeated_placeholders_do_not_vouch_for_each_other(count, placeholder):
    frame = np.exp(related(width=4) / 2) * 30
    frame.loc[: count - 1, "c3"] = placeholder
    assert {outlier.row for outlier in simaudit.find_outliers(frame).outliers} == set(range(1, count + 1))


def test_a_single_row_is_scored_against_a_reference():
    frame = related()
    assert simaudit.find_outliers(related(seed=5)[:1], reference=frame).flagged == 0
    assert simaudit.find_outliers(related(seed=5)[:1].assign(c3=40), reference=frame).outliers[0].columns == ("c3",)


def test_a_large_table_says_that_it_samples_neighbours():
    frame = related(40_000, 4)
    frame.loc[39_000, "c2"] = 30
    result = simaudit.find_outliers(frame)
    assert [outlier.row for outlier in result.outliers] == [39_001]
    assert "seeded sample" in result.notes[0]


def test_audit_warns_and_fails_only_past_a_limit():
    frame = pd.read_csv(SAMPLES / "orders_messy.csv")
    frame = frame.assign(
        miles=frame.distance_km / 1.609, nothing=None, price=frame.price.astype(object).mask(frame.index == 3, "free")
    )
    result = simaudit.audit(frame)
    assert result.passed
    assert {(finding.check, finding.columns[:2]) for finding in result.findings if finding.check != "outliers"} == {
        ("constant", ("currency",)),
        ("empty", ("nothing",)),
        ("mixed", ("price",)),
        ("redundant", ("distance_km", "miles")),
        ("keys", ("order_id",)),
        ("repeats", ()),
        ("near-repeats", ()),
    }
    assert result.outliers[0].row == 412
    assert simaudit.audit(frame, config={"limits": {"repeats": 0.01}}).passed
    assert not simaudit.audit(frame, config={"limits": {"repeats": 0.001}}).passed
    assert not simaudit.audit(frame, config={"severity": {"keys": "fail"}}).passed


def test_audit_says_what_it_could_not_run():
    result = simaudit.audit(pd.DataFrame({"name": ["Ann", "Bob"]}))
    assert [entry.check for entry in result.not_run] == ["outliers", "similarity"]


def test_audit_with_a_reference_includes_drift():
    tables = SAMPLES / "orders_reference.csv", SAMPLES / "orders_drifted.csv"
    result = simaudit.audit(tables[1], reference=tables[0])
    assert not result.passed
    assert set(simaudit.detect_drift(*tables).findings) <= set(result.findings)
