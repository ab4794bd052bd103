import json

import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES, written

import simaudit


def draw(seed, rows=2000, start=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 6))
    return pd.DataFrame(
        {
            "order_id": np.arange(start, start + rows),
            "created": pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(start, start + rows), unit="min"),
            "a": 50 + 10 * x[:, 0],
            "b": 0.8 * x[:, 0] + 0.6 * x[:, 1],
            "c": np.exp(x[:, 2]),
            "d": x[:, 3],
            "refund": (random.random(rows) < 0.05) * random.gamma(2, 50, rows),
            "region": random.choice(["north", "south", "east"], rows, p=[0.5, 0.3, 0.2]),
            "comment": [f"note {seed} {row}" for row in range(rows)],
        }
    )


REFERENCE, CURRENT = draw(1), draw(2, start=2000)
EVERY = np.arange(2000)


def found(result, severity="fail"):
    return {(finding.check, *finding.columns) for finding in result.findings if finding.severity == severity}


def against(current, **options):
    return simaudit.detect_drift(REFERENCE, current, **options)


def test_ids_dates_and_comments_that_simply_advance_pass():
    result = against(CURRENT[CURRENT.columns[::-1]].rename(columns={"a": " A "}))
    assert (result.passed, result.findings, result.not_run) == (True, (), ())


@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ({"d": CURRENT.d + 0.3}, {("distribution", "d")}),
        ({"d": CURRENT.d * 1.5}, {("distribution", "d")}),
        ({"a": CURRENT.a * 100}, {("distribution", "a"), ("range", "a")}),
        ({"refund": CURRENT.refund / 100}, {("distribution", "refund")}),
        ({"refund": 0.0}, {("distribution", "refund")}),
        ({"b": -CURRENT.b}, {("relationship", "a", "b")}),
        ({"a": np.nan, "d": CURRENT.d + 1}, {("nulls", "a"), ("distribution", "d")}),
        ({"a": CURRENT.a.mask(EVERY % 2 == 0)}, {("nulls", "a")}),
        ({"a": CURRENT.a.mask(EVERY % 10 == 0, np.inf)}, {("nulls", "a")}),
        ({"region": CURRENT.region.mask(EVERY % 10 == 0)}, {("nulls", "region")}),
        ({"comment": CURRENT.comment.mask(EVERY % 10 == 0)}, {("nulls", "comment")}),
        ({"d": CURRENT.d.mask(EVERY % 100 == 0, -999)}, {("range", "d")}),
        ({"region": CURRENT.region.mask(EVERY % 30 == 0, "abroad")}, {("range", "region")}),
        ({"region": CURRENT.region.mask(EVERY % 6 == 0, "east")}, {("distribution", "region")}),
        ({"a": "n.a. " + CURRENT.region}, {("schema", "a")}),
        ({"created": "0000-00-00 00:00:00"}, {("schema", "created")}),
        ({"created": CURRENT.created.astype(str).mask(EVERY % 15 == 0, "#VALUE!")}, {("format", "created")}),
        ({"comment": "n/k"}, {("distribution", "comment")}),
        ({"created": CURRENT.region}, {("schema", "created")}),
        ({"order_id": CURRENT.order_id.replace(2005, 2004)}, {("duplicates", "order_id")}),
    ],
)
def test_a_fault_fails_and_names_only_its_columns(changes, wanted):
    result = against(CURRENT.assign(**changes))
    assert (result.passed, found(result)) == (False, wanted)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["passed"] is False


def test_a_finding_speaks_in_the_columns_own_units():
    messages = [finding.message for finding in against(CURRENT.assign(a=CURRENT.a * 100)).findings]
    assert any(
        message.startswith(f"Median {REFERENCE.a.median():.4g} → ") and "about ×100" in message for message in messages
    )


def test_nulls_in_different_rows_lose_no_rows():
    def holed(frame):
        return frame.assign(**{name: frame[name].mask(at == EVERY % 4) for at, name in enumerate("abcd")})

    assert simaudit.detect_drift(holed(REFERENCE), holed(CURRENT)).passed
    assert found(simaudit.detect_drift(holed(REFERENCE), holed(CURRENT.assign(b=-CURRENT.b)))) == {
        ("relationship", "a", "b")
    }


def test_a_lost_column_fails_and_a_new_one_warns():
    result = against(CURRENT.drop(columns="c").assign(extra=1.0))
    assert (found(result), found(result, "warn")) == ({("schema", "c")}, {("schema", "extra")})
    assert [entry.check for entry in result.not_run] == ["duplicates"]


@pytest.mark.parametrize("rows", [0, 1, 20])
def test_a_file_cut_short_fails(rows):
    assert ("rows",) in found(against(written(CURRENT[:rows].to_csv(index=False))))


def test_stale_and_partial_deliveries_warn():
    assert "same table" in against(REFERENCE).findings[0].message
    assert found(against(draw(3)), "warn") == {("rows", "created")}
    assert found(against(CURRENT[:900]), "warn") == {("rows",)}


def test_a_rare_flag_that_triples_fails():
    def flags(share, seed):
        return pd.DataFrame({"flag": np.random.default_rng(seed).random(100_000) < share})

    assert found(simaudit.detect_drift(flags(0.005, 1), flags(0.045, 2))) == {("distribution", "flag")}
    assert simaudit.detect_drift(flags(0.005, 1), flags(0.009, 2)).passed


def test_a_few_odd_values_warn():
    result = against(CURRENT[:1100].assign(d=CURRENT.d[:1100].mask(EVERY[:1100] < 6, -300)))
    assert (result.passed, found(result, "warn")) == (True, {("range", "d")})


