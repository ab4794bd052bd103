"""A column's type, role, values and unreadable cells follow from all its cells, however they arrive."""

import datetime

import numpy as np
import pandas as pd
import pytest
from conftest import CASES, written
from reading import cells, kinds, read

import simaudit
from simaudit.cells.numbers import NumberStyle
from simaudit.cells.patterns import cell_shape
from simaudit.columns.deciding import Hints
from simaudit.columns.loading import Stream
from simaudit.columns.reader import ColumnReader
from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions
from simaudit.table import Kind


def meaning(name, values, **options):
    found = read(pd.DataFrame({name: list(values), "other": 0.5}).to_csv(index=False), **options).columns[0].meaning
    return found.type, found.role


@pytest.mark.parametrize(
    ("name", "values", "wanted"),
    [
        ("store_id", [row % 20 for row in range(400)], ("number", "category")),
        ("patient_id", [row % 20 for row in range(400)], ("number", "key")),
        ("trust_id", [row / 7 for row in range(60)], ("number", "measure")),
        ("age", range(18, 91), ("number", "measure")),
        ("built", range(1900, 2020), ("number", "measure")),
        ("n", np.random.default_rng(0).permutation(np.arange(5001, 5601)), ("number", "key")),
        ("n", ["00501", "10001", "94105"] * 9, ("text", "category")),
        ("n", ["50E0691", "1234567", "7654321"] * 9, ("text", "category")),
        ("n", [f"{month:02}" for month in range(1, 13)], ("number", "measure")),
        ("n", ["07", *range(0, 900, 7)], ("number", "measure")),
        ("n", range(4_155_550_000, 4_155_559_000, 97), ("number", "key")),
        ("revenue", range(410_000_000, 990_000_000, 9_700_001), ("number", "measure")),
        ("InvoiceNo", [f"{'C' * (row % 9 == 0)}{536_000 + row // 3}" for row in range(300)], ("text", "key")),
        ("contact", [f"p{row % 9}@example.org" for row in range(90)], ("text", "free text")),
        ("n", [20190301 + day for day in range(9)], ("time", "measure")),
        ("due_date", [29195.69, 29710.02, 30520.6], ("number", "measure")),
    ],
)
def test_type_and_role(name, values, wanted):
    assert meaning(name, values) == meaning(name, list(values)[::-1]) == wanted


def test_a_kind_can_be_declared(cli):
    assert meaning("zip", ["00501", "10001"], kind={"ZIP": "number"}) == ("number", "measure")
    assert meaning("n", [1_700_000_000, 1_700_000_900], kind={"n": "time"})[0] == "time"
    written("n;x\n1;2,5\n1;3,5\n2;-9\n")
    written('sep = ";"\nna = ["-9"]\n[columns.n]\nkind = "id"\n[columns.absent]\nkind = "text"\n', "simaudit.toml")
    assert [(column.kind, column.missing) for column in simaudit.audit("table.csv").profile] == [
        ("id", 0),
        ("number", 1),
    ]
    assert "Used 2 columns" in cli("dataset-sim", "table.csv", "--kind", "n=number").out
    assert "Unknown kind 'word'" in cli("audit", "table.csv", "--kind", "n=word").err


LATE = {
    "a category after none": lambda row: "none" if row < 5000 else "abc"[row % 3],
    "another unit": lambda row: f"{row % 89}.5 {'g' if row < 2500 else 'kg'}",
    "words after numbers": lambda row: row % 89 if row < 2500 else f"w{row % 7}",
    "zeros at the end": lambda row: f"{90_000 + row % 40 if row < 6000 else row % 40:05}",
    "a counter that stops": lambda row: row if row < 3000 else row % 50,
    "distinct at first": lambda row: f"name {row % 2600}",
    "the 13th comes late": lambda row: f"{1 + row // 400:02}/03/2025",
    "a comma that shows late": lambda row: "1,234" if row < 5000 else f"{row % 89},5",
    "empty at first": lambda row: "" if row < 5000 else row / 8,
    "Namibia": lambda row: "NA" if row < 5000 else "DE",
}


@pytest.mark.parametrize("case", LATE)
def test_a_stream_reads_what_a_load_does(case, streaming):
    path = written(pd.DataFrame({"c": map(LATE[case], range(7000)), "x": 0.5}).to_csv(index=False))
    whole = read(path)
    streaming()
    stream = Stream(open_source(path, ReadOptions()), ReadOptions())
    parts = stream.scan(list)
    assert len(parts) > 2
    assert {part.columns[0].meaning for part in parts} == {whole.columns[0].meaning}
    assert [cell for part in parts for cell in cells(part)["c"]] == cells(whole)["c"]
    assert np.array_equal(
        np.concatenate([part.columns[0].seconds for part in parts]), whole.columns[0].seconds, equal_nan=True
    )
    assert stream.remarks == whole.remarks
    assert simaudit.detect_drift(path, path).passed


