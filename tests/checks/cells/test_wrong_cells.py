import naive_cells
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import CASES, SAMPLES

import simaudit
from simaudit.checks.cells.dependencies import _two_commonest
from simaudit.checks.cells.shapes import _shapes

STATES = ["AK", "AL", "AZ", "CA", "CO", "FL", "GA", "MA", "ME", "NY", "OR", "TX", "WA"]
REGIONS = ["north", "south", "east", "west"]


def issues(table, **options):
    found = simaudit.audit(pd.DataFrame(table), **options).issues.astype(object)
    found = found.where(found.notna(), None)
    return list(found[["row", "column", "value", "check", "suggestion"]].itertuples(index=False, name=None))


def drawn(values, rows=600, seed=0, weights=None):
    shares = None if weights is None else np.divide(weights, sum(weights))
    return np.random.default_rng(seed).choice(np.array(values, object), rows, p=shares).tolist()


def amounts(low=20, high=90, rows=600):
    return np.random.default_rng(1).uniform(low, high, rows).round(1).tolist()


def days(start, count, step="D"):
    return pd.date_range(start, periods=count, freq=step).strftime("%Y-%m-%d").tolist()


WRONG = {
    "case": (drawn(REGIONS), "SOUTH", "spelling", "south"),
    "swapped letters": (drawn(REGIONS), "suoth", "spelling", "south"),
    "a lost letter": (drawn(["California", "Nevada", "Oregon"]), "Calfornia", "spelling", "California"),
    "outer space": (drawn(REGIONS), "south ", "spelling", "south"),
    "inner spaces": (drawn(["New York", "Boston"]), "New  York", "spelling", "New York"),
    "garbled": (drawn(["Köln", "Bonn", "Ulm"]), "KÃ¶ln", "spelling", "Köln"),
    "lost to a decoder": (drawn(["Paris", "Bonn", "Ulm"]), "N\ufffdmes", "spelling", None),
    "unit": (drawn(["12 oz", "16 oz", "1 l", "750 ml"]), "12 Ounces", "spelling", "12 oz"),
    "stray signs": (drawn(STATES), "AK-*", "pattern", "AK"),
    "stray signs among few values": (drawn(STATES[:3]), "AK-*", "pattern", "AK"),
    "no such state": (drawn(STATES[1:6]), "AK-*", "pattern", None),
    "no address": ([f"user{n}@example.com" for n in range(99)], "user.example.com", "pattern", None),
    "infinite": (amounts(), "inf", "pattern", None),
    "yes": (drawn(["yes", "no"]), "YES", "spelling", "yes"),
    "zeros for a code": ([f"0{n}" for n in range(2_100, 2_400)], "00000", "placeholder", None),
    "a short phone": ([f"(555) 010-{n:04}" for n in range(600)], "(555) 010-123", "pattern", None),
    "percent": (amounts(0.03, 0.9), "0.5%", "pattern", "0.5"),
    "a currency sign": (amounts(), "$45.5", "pattern", "45.5"),
    "a lost unit": ([f"{value} kg" for value in amounts()], "45.5", "pattern", None),
    "a word among numbers": (amounts(), "free", "pattern", None),
    "no such day": (days("2024-01-01", 600), "2024-02-30", "pattern", None),
    "another date layout": (days("2024-01-01", 600), "25/03/2024", "pattern", "2024-03-25"),
    "1900 in another layout": (days("2024-01-01", 600), "1900/01/01", "placeholder", None),
    "-999": (amounts(), "-999", "placeholder", None),
    "99999": (amounts(), "99999", "placeholder", None),
    "1900": (days("2024-01-01", 600), "1900-01-01", "placeholder", None),
    "never": (days("2024-01-01", 600), "9999-12-31", "placeholder", None),
    "unknown": (drawn(REGIONS), "Unknown", "placeholder", None),
    "unknown among numbers": (amounts(), "unknown", "placeholder", None),
}