@pytest.mark.parametrize("rows", [300, 2000, 30_000])
def test_repeated_rows_fail_at_any_size(rows):
    fresh = draw(4, rows, start=2000)
    repeated = fresh.iloc[np.arange(rows) % int(rows * 0.85)].assign(
        order_id=fresh.order_id.to_numpy(), created=fresh.created.to_numpy()
    )
    assert found(against(repeated)) == {("duplicates",)}


@pytest.mark.parametrize("sizes", [(500, 30_000), (30_000, 500)])
def test_chance_matches_are_not_repeats(sizes):
    random = np.random.default_rng(5)
    assert simaudit.detect_drift(*(pd.DataFrame(random.integers(0, 9, (rows, 5))) for rows in sizes)).passed


def test_the_joint_test_sees_what_no_column_or_pair_shows():
    random = np.random.default_rng(6)
    before, after = random.normal(size=(2, 1500, 3))
    after[:, 2] = np.abs(after[:, 2]) * np.sign(after[:, 0] * after[:, 1])
    assert found(simaudit.detect_drift(before, after)) == {("joint",)}


def test_a_real_but_tiny_shift_passes():
    before, after = np.random.default_rng(7).normal(size=(2, 60_000, 5))
    assert simaudit.detect_drift(before, after + 0.03).passed


@pytest.mark.parametrize(
    "make",
    [
        lambda random: random.integers(0, 3, (300, 6)),
        lambda random: random.lognormal(0, 3, (300, 4)),
        lambda random: random.gamma(2, 9, (300, 8)) * (random.random((300, 8)) < 0.05),
        lambda random: random.normal(size=(60, 120)),
        lambda random: pd.DataFrame(random.zipf(1.3, (300, 2))).map("c{}".format),
    ],
    ids=["discrete", "skewed", "sparse", "wide", "many categories"],
)
def test_clean_pairs_seldom_fail(make):
    random = np.random.default_rng(8)
    assert sum(not simaudit.detect_drift(make(random), make(random)).passed for _ in range(50)) <= 2


def test_csv_and_parquet_of_the_same_data_do_not_drift():
    frame = REFERENCE.assign(
        single=np.float32(0.1) * (EVERY % 3).astype(np.float32),
        fixed=np.float32(0.1),
        ok=EVERY % 2 == 0,
        zip=(EVERY % 7).astype(str),
    )
    frame.to_parquet("same.parquet")
    frame.to_csv("same.csv", index=False)
    assert simaudit.detect_drift("same.parquet", "same.csv").passed
    assert simaudit.detect_drift("same.csv", "same.parquet").passed


def test_large_offsets_do_not_hide_a_shift():
    before, after = 1e12 + np.random.default_rng(9).normal(size=(2, 500, 1))
    assert not simaudit.detect_drift(before, after + 1).passed


def test_the_reference_fixes_each_kind():
    codes = pd.DataFrame({"code": ["7", "12", "A", "B"] * 100, "x": np.arange(400) % 7})
    result = simaudit.detect_drift(codes, codes.assign(code=[7, 12] * 200))
    assert found(result) == {("distribution", "code")}


def test_a_second_id_may_have_been_unique_by_luck():
    def with_customers(frame, repeats):
        return frame.assign(customer_id=np.maximum(EVERY, repeats) * 7)

    before = with_customers(REFERENCE, 0)
    assert found(simaudit.detect_drift(before, with_customers(CURRENT, 2)), "warn") == {("duplicates", "customer_id")}
    assert found(simaudit.detect_drift(before, with_customers(CURRENT, 50))) == {("duplicates", "customer_id")}


def test_repeats_that_chance_would_hide_are_not_passed_in_silence():
    result = simaudit.detect_drift(REFERENCE, CURRENT, columns=["region", "created"])
    assert "duplicates" in [entry.check for entry in result.not_run]


def test_settings_files_and_flags():
    shifted = CURRENT.assign(d=CURRENT.d + 0.4, a=CURRENT.a.mask(EVERY % 20 == 0))
    written('[tool.simaudit]\nignore = ["a"]\n[tool.simaudit.severity]\ndistribution = "warn"\n', "pyproject.toml")
    assert (against(shifted).passed, found(against(shifted), "warn")) == (True, {("distribution", "d")})
    written("[floors]\nnulls = 0.1\n[columns.D]\ndistribution = 0.3\n", "simaudit.toml")
    assert against(shifted).findings == ()
    assert found(against(shifted, floor={"distribution": 0.1})) == {("distribution", "d")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("alpah = 0.1", "Unknown setting 'alpah'. Did you mean 'alpha'"),
        ("[floors]\nnull = 0.1", "Did you mean 'nulls'"),
        ("[floors]\nnulls = 5", "write 5% as 0.05"),
        ('[severity]\nrows = "fatal"', "Unknown severity"),
        ("[columns]\nprice = 1", "columns.price must be a table"),
        ("[tool.simaudt]\nalpha = 0.1", "Unknown setting 'tool'"),
        ("alpha = ", "Cannot read the settings"),
    ],
)
def test_bad_settings_are_errors(text, words):
    written(text, "simaudit.toml")
    with pytest.raises(simaudit.SimauditError, match=words):
        against(CURRENT)


def test_compare_with_two_tables_is_drift():
    tables = SAMPLES / "orders_reference.csv", SAMPLES / "orders_drifted.csv"
    assert simaudit.compare_methods(*tables).to_dict() == simaudit.detect_drift(*tables).to_dict()
