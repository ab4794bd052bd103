import pandas as pd
import pytest
from reading import cells, kinds, read

import simaudit


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        *((name, [5, 5, 9], "id") for name in ("id", "customer_id", "PassengerId", "userID", "Order ID", "Unnamed: 0")),
        *((name, [5, 5, 9], "number") for name in ("acid", "paid", "valid", "width", "time", "day")),
        ("serial", range(1, 51), "id"),
        ("serial", [*range(5001, 5080), 5079], "id"),
        ("serial", range(1, 50), "number"),
        ("hour", [*range(24)] * 4, "number"),
        ("created", [1_700_000_000, 1_700_000_900], "time"),
        ("event_ts", [1_700_000_000_000, 1_700_000_900_000], "time"),
        ("date", [20240131, 20240201], "time"),
        ("placed_at", [45292.5, 45293.25], "time"),
        ("steps_per_day", [45292, 45293], "number"),
        ("population", [1_700_000_000, 1_400_000_000], "number"),
        *(
            ("when", [spelled] * 3, "time")
            for spelled in (
                "2024-01-31",
                "31/01/2024 14:05",
                "Jan 31, 2024",
                "31-Jan-24",
                "2024-01-31T10:00:00+01:00",
                "2024年1月31日",
                "14:05:09",
            )
        ),
        ("version", ["1.2.10", "1.3.0", "2.0.1"], "text"),
        ("grade", ["9th", "11th", "12th"], "text"),
        ("ip", ["192.168.10.100", "192.168.11.200", "10.0.0.1"], "text"),
        ("phone", ["+1 555 416 569", "+1 555 416 570"], "text"),
        ("response_time_ns", [7e8, 3e9], "number"),
        ("timestamp", [20240131120000, 20240201093000], "time"),
        ("date", [202401, 202402], "time"),
        ("ok", ["yes", "No", "YES"], "number"),
        ("nothing", ["", "NA", "?"], "other"),
    ],
)
def test_column_kinds(name, values, kind):
    frame = pd.DataFrame({name: list(values), "other": 0.5})
    assert kinds(read(frame))[0] == kinds(read(frame.to_csv(index=False)))[0] == kind


def test_words_that_are_missing_only_among_numbers():
    found = cells(read("country,garage,x,sex\nNA,None,None,NA\nDE,Attached,2,male\nFR,,-,female\nUS,None,3,male\n"))
    assert found == {
        "country": ["NA", "DE", "FR", "US"],
        "garage": ["None", "Attached", None, "None"],
        "x": [None, 2, None, 3],
        "sex": [None, "male", "female", "male"],
    }


def test_percent_signs_and_units():
    found = cells(read("a,b\n12.5%,3 kg\n7%,4 kg\n1%,5 kg\n2%,900 g\n"))
    assert found == {"a": [0.125, 0.07, 0.01, 0.02], "b": [3, 4, 5, None]}


def test_reading_options_overrule_what_is_guessed():
    table = read(
        "junk,1,2\nid;x;y\n1;-999;1.234\n2;5;2.500\n",
        sep=";",
        skip_rows=1,
        na=["-999"],
        decimal=",",
        columns=["ID,y", "x"],
    )
    assert cells(table) == {"id": [1, 2], "x": [None, 5], "y": [1234, 2500]}
    assert kinds(table) == ["number"] * 3
    assert read("a,b\n1,2\n3,4\n5,6\n", header=False).rows == 4


def test_small_whole_numbers_show_that_a_mark_sets_off_thousands():
    assert cells(read("a;b\n812;1\n" + "36.261;2\n" * 9))["a"][:2] == [812, 36261]


def test_dataframes_with_any_dtype():
    frame = pd.DataFrame(
        {
            "stray": [1, 2.5, "oops", 4],
            "nullable": pd.array([1, None, 3, 4], "Int64"),
            "category": pd.Categorical(["a", None, "b", "a"]),
            "bins": pd.cut([1, 2, 3, 4], 2),
            "sparse": pd.arrays.SparseArray([0, 0, 1.5, 0]),
            "wait": pd.to_timedelta([1, 2, 3, 4], unit="min"),
            "month": pd.period_range("2024-01", periods=4, freq="M"),
        },
        index=pd.Index(list("wxyz"), name="user_id"),
    )
    table = read(frame)
    assert kinds(table) == ["id", "number", "number", "text", "text", "number", "number", "time"]
    assert (cells(table)["stray"], cells(table)["wait"], table.label(1)) == (
        [1, 2.5, None, 4],
        [60, 120, 180, 240],
        "x",
    )


@pytest.mark.parametrize(
    ("spelled", "wanted"),
    [
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/2024", "2/1/2024"], ["2024-01-31", "2024-02-01"]),
        (["01.02.2024", "02.02.2024"], ["2024-02-01", "2024-02-02"]),
        (["31 Jan 2024", "1 Feb 2024"], ["2024-01-31", "2024-02-01"]),
        (["2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"], ["2024-01-31", "2024-02-01"]),
        (["20240131", "20240201"], ["2024-01-31", "2024-02-01"]),
        (["01/02/2024", "03/02/2024"], ["NaT", "NaT"]),
    ],
)
def test_times_are_read_in_each_spelling(spelled, wanted):
    seconds = read(pd.DataFrame({"date": spelled})).columns[0].seconds
    assert pd.to_datetime(seconds, unit="s").astype(str).fillna("NaT").tolist() == wanted


def test_a_code_that_ends_like_a_unit_does_not_make_codes_amounts():
    codes = [*map(str, range(21_000, 21_100)), "84509g", "85123A"] * 3
    (column,) = simaudit.audit(pd.DataFrame({"StockCode": codes})).profile
    assert column.kind == "text"
