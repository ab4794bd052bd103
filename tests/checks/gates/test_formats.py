"""The format and time checks of drift, on text files, streams and baselines."""

import numpy as np
import pandas as pd
import pytest
from conftest import CASES
from feeds import failures

import simaudit

ROWS = 2400
EVERY = np.arange(ROWS)


def table(seed, start):
    random = np.random.default_rng(seed)
    seconds = np.sort(random.integers(0, 7, ROWS) * 86_400 + random.normal(13, 2.5, ROWS).clip(0, 23.9) * 3600)
    placed = pd.Timestamp("2026-03-13") + pd.to_timedelta(7 * 86_400 * (start > 0) + seconds.round(), unit="s")
    words = ["crème", "green", "wooden", "large", "teapot", "bracket", "with lid"]
    return pd.DataFrame(
        {
            "order_id": 98_000 + start + EVERY,
            "placed_at": placed,
            "month": placed.month,
            "day": placed.day,
            "customer_id": random.integers(12_000, 18_000, ROWS).astype(float),
            "store_id": random.integers(1, 21, ROWS),
            "email": [f"user{number}@example.org" for number in start + EVERY],
            "title": [" ".join(random.choice(words, 4)) for _ in EVERY],
            "zip": random.choice(["00501", "02134", "10001", "60601", "94105"], ROWS),
            "country": random.choice(["DE", "FR", "GB"], ROWS),
            "born": pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(0, 18_000, ROWS), unit="D"),
            "is_gift": random.random(ROWS) < 0.3,
            "price": random.lognormal(3, 0.5, ROWS).round(2),
            "weight": [f"{value:.1f} kg" for value in random.gamma(4, 1, ROWS)],
        }
    )


BEFORE, NOW = table(1, 0), table(2, ROWS)


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    folder = tmp_path_factory.mktemp("references")
    BEFORE.to_csv(folder / "text.csv", index=False)
    BEFORE.to_parquet(folder / "typed.parquet")
    simaudit.save_baseline(folder / "text.csv", folder / "baseline.parquet", config={})
    return {path.stem: path for path in folder.iterdir()}


@pytest.fixture(params=["text", "typed", "baseline", "streamed"])
def against(request, references, streaming):
    if request.param == "streamed":
        streaming()

    def run(frame, sep=",", **options):
        frame.to_csv("now.csv", index=False, sep=sep)
        return simaudit.detect_drift(references.get(request.param, references["text"]), "now.csv", **options)

    run.is_typed = request.param == "typed"
    return run


def test_the_next_week_is_silent(against):
    result = against(NOW, sep="\t")
    assert (result.findings, result.not_run, result.warnings) == ((), (), ())