@pytest.mark.parametrize(("cells", "wrong", "check", "suggestion"), WRONG.values(), ids=WRONG)
def test_a_wrong_cell_is_listed_once_with_its_suggestion(cells, wrong, check, suggestion):
    cells = list(map(str, cells))
    assert issues({"x": cells}) == []
    assert issues({"x": [*cells[:7], wrong, *cells[7:]]}) == [(8, "x", wrong, check, suggestion)]


def with_rare(common, *rare):
    return [*drawn(common), *rare]


RIGHT = {
    "other sizes": with_rare(["750ML", "1.75L", "375ML"], "1.5L", "175ML"),
    "grades": with_rare(["Type A", "Type B"], "Type C"),
    "numerals": with_rare(["Stage II", "Other"], "Stage III"),
    "opposites": with_rare(["registered", "paid", "active"], "unregistered", "unpaid", "inactive"),
    "sexes": with_rare(["female"], "male"),
    "directions": with_rare(["northeast", "import"], "northwest", "export"),
    "clothes": with_rare(["S", "M", "L", "XL"], "XXL", "XS"),
    "states": with_rare(["NY"], "NJ", "NV", "NC", "NH", "NE", "NM"),
    "locales": with_rare(["en_US", "de_DE"], "en_UK", "de_CH"),
    "countries": with_rare(
        ["Ireland", "Australia", "Iraq", "Spain"],
        "Iceland",
        "Austria",
        "Peru",
        "Chad",
        "Fiji",
        "Mali",
        "Togo",
        "Oman",
        "Laos",
    ),
    "storms": with_rare(["tropical depression", "hurricane"], *["subtropical depression"] * 9),
    "heating": with_rare(["GasA"], *["GasW"] * 5),
    "relatives": [*drawn(["other", "blood"], 140), *["mother"] * 7],
    "airfields": [*drawn([f"{state}{end}" for state in STATES for end in "ABCD"]), *(f"0{n}G" for n in range(9))],
    "dogs": [f"d{n}" for n in range(1, 11)] * 2,
    "limits of detection": [*amounts(), "<0.5", ">100"],
    "ratings": with_rare(["AA", "BB", "Java"], "AA-", "BB+"),
    "emails": with_rare(["mary.miller@example.com", "a.b@example.org"], "mark.miller@example.com", "o'x@example.co.uk"),
    "postcodes": [f"{'SW' if n % 2 else 'N'}{n % 19}{'A' * (n % 30 == 0)} {n % 9}QT" for n in range(600)],
    "a top price": drawn([4.99, 9.99, 14.99, 19.99, 24.99, 49.99, 99.99]),
    "a run of codes": [f"{n:05}" for n in (*range(300), *range(99_700, 100_000))],
    "bounds": with_rare(["<50 years", "other"], ">50 years"),
    "genotypes": drawn(["AA", "Aa", "aa"]),
    "marks": drawn([*"ABCDEFGH", "A+", "A-"]),
    "plurals": drawn(["1 mile", "2 miles", "5 miles", "3 km", "9 km"]),
    "credit notes": [f"{'C' * (n % 30 == 0)}{536_000 + n}" for n in range(6_000)],
    "a special code": [*drawn([f"AB{n}" for n in range(100, 140)]), *["POST"] * 30],
    "airlines": drawn([*STATES, "B6", "F9"], weights=[20] * 13 + [20, 1]),
    "provinces": ["北京市", "天津市", "河北省", "山西省", "辽宁省", "吉林省", "上海市", "江苏省"] * 3 + ["黑龙江省"],
    "blanks": with_rare(REGIONS, "", None, "NA"),
    "suppressed": [*amounts(), *["s"] * 20],
    "prices that end in 9": with_rare([19, 49, 99, 199, 299, 499], 999, 999, 999),
    "a long tail": [*range(1, 99), 99] * 3,
    "signs": drawn([-1, 0, 1]),
    "dry days": [*amounts(), *[0] * 300],
    "a clipped scale": [*amounts(0, 100), *[0] * 12],
    "months since 1950": days("1950-01-01", 600, "MS"),
}


