"""Every kind of rule finds the rows that a plain loop finds."""

import datetime
import random
import time

import naive_rules as naive
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import written

import simaudit

START = datetime.datetime(2026, 3, 1)
ROWS = 6_000


def checked(data, *rules, **options):
    return simaudit.check(data, config={"rules": list(rules)}, **options)


def broken(data, rule, **options):
    return checked(data, rule, **options).issues.row.tolist()


def lines(*cells, name="a"):
    return written(f"n,{name}\n" + "".join(f"r{at},{cell}\n" for at, cell in enumerate(cells)))


def made_up(seed):
    chance = random.Random(seed)

    def column(usual, *odd):
        return [chance.choice([None, *odd]) if chance.random() < 0.04 else usual() for _ in range(ROWS)]

    def some_time():
        return str(START + datetime.timedelta(minutes=chance.randrange(20 * 24 * 60)))

    def some_id():
        return chance.choice(["{}", "{}", "{}.0", "00{}"]).format(chance.randrange(3_000))

    return {
        "price": column(lambda: f"{chance.uniform(-5, 105):.{chance.randrange(3)}f}", "oops", "1.2.3", " 7 ", "100"),
        "items": column(lambda: str(chance.randrange(1, 9)), "many"),
        "status": column(lambda: chance.choice(["open", "paid"]), "Paid", " open", "lost", "é", "reopened"),
        "customer": column(some_id, "x"),
        "placed": column(some_time, "2026-02-30 10:00:00", "soon"),
        "shipped": column(some_time, "never"),
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", ["loaded", "streamed", "parquet", "frame"])
def test_each_kind_of_rule_equals_its_naive_twin(way, seed, streaming):
    table, customers = made_up(seed), made_up(seed + 100)["customer"]
    pd.DataFrame({"id": customers, "more": 1}).to_csv("customers.csv", index=False)
    data = frame = pd.DataFrame(table)
    if way == "parquet":
        frame.to_parquet(data := "table.parquet", row_group_size=700)
    elif way != "frame":
        frame.to_csv(data := "table.csv", index=False, na_rep=["", "NULL", "N/A"][seed])
    if way in ("streamed", "parquet"):
        streaming()
    of_columns = [
        *({"column": name, "required": True} for name in table),
        {"column": "price", "min": 0},
        {"column": "price", "max": 100},
        {"column": "price", "required": True, "min": 1.5, "max": 99.5, "pattern": r"\d+\.\d+"},
        {"column": "price", "kind": "number"},
        {"column": "price", "kind": "integer"},
        {"column": "items", "values": [1, 2, 3]},
        {"column": "status", "values": ["open", "paid"]},
        {"column": "status", "pattern": "open|p.id"},
        {"column": "status", "min_length": 2},
        {"column": "status", "max_length": 4},
        {"column": "customer", "references": {"table": "customers.csv", "column": "id"}},
        {"column": "placed", "kind": "time"},
        {"column": "placed", "min": datetime.date(2026, 3, 3), "max": datetime.date(2026, 3, 18)},
        {"column": "placed", "max": datetime.datetime(2026, 3, 10, 12)},
        {"column": "placed", "fresh": "9999w"},
    ]
    times = (table["placed"], naive.moment), (table["shipped"], naive.moment)
    numbers = (table["price"], naive.number), (table["items"], naive.number)
    twins = [
        *((rule, naive.rows_breaking(rule, table[rule["column"]], customers)) for rule in of_columns),
        ({"unique": ["customer"]}, naive.rows_repeating(table["customer"])),
        ({"unique": ["customer", "status"]}, naive.rows_repeating(table["customer"], table["status"])),
        ({"sql": "shipped >= placed"}, naive.rows_where_false(lambda a, b: b >= a, *times)),
        ({"sql": "price * items < 400"}, naive.rows_where_false(lambda a, b: a * b < 400, *numbers)),
    ]
    result = checked(data, *({**rule, "name": str(at)} for at, (rule, _) in enumerate(twins)))
    for at, (rule, rows) in enumerate(twins):
        assert rows, rule
        assert result.issues.row[result.issues.rule == str(at)].tolist() == rows, rule
        finding = result.findings[at]
        assert (finding.check, finding.name, finding.count) == ("rule", str(at), len(rows))
        assert finding.rows == tuple(rows[:5])

    sizes = [{"min": ROWS}, {"min": ROWS + 1}, {"max": ROWS}, {"max": ROWS - 1}]
    assert [rule.passed for rule in checked(data, *({"rows": size} for size in sizes)).rules] == [True, False] * 2
    age = naive.age_of_newest(table["placed"], datetime.datetime.now()).total_seconds()
    ages = [{"column": "placed", "fresh": f"{age + step:.0f}s", "tolerate": 0.1} for step in (600, -600)]
    assert [rule.passed for rule in checked(data, *ages).rules] == [True, False]


@pytest.mark.parametrize(
    ("cells", "rule", "rows"),
    [
        (["1", "inf", "-inf", ""], {"max": 5}, [2, 3]),
        (["$1", "inf", '"$1,200"', "(3)"], {"min": 0, "max": 5}, [2, 3, 4]),
        (["1", "2", "-", "None", "abc", "3", "4"], {"required": True}, [3, 4]),
        (["red", "None", "-", "NA"], {"required": True}, [4]),
        (["DE", "NA", "FR", ""], {"required": True}, [4]),
        (["DE", "NA", "FR"], {"values": ["DE", "FR"]}, [2]),
        (["yes", "FALSE", "maybe"], {"values": [True, False]}, [3]),
        (["1.50", "2.0", "02", "3"], {"values": [1.5, 2]}, [3, 4]),
        (["caf\u0065\u0301", "cafe"], {"values": ["caf\u00e9"]}, [2]),
        (["ab", "xab", "abx", '"ab\n"'], {"pattern": "ab|cd"}, [2, 3, 4]),
        (["a" * 5_000 + "!", "aa"], {"pattern": "(a+)+"}, [1]),  # a backtracking engine would never end
        (["9007199254740993", "9007199254740992", "9007199254740993.0"], {"unique": True}, [3]),
        (["2026-03-01T23:30:00-05:00", "2026-03-02T00:30:00+09:00"], {"max": "2026-03-01"}, [2]),
        (["2026-03-01T23:30:00-05:00", "2026-03-02T00:30:00+09:00"], {"max": "2026-03-02T00:00:00Z"}, [1]),
        (["03/04/2026", "05/06/2026"], {"min": "2026-01-01"}, [1, 2]),
        (["", ""], {"min": 0, "values": [1], "pattern": "x", "unique": True}, []),
    ],
)
def test_cells_of_every_spelling(cells, rule, rows):
    assert broken(lines(*cells), {"column": "a", **rule}) == rows


@pytest.mark.parametrize(
    "ids", [[17850, 7, 10**15], [17850.0, 7.0, 1e15], pd.Categorical(["17850.00", "7", str(10**15)])]
)
def test_ids_are_compared_by_identity_whatever_their_type(ids):
    rule = {"column": "a", "references": {"table": pd.DataFrame({"a": ids})}}
    assert broken(lines("17850.0", "007", "7", "1000000000000000", "7.5", ""), rule) == [2, 5]


def test_long_ids_keep_every_digit():
    rule = {"column": "a", "references": {"table": pd.DataFrame({"a": [2**62 + 1, 5]})}}
    assert broken(lines(2**62 + 1, 2**62, 5), rule) == [2]


def test_typed_columns_take_every_rule():
    frame = pd.DataFrame(
        {
            "x": [1.0, np.nan, np.inf, -999],
            "flag": [True, False, True, True],
            "at": pd.to_datetime(["2026-01-01", None, "2026-01-03", "2026-01-01"]).tz_localize("Asia/Tokyo"),
            "tags": pd.Series([[1], [2], None, [1]], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
            "none": None,
        }
    )
    assert broken(frame, {"column": "x", "required": True}, na="-999") == [2, 4]
    assert broken(frame, {"column": "x", "min": 0}) == [3, 4]
    assert broken(frame, {"column": "flag", "values": [True]}) == [2]
    assert broken(frame, {"sql": "flag"}) == [2]
    assert broken(frame, {"column": "at", "min": "2026-01-01", "max": "2026-01-02"}) == [3]
    assert broken(frame, {"column": "tags", "required": True, "unique": True}) == [3, 4]
    assert broken(frame, {"column": "none", "required": True, "pattern": "x"}) == [1, 2, 3, 4]
    assert broken(frame, {"sql": "none > 1"}) == []


@pytest.mark.parametrize(
    ("cells", "rule", "rows"),
    [
        (["03/04/2026"] * 5_000 + ["04/13/2026"], {"max": "2026-03-31"}, [5_001]),
        (["None"] + ["1"] * 5_000 + [f"word {n}" for n in range(5_000)], {"required": True}, []),
        (["1", "2"] * 2_500 + ["-"] * 3_000, {"required": True}, list(range(5_001, 8_001))),
        ([f"word {n}" for n in range(5_000)] + ["1", "2"] * 4_000 + ["-"], {"required": True}, []),
    ],
    ids=["month first", "text after all", "numbers all along", "text at first"],
)
def test_late_rows_settle_how_early_ones_are_read(cells, rule, rows, streaming):
    streaming()
    assert broken(lines(*cells), {"column": "a", **rule}) == rows


def test_a_share_of_rows_can_be_tolerated_and_a_rule_can_only_warn():
    table, rule = lines(-1, *[1] * 9), {"column": "A", "min": 0}
    tolerated = checked(table, {**rule, "tolerate": 0.1})
    assert tolerated and not tolerated.findings and tolerated.rules[0].count == len(tolerated.issues) == 1
    assert not checked(table, {**rule, "tolerate": 0.09})
    warned = checked(table, {**rule, "severity": "warn"})
    assert warned and [(f.severity, f.columns) for f in warned.findings] == [("warn", ("a",))]


@pytest.mark.parametrize("rule", [{"column": "prise", "min": 0}, {"unique": ["n", "prise"]}, {"sql": "prise > 0"}])
def test_a_rule_on_an_absent_column_fails_whatever_it_tolerates(rule):
    result = checked(lines(1, 2, name="price"), {**rule, "tolerate": 1})
    assert not result and result.findings[0].message.endswith("has no column prise. The nearest is price.")


def test_an_empty_table_fails_a_rule_on_rows_and_else_warns():
    empty = written("a,b\n")
    assert not checked(empty, {"rows": {"min": 1}})
    result = checked(empty, {"column": "a", "required": True, "min": 0, "unique": True}, {"sql": "a > b"})
    assert result and "no data rows" in result.warnings[0]


@pytest.fixture
def far_from_greenwich(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="cannot set the time zone")
@pytest.mark.parametrize(("hours", "passes"), [(1, True), (3, False)])
def test_fresh_reads_each_time_on_its_own_clock(hours, passes, far_from_greenwich):
    moment = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=hours)
    local = f"{moment.astimezone():%Y-%m-%d %H:%M}"
    for cell in (local, f"{moment:%Y-%m-%dT%H:%M:%SZ}", moment.astimezone().isoformat(), int(moment.timestamp())):
        assert checked(lines(cell), {"column": "a", "fresh": "2h"}).passed == passes, cell
    assert checked(pd.DataFrame({"a": [moment]}), {"column": "a", "fresh": "1h 60m"}).passed == passes


def test_fresh_counts_from_the_end_of_a_date_and_passes_over_placeholders():
    rule, day = {"column": "a", "fresh": "24h"}, datetime.timedelta(days=1)
    assert checked(lines(datetime.date.today() - day), rule)
    assert broken(lines("2020-01-01", datetime.date.today() - 3 * day, "9999-12-31"), rule) == [2]
    assert not checked(lines("", ""), rule)


def test_sql_sees_codes_as_text_and_ids_as_numbers():
    table = written("order_id,zip,Unit Price\n9,00501,2\n10,10001,\n11,02134,-1\n")
    assert broken(table, {"sql": "order_id < 11 and zip like '0%' -- a comment"}) == [2, 3]
    assert broken(table, {"sql": '"unit price" > 0'}) == [3]
    assert broken(table, {"sql": '"Unit Price" is not null and current_date is not null'}) == [2]


def test_sql_that_does_not_suit_the_cells_fails():
    result = checked(lines("red", "green"), {"sql": "a + 1 > 0", "tolerate": 1})
    assert not result and "does not suit these cells" in result.findings[0].message


def test_only_the_columns_that_rules_name_are_read(monkeypatch):
    from simaudit.sources.csv.source import DelimitedSource

    passed_over, batches = [], DelimitedSource.batches
    monkeypatch.setattr(DelimitedSource, "batches", lambda *given: passed_over.append(given[2]) or batches(*given))
    assert checked(written("a,b,c\n1,2,3\n"), {"column": "b", "min": 0}).input.columns == ("b",)
    assert passed_over == [{"a", "c"}]