@pytest.mark.parametrize(
    ("name", "cells", "check", "words"),
    [
        ("price", "$" + NOW.price.astype(str), "format", "with no unit, and are now in $"),
        ("weight", NOW.weight.str.replace("kg", "g"), "format", "in kg, and are now in g"),
        ("weight", NOW.weight.mask(EVERY % 20 == 0, "900 g"), "format", "in g: 0% → 5%"),
        ("price", NOW.price.round(), "format", "decimals"),
        ("price", NOW.price.round(1), "format", "two decimals"),
        ("price", NOW.price.astype(object).mask(EVERY % 25 == 0, "#REF!"), "format", "Unreadable cells 0% → 4%"),
        ("price", NOW.price.mask(EVERY % 25 == 0, -0.01), "range", "below zero"),
        ("price", NOW.price.mask(EVERY == 77, 1e12), "range", "1,000,000,000,000"),
        ("customer_id", "CUST-" + NOW.customer_id.astype(int).astype(str), "format", "letters, digits and '-'"),
        ("customer_id", NOW.customer_id // 100, "format", "length"),
        ("customer_id", 14_620, "distribution", "same value"),
        ("store_id", 7, "distribution", "Every value is now '7'"),
        ("email", NOW.price, "format", "digits and '.'"),
        ("email", NOW.email.str.upper(), "format", "upper case"),
        ("title", NOW.title.str[:18].str.strip(), "format", "character"),
        ("title", NOW.title.mask(EVERY % 10 == 0, NOW.title.str.replace("è", "Ã¨")), "format", "garbled"),
        ("title", NOW.title.str.replace("è", "?"), "format", "ASCII"),
        ("zip", NOW.zip.astype(int), "format", "leading zeros"),
        ("country", NOW.country.str.lower(), "format", "lower case, such as"),
        ("placed_at", "9999-12-31", "time", "Placeholder"),
        ("placed_at", "2025-19-39", "schema", "time column"),
        ("placed_at", NOW.placed_at.mask(EVERY % 20 == 0, pd.Timestamp(0)), "time", "1970-01-01"),
        ("placed_at", NOW.placed_at.mask(EVERY % 20 == 0, pd.Timestamp("2062-03-20")), "time", "2062"),
        ("placed_at", NOW.placed_at + pd.DateOffset(years=36), "time", "ahead"),
        ("placed_at", NOW.placed_at[5], "time", "One time now fills 100%"),
        ("placed_at", NOW.placed_at + pd.Timedelta(hours=5), "time", "5 hours"),
        ("born", NOW.born - pd.DateOffset(years=12), "time", "80%"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_change_that_loses_something_fails(name, cells, check, words, against):
    result = against(NOW.assign(**{name: cells}))
    assert failures(result) == {(check, name)}
    assert words in result.findings[0].message
    assert result.findings[0].expected != result.findings[0].observed


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("placed_at", NOW.placed_at.dt.strftime("%d/%m/%Y %H:%M:%S")),
        ("placed_at", NOW.placed_at.astype("datetime64[s]").astype(int)),
        ("price", NOW.price.astype(str).str.replace(".", ",")),
        ("is_gift", NOW.is_gift.map({True: "yes", False: "no"})),
        ("country", NOW.country + "  "),
    ],
    ids=["layout", "epoch", "comma", "yes", "padding"],
)
def test_a_respelling_warns_and_the_values_stay(name, cells, against):
    found = [
        (finding.severity, finding.check, *finding.columns) for finding in against(NOW.assign(**{name: cells})).findings
    ]
    assert found == ([] if against.is_typed and name != "country" else [("warn", "format", name)])


def test_ids_written_as_floats_are_the_same_ids(against):
    assert against(NOW.assign(customer_id=NOW.customer_id.astype(int), store_id=NOW.store_id * 1.0)).findings == ()


def test_part_of_a_day_has_no_time_of_day():
    morning, evening = (frame[frame.placed_at.dt.day == day] for frame, day in ((BEFORE, 13), (NOW, 20)))
    morning, evening = morning[morning.placed_at.dt.hour < 13], evening[evening.placed_at.dt.hour >= 13]
    assert simaudit.detect_drift(morning, evening).passed


def test_a_rising_number_is_expected_to_move_but_a_sorted_price_is_not():
    def invoices(start):
        return pd.DataFrame({"n": start + np.random.default_rng(start).integers(1, 4, 500).cumsum()})

    assert simaudit.detect_drift(invoices(7_000), invoices(8_100)).findings == ()
    prices = BEFORE[["price"]].sort_values("price")
    assert not simaudit.detect_drift(prices, prices * 100).passed
    assert not simaudit.detect_drift(prices, prices + 10).passed


def test_a_year_that_is_not_the_clocks_is_compared():
    cars = BEFORE[["placed_at"]].assign(year=2000 + EVERY % 20)
    assert failures(simaudit.detect_drift(cars, NOW[["placed_at"]].assign(year=2010 + EVERY % 10))) == {
        ("distribution", "year")
    }


@pytest.mark.parametrize(
    ("case", "wanted"), [("zip", {("format", "zip")}), ("birth", {("time", "birth_date")}), ("invoices", set())]
)
def test_zips_and_birth_dates_that_broke_fail_and_later_invoices_pass(case, wanted):
    assert failures(simaudit.detect_drift(CASES / f"{case}_ref.csv", CASES / f"{case}_cur.csv")) == wanted