@pytest.mark.parametrize("cells", RIGHT.values(), ids=RIGHT)
def test_right_cells_are_left_alone(cells):
    assert issues({"x": [None if cell is None else str(cell) for cell in cells]}) == []


@pytest.mark.parametrize("seed", range(3))
def test_names_with_true_near_spellings_are_left_alone(seed):
    random = np.random.default_rng(seed)
    starts = ["Har", "Mar", "Bar", "Wil", "Mil", "Hol", "Col", "Dal", "Ben", "Den", "Car", "Par"]
    names = [start + end for start in starts for end in ("ton", "son", "ley", "by", "ford", "den", "man", "ris", "ker")]
    assert issues({"x": drawn(random.permutation(names), 1_500, seed, 1 / np.arange(1, len(names) + 1))}) == []


def test_a_zero_is_a_placeholder_for_a_price_or_far_below_the_rest():
    table = {
        "price": [*amounts(0.1, 9), 0, 0, 0],
        "tip": [*amounts(0.1, 9), 0, 0, 0],
        "pulse": [*amounts(55, 95), 0, 0, 0],
    }
    assert {(column, check) for _, column, _, check, _ in issues(table)} == {
        ("price", "placeholder"),
        ("pulse", "placeholder"),
    }


def test_a_placeholder_is_one_finding_and_an_issue_for_each_cell():
    result = simaudit.audit(pd.DataFrame({"x": [*amounts(), *[-999] * 40]}))
    (finding,) = (finding for finding in result.findings if finding.check == "placeholder")
    assert (finding.count, finding.rows, len(result.issues)) == (40, (601, 602, 603, 604, 605), 40)


def test_percent_signs_among_plain_numbers_are_listed():
    found = simaudit.audit(CASES / "mixed_percent.csv").issues
    assert (len(found), set(found.check), found.value.str.endswith("%").all()) == (30, {"pattern"}, True)


def addresses(seed=0):
    towns = ["Leeds", "York", "Bath", "Derby", "Exeter", "Oxford", "Carlisle", "Norwich", "Preston", "Truro"]
    codes = np.array(drawn(range(40), seed=seed))
    return pd.DataFrame({"zip": 10_000 + 7 * codes, "city": np.array(towns, object)[codes % 10], "size": amounts()})


@pytest.mark.parametrize("seed", range(3))
def test_a_city_that_differs_from_its_zips_is_listed(seed):
    table = addresses(seed)
    assert issues(table) == []
    right = table.city[[3, 50, 90]].tolist()
    table.loc[[3, 50, 90], "city"] = next(town for town in table.city if town != right[0]), None, "Unknown"
    assert issues(table) == [
        (4, "city", table.city[3], "dependency", right[0]),
        (51, "city", None, "dependency", right[1]),
        (91, "city", "Unknown", "placeholder", right[2]),
    ]


def test_a_zip_that_two_cities_share_is_no_fault():
    table = addresses()
    table.loc[table.index[table.zip == 10_000][:4], "city"] = "Truro"
    assert issues(table) == []


def test_a_wrong_key_is_blamed_and_not_all_that_it_settles():
    shops = np.array(drawn(range(30)))
    table = pd.DataFrame(
        {"owner": [f"{chr(65 + n % 26) * 5} {n}" for n in shops], "code": shops + 5_000, "floor": shops % 7}
    )
    table = table[["floor", "owner", "code"]]
    right, table.loc[9, "code"] = table.code[9], 5_000 + (shops[9] + 1) % 30
    assert issues(table) == [(10, "code", str(table.code[9]), "dependency", str(right))]


def test_unrelated_columns_have_no_dependency():
    table = {name: drawn(range(size), 3_000, size) for name, size in zip("abcde", (2, 5, 50, 500, 1_500), strict=True)}
    assert issues(table | {"rare": drawn(["no fraud", "stolen"], 3_000, 9, [98, 2])}) == []


