"""`suggest` drafts what will hold tomorrow, as TOML."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from conftest import CASES, SAMPLES, written

import simaudit


def orders(seed, days=28):
    chance, rows = np.random.default_rng(seed), 100 * days
    placed = pd.Timestamp("2026-01-01") + pd.to_timedelta(seed * 28 + np.arange(rows) / 100, "D").round("s")
    return pd.DataFrame(
        {
            "order_id": 1_000 + seed * 2_800 + np.arange(rows) // 4,
            "line": np.arange(rows) % 4 + 1,
            "placed_at": placed,
            "shipped_at": (placed + pd.to_timedelta(chance.integers(0, 99, rows), "h")).where(
                chance.random(rows) < 0.9
            ),
            "month": placed.strftime("%B") + np.where(np.arange(rows) < rows / 3, " early", " late"),
            "period": seed + 1,
            "status": chance.choice(["open", "paid", "sent"], rows),
            "town": [f"Town {chr(65 + rank % 26)}" for rank in chance.zipf(2, rows)],
            "store_id": chance.choice(["S1", "S2", "S3"], rows),
            "sku": [f"{'ABC'[n % 3]}X-{n:04}" for n in chance.integers(0, 9_999, rows)],
            "email": [f"person{n}@example.org" for n in chance.integers(0, 8, rows)],
            "price": chance.lognormal(3, 1, rows).round(2),
            "filled": chance.uniform(0, 100, rows).round(1),
            "age": chance.normal(45, 12, rows).clip(18, 99).round(),
            "temperature": chance.normal(25 - 10 * seed, 3, rows).round(1),
        }
    )


@pytest.fixture(scope="module")
def drafted():
    return simaudit.suggest(orders(0))


def test_it_drafts_signs_natural_bounds_closed_lists_keys_patterns_and_orders(drafted):
    rules = drafted.config["rules"]
    asked = {rule.pop("column"): rule for rule in rules if "column" in rule}
    assert asked["price"] == asked["age"] == asked["period"] == {"required": True, "min": 0}
    assert asked["filled"] == {"required": True, "min": 0, "max": 100}
    assert asked["temperature"] == {"required": True, "kind": "number"}
    assert asked["sku"] == {"required": True, "pattern": "[A-Z]{2}-[0-9]{4}"}
    assert asked["shipped_at"] == {"min": "1971-01-01"}
    assert {name: rule["values"] for name, rule in asked.items() if "values" in rule} == {
        "status": ["open", "paid", "sent"]
    }
    assert {"unique": ["order_id", "line"]} in rules and {"rows": {"min": 20}} in rules
    assert [rule["sql"] for rule in rules if "sql" in rule] == ['"shipped_at" >= "placed_at"']


def test_it_shows_no_id_or_free_text_and_gives_each_rule_its_evidence(drafted):
    assert not any(cell in drafted.toml for cell in ("person", "S1", "AX-", "1000"))
    lines = drafted.toml.splitlines()
    assert all(lines[at - 1].startswith("# ") for at, line in enumerate(lines) if line == "[[rules]]")
    assert tomllib.loads(drafted.toml) == drafted.config


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_rules_hold_on_later_days(drafted, seed):
    assert simaudit.check(orders(seed, days=1), config=drafted.config).findings == ()


@pytest.mark.parametrize("table", [*sorted(SAMPLES.glob("*.csv")), *sorted(CASES.glob("*.*"))], ids=lambda p: p.name)
def test_a_table_keeps_the_rules_drafted_from_it(table, streaming):
    try:
        toml = simaudit.suggest(table).toml
    except simaudit.SimauditError as refusal:
        with pytest.raises(simaudit.SimauditError) as of_audit:
            simaudit.audit(table)
        assert str(refusal) == str(of_audit.value)
        return
    streaming()
    assert simaudit.check(table, config=tomllib.loads(toml)).findings == ()


@pytest.mark.parametrize(
    "before", ["", "alpha = 0.05", "[floors]\nnulls = 0.1 # no line end", "[[rules]]\nunique = 'n'"]
)
def test_the_output_can_be_appended_whatever_the_table_holds(before, cli):
    words = ['a"\n[[rules]]', "b\\'", "\x1b[31m\x7f", "😀\u2028x", "'''"]
    times = pd.date_range("2026-01-01", periods=100, freq="h")
    table = pd.DataFrame({"n": range(100), 'x"\\ \x1b#': words * 20, 'a"b': times, "end": times + times.freq})
    table.to_parquet(name := "odd\n[x].parquet")
    run = cli("suggest", name)
    assert run.code == 0 and "\x1b" not in run.out
    rules = tomllib.loads(written(before + run.out, "simaudit.toml").read_text())["rules"]
    assert [rule["values"] for rule in rules if "values" in rule] == [sorted(words)]
    assert any("sql" in rule for rule in rules) and cli("check", name).code == 0


def test_warnings_stay_out_of_the_toml(cli):
    run = cli("suggest", written("a,b\n1,2\n"), "--quiet")
    assert tomllib.loads(run.out) == {"rules": [{"rows": {"min": 1}}]} and "too few rows" in run.err


@pytest.mark.parametrize("form", ["json", "csv", "markdown", "html"])
def test_the_other_formats_hold_the_evidence(form, cli):
    assert "rows lacks it" in cli("suggest", SAMPLES / "iris.csv", "--format", form).out