@pytest.mark.parametrize("kind", [None, "text", "time", "id"])
@pytest.mark.parametrize("name", ["x", "user_id", "zip", "phone", "timestamp", "due_date"])
@pytest.mark.parametrize("first", [0.5, 45_000.125, 1_700_000_000.25, 20_250_101.5])
def test_plain_fractions_read_the_same_with_and_without_their_evidence(first, name, kind):
    values, hints = first + np.arange(60), Hints(name, NumberStyle(), declared=kind and Kind(kind))
    quick, full = (ColumnReader(hints, is_typed=True).read(values, is_whole) for is_whole in (True, False))
    assert quick.meaning == full.meaning
    assert [quick.value(row) for row in range(60)] == [full.value(row) for row in range(60)]


@pytest.mark.parametrize("seed", range(30))
def test_dates_read_as_the_standard_library_reads_them(seed):
    random = np.random.default_rng(seed)
    layouts = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a, %d %b %Y",
        "%m/%d/%y",
    ]
    layout = layouts[seed % len(layouts)] + random.choice(
        ["", " %H:%M", " %I:%M:%S %p", " %H:%M:%S.%f", " %H:%M:%S %z"]
    )
    zone = datetime.timezone(datetime.timedelta(minutes=30 * int(random.integers(-20, 20))))
    spelled = [datetime.datetime.fromtimestamp(at, zone).strftime(layout) for at in random.uniform(0, 2e9, 80)]
    parsed = (datetime.datetime.strptime(cell, layout) for cell in spelled)
    wanted = [moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() for moment in parsed]
    assert read(pd.DataFrame({"c": spelled})).columns[0].seconds == pytest.approx(wanted, rel=0, abs=1e-5)


def test_dates_in_doubt_take_a_flag():
    frame = pd.DataFrame({"c": ["01/02/2024", "03/02/2024"]})
    assert [np.diff(read(frame, day_first=first).columns[0].seconds)[0] / 86_400 for first in (True, False)] == [2, 60]


def test_spreadsheet_dates_fall_on_whole_seconds():
    seconds = read("order_date,x\n45292.354166666664,1\n45293.99998842592,2\n").columns[0].seconds
    assert pd.to_datetime(seconds, unit="s").astype(str).tolist() == ["2024-01-01 08:30:00", "2024-01-02 23:59:59"]


def test_a_very_long_cell_is_a_word():
    assert cell_shape("1" * 300_000 + "x") == cell_shape("a" * 300_000) == "word"


def test_currencies_are_different_values():
    assert simaudit.find_duplicates(written("what,price\ntea,$5\ntea,€5\njam,$7\nham,$9\n")).groups == ()


def test_codes_keep_their_identity():
    assert simaudit.audit(CASES / "long_numbers.csv").profile[0].distinct == 40
    assert [simaudit.find_duplicates(CASES / f"{name}.csv").groups for name in ("long_numbers", "padded_codes")] == [
        (),
        (),
    ]


@pytest.mark.parametrize(
    ("case", "words"), [("mixed_percent", "30 cells cannot be read, such as '0.050%'"), ("dmy_mixed", "(rows 21, 23)")]
)
def test_cells_that_do_not_fit_are_a_finding(case, words):
    assert words in next(
        found.message for found in simaudit.audit(CASES / f"{case}.csv").findings if found.check == "mixed"
    )


def test_times_in_several_zones():
    seconds = read(CASES / "mixed_zones.csv").columns[0].seconds
    assert (seconds[0] == seconds[2] != seconds[1], seconds[4]) == (True, pd.Timestamp("2024-03-25 07:50").timestamp())


@pytest.mark.parametrize(
    ("case", "wanted"),
    [
        ("sales_to_date", ["text", "number", "number"]),
        ("sorted_ages", ["number", "number"]),
        ("time_inf", ["time", "number"]),
        ("rates_footer", ["time", "number", "number"]),
    ],
)
def test_kinds_of_the_small_cases(case, wanted):
    assert (
        kinds(read(CASES / f"{case}.csv"))
        == [column.kind for column in simaudit.audit(CASES / f"{case}.csv").profile]
        == wanted
    )


def test_a_key_of_two_columns():
    (finding,) = simaudit.audit(CASES / "composite_key.csv", id="order_id,line").findings
    assert (finding.columns, "1 repeat" in finding.message, "rows 4 and 5" in finding.message) == (
        ("order_id", "line"),
        True,
        True,
    )
    frame = pd.read_csv(CASES / "composite_key.csv")
    simaudit.save_baseline(frame.drop(4), "known.parquet", id=["order_id", "line"])
    assert simaudit.detect_drift("known.parquet", frame).findings[0].columns == ("order_id", "line")