def test_the_order_of_rows_does_not_change_what_is_wrong():
    table = addresses().assign(region=drawn([*REGIONS, "NORTH", "suoth"], weights=[50] * 4 + [1, 1]))
    table.loc[::50, "city"] = None
    order = np.random.default_rng(2).permutation(len(table))
    shuffled = [(order[row - 1] + 1, *rest) for row, *rest in issues(table.iloc[order].reset_index(drop=True))]
    assert sorted(shuffled, key=str) == sorted(issues(table), key=str) != []


def test_limits_fail_a_cell_check_and_off_lists_nothing():
    messy = SAMPLES / "orders_messy.csv"
    assert not simaudit.audit(messy, config={"limits": {"spelling": 0}}).passed
    assert not simaudit.audit(messy, config={"columns": {"region": {"spelling": 0}}}).passed
    assert simaudit.audit(messy, config={"limits": {"spelling": 0.01}}).passed
    assert simaudit.audit(messy, config={"severity": {"spelling": "off"}}).issues.empty


@pytest.mark.parametrize("keeps_length", [True, False])
def test_shapes_equal_their_twin(keeps_length):
    random = np.random.default_rng(3)
    texts = ["".join(random.choice(list("ab19-- é北"), random.integers(0, 7))) for _ in range(500)]
    codes, names = _shapes(pa.array(texts, pa.large_string())[3:], keeps_length)
    assert names.take(codes).to_pylist() == [naive_cells.shape(text, keeps_length) for text in texts[3:]]


@pytest.mark.parametrize("seed", range(5))
def test_the_two_commonest_values_equal_their_twin(seed):
    keys, values = np.random.default_rng(seed).integers(0, [[40], [4]], (2, 120))
    found = _two_commonest(keys, values, np.bincount(keys, minlength=40), 4)
    assert list(zip(*found, strict=True)) == naive_cells.two_commonest(keys, values, 40)


def test_a_customers_second_order_is_not_a_wrong_id():
    customers = np.repeat(np.arange(60), 10)
    orders = np.where(np.arange(600) % 100 == 0, customers + 9_000, customers + 5_000)
    assert issues({"customer_id": customers, "order_id": orders}) == []


def test_a_price_with_discounts_is_not_settled_by_its_product():
    products = np.repeat(np.arange(30), 20)
    prices = np.where(np.arange(600) % 60 < 2, 0.85, 1) * (2.5 + products)
    assert issues({"product": [f"P{number + 100}" for number in products], "price": prices}) == []


def test_a_tendency_is_no_dependency():
    random = np.random.default_rng(0)
    mothers = np.array(drawn(STATES, 2_000))
    assert (
        issues({"mother": mothers, "father": np.where(random.random(2_000) < 0.1, drawn(STATES, 2_000, 1), mothers)})
        == []
    )


def test_a_zip_is_blamed_where_the_city_and_state_go_together():
    table = addresses()[["zip", "city"]]
    table = table.assign(county=table.city.str[::-1] + "shire")
    table.loc[9, "zip"] = next(code for code, city in zip(table.zip, table.city, strict=True) if city != table.city[9])
    assert issues(table) == [(10, "zip", str(table.zip[9]), "dependency", None)]


@pytest.mark.parametrize("further", [-9_999, -1_200, 1_985])
def test_a_wilder_value_does_not_hide_a_placeholder(further):
    placeholder = 999 if further > 0 else -999
    found = issues({"age": [*amounts(), *[placeholder] * 20, further]})
    assert [value for _, _, value, _, _ in found].count(str(placeholder)) == 20


@pytest.mark.parametrize("name", ["store_id", "customer_id"])
def test_placeholders_are_found_among_ids(name):
    assert {value for _, _, value, _, _ in issues({name: [*drawn(range(1, 30)), -999, -999]})} == {"-999"}


def test_float32_gives_the_same_issues():
    cells = np.array([*amounts(), -999.9, -999.9])
    assert issues({"x": cells.astype(np.float32)}) == issues({"x": cells}) != []
