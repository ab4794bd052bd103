"""What monitor lets pass, what it fails, and what accept changes."""

import shutil

import numpy as np
import pandas as pd
import pytest
from feeds import HISTORY, date, deliver, failed_labels, failures, fill, orders

import simaudit

DAYS = 35
TODAY = orders(DAYS)
ROW = np.arange(len(TODAY))


@pytest.fixture(scope="module")
def five_weeks(tmp_path_factory):
    path = tmp_path_factory.mktemp("filled") / HISTORY
    for number in range(DAYS):
        orders(number).to_csv(path.with_name(f"orders_{date(number):%Y-%m-%d}.csv"), index=False)
    assert failed_labels(simaudit.monitor(sorted(path.parent.glob("*.csv")), history=path, config={})) == []
    return path


@pytest.fixture
def history(five_weeks):
    shutil.copy(five_weeks, HISTORY)


def test_ordinary_days_pass_in_silence(history):
    for number in range(DAYS, DAYS + 14):
        result = deliver(orders(number), number)
        assert (result.findings, result.warnings, result.not_run, result.is_learning) == ((), (), (), False)


@pytest.mark.parametrize(
    ("broken", "wanted"),
    [
        (TODAY[ROW % 5 < 2], {("volume",)}),  # a Monday with a Sunday's rows
        (TODAY[:0], {("volume",)}),
        (pd.concat([TODAY, TODAY]), {("volume",), ("duplicates",), ("duplicates", "order_id")}),
        (TODAY.assign(order_id=TODAY.order_id.mask(ROW == 9, TODAY.order_id[8])), {("duplicates", "order_id")}),
        (TODAY.drop(columns="distance"), {("schema", "distance")}),
        (TODAY.rename(columns={"distance": "km"}), {("schema", "distance", "km")}),
        (TODAY.assign(price=TODAY.distance, distance=TODAY.price), {("schema", "price", "distance")}),
        (TODAY.assign(distance=(TODAY.distance * 1.609).round(1)), {("distribution", "distance")}),
        (TODAY.assign(distance=TODAY.distance.mask(ROW % 20 == 0)), {("nulls", "distance")}),
        (TODAY.assign(price=TODAY.price.mask(ROW % 40 == 0, -TODAY.price)), {("range", "price")}),
        (TODAY.assign(price=TODAY.price.mask(ROW == 7, 1e12)), {("range", "price")}),
        (TODAY.assign(price="$" + TODAY.price.astype(str)), {("format", "price")}),
        (TODAY.assign(shop=TODAY.shop.str.upper()), {("format", "shop")}),
        (TODAY.assign(note=TODAY.note.str[:8]), {("distribution", "note")}),
        (TODAY.assign(placed_at=TODAY.placed_at.dt.strftime("%d.%m.%Y %H:%M:%S")), {("format", "placed_at")}),
        (TODAY.assign(placed_at=TODAY.placed_at - pd.Timedelta(hours=5)), {("time", "placed_at")}),
        (TODAY.assign(placed_at=TODAY.placed_at - pd.Timedelta(days=3)), {("freshness", "placed_at")}),
        (TODAY.assign(shop=TODAY.shop.mask(ROW % 20 == 0, "abroad")), {("range", "shop")}),
        (TODAY.assign(shop=TODAY.shop.replace("west", "north")), {("segment", "shop")}),
        (TODAY.assign(price=np.roll(TODAY.price, 1)), {("relationship", "items", "price")}),
        (orders(DAYS - 1), {("freshness",)}),
    ],
    ids=lambda value: "" if isinstance(value, pd.DataFrame) else str(sorted(value)),
)
def test_a_fault_fails_and_is_named(broken, wanted, history):
    assert failures(deliver(broken, DAYS, record=False)) == wanted


def test_a_fault_in_one_segment_names_it(history):
    (finding,) = deliver(TODAY.assign(price=TODAY.price.mask(TODAY.shop == "west", TODAY.price * 100)), DAYS).findings
    assert (finding.columns, finding.segment) == (("price",), simaudit.Segment("shop", "west"))
    assert finding.observed / finding.expected == pytest.approx(100, rel=0.3)


@pytest.mark.parametrize("seed", range(6))
def test_a_fault_in_the_whole_column_names_no_segment(seed, history):
    day = orders(DAYS, seed=seed)
    for distance in (day.distance + 90, day.distance * 1.6, day.distance.mask(day.index % 3 == 0)):
        findings = deliver(day.assign(distance=distance.round(1)), DAYS, record=False).findings
        assert {(finding.columns, finding.segment) for finding in findings} == {(("distance",), None)}


def test_the_order_of_rows_and_columns_is_no_fault(history):
    assert deliver(TODAY.sort_values("price")[TODAY.columns[::-1]], DAYS).findings == ()


def test_it_says_that_it_is_learning_and_holds_the_first_batchs_formats():
    first = deliver(orders(0), 0)
    assert (first.passed, first.is_learning, first.warnings) == (True, True, ())
    assert "Learning" in first.notes[0]
    assert failures(deliver(orders(1).assign(shop=lambda day: day.shop.str.upper()), 1)) == {("format", "shop")}
    assert [deliver(orders(number), number).is_learning for number in range(2, 9)] == [True] * 5 + [False] * 2


FAULTS = {
    "unit": lambda day: day.assign(price=(day.price * 100).round()),
    "a third more": lambda day: day.assign(distance=(day.distance * 1.5).round(1)),
    "nulls": lambda day: day.assign(distance=day.distance.mask(day.index % 3 == 0)),
    "volume": lambda day: day[::3],
    "format": lambda day: day.assign(shop=day.shop.str.upper()),
    "layout": lambda day: day.assign(placed_at=day.placed_at.dt.strftime("%d.%m.%Y %H:%M:%S")),
    "schema": lambda day: day.drop(columns="items"),
    "kind": lambda day: day.assign(items=day["items"].map("{} or so x".format)),
    "segment": lambda day: day[day.shop != "west"],
    "category": lambda day: day.assign(shop=day.shop.mask(day.index % 5 == 0, "online")),
    "negatives": lambda day: day.assign(price=day.price.mask(day.index % 10 == 0, -day.price)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_keeps_failing_until_it_is_accepted_as_the_new_normal(fault, history):
    days = 30 if fault in ("a third more", "volume") else 9
    for number in range(DAYS, DAYS + days):
        result = deliver(FAULTS[fault](orders(number)), number)
        assert not result.passed
    assert result.findings[0].since == "orders_2026-02-09.csv"
    assert "2026-02-09" in result.findings[0].message
    simaudit.accept(HISTORY)
    later = range(DAYS + days, DAYS + days + 9)
    assert [failures(deliver(FAULTS[fault](orders(number)), number)) for number in later] == [set()] * 9
    if fault in ("unit", "nulls", "volume", "format", "layout"):
        assert not deliver(orders(later.stop), later.stop).passed


@pytest.mark.parametrize("fault", FAULTS)
def test_an_accepted_one_off_loosens_nothing(fault, history):
    assert not deliver(FAULTS[fault](TODAY), DAYS).passed
    assert simaudit.accept(history=HISTORY).batch.accepted
    assert deliver(orders(DAYS + 1), DAYS + 1).passed
    assert not deliver(FAULTS[fault](orders(DAYS + 2)), DAYS + 2).passed


@pytest.mark.parametrize(
    "as_text",
    [
        lambda day: np.where(day["items"] > 1, "several", "single"),
        lambda day: pd.Series(np.where(day["items"] > 2, "several", "few")).mask(day.index % 5 == 0),
        lambda day: day["items"].astype(str).mask(day.index % 10 < 4 + 2 * (day.placed_at[0].day % 2), "big"),
    ],
    ids=["one common value", "with gaps", "about half numbers"],
)
def test_one_accept_settles_a_change_from_numbers_to_text(as_text, history):
    days = {number: orders(number).assign(items=as_text) for number in range(DAYS, DAYS + 10)}
    assert failures(deliver(days.pop(DAYS), DAYS)) == {("schema", "items")}
    simaudit.accept(HISTORY)
    assert [failures(deliver(day, number)) for number, day in days.items()] == [set()] * 9


def with_gaps(day, share):
    is_lost = np.random.default_rng(len(day)).random(len(day)) < share
    return day.assign(price=day.price.mask(is_lost), distance=day.distance.mask(is_lost))


def test_a_storm_is_one_finding_and_excuses_nothing_worse():
    def weathered(number):
        return with_gaps(orders(number), np.random.default_rng(number).lognormal(-4.5, 0.8))

    fill(range(DAYS), weathered)
    assert failures(deliver(with_gaps(TODAY, 0.5), DAYS)) == {("nulls", "price", "distance")}
    simaudit.accept(HISTORY)
    assert not deliver(with_gaps(orders(DAYS + 1), 0.8), DAYS + 1, record=False).passed


def test_a_storm_in_the_first_week_excuses_no_other():
    fill(range(DAYS), lambda number: with_gaps(orders(number), 0.6 if number == 2 else 0.01))
    assert not deliver(with_gaps(TODAY, 0.5), DAYS).passed


def test_a_slow_trend_raises_no_alarm():
    def growing(number):
        day = orders(number, rows=round((200 if number % 7 >= 5 else 500) * 1.01**number))
        return day.assign(price=(day.price * 1.008**number).round(2))

    assert failed_labels(fill(range(120), growing)) == []


def test_a_month_end_spike_seen_three_times_raises_no_alarm():
    def spiking(number):
        return orders(number, rows=900 if date(number).is_month_end else 200 + number % 9)

    assert failed_labels(fill(range(150), spiking)) == ["2026-01-31", "2026-02-28", "2026-03-31"]
    assert not deliver(orders(150, rows=900), 150).passed


def test_weather_does_not_lock_the_alarm_on():
    random = np.random.default_rng(1)
    hours = np.arange(330 * 24)
    fronts = np.repeat(np.convolve(random.normal(0, 2.5, 330), 0.7 ** np.arange(8))[:330], 24)
    warmth = 11 + 12 * np.cos(2 * np.pi * hours / 8766) + 3 * np.sin(2 * np.pi * hours / 24) + fronts
    rain = random.gamma(1, 1, len(hours)) * np.repeat(random.random(330) < 0.2, 24) * (random.random(len(hours)) < 0.4)
    times = pd.Timestamp("2025-07-15") + pd.to_timedelta(hours, unit="h")
    table = pd.DataFrame({"at": times, "celsius": warmth.round(1), "rain": rain.round(1), "month": times.month})
    assert len(failed_labels(simaudit.monitor(table, every="day"))) <= 10


def snapshot(number):
    random = np.random.default_rng(2)
    sizes, growth = random.lognormal(6, 1.5, 200), random.uniform(0.005, 0.03, 200)
    cases = (sizes * (1 + growth * number)).round()
    stamps = date(number) + pd.Timedelta(hours=4) + pd.to_timedelta(random.choice([0, 7, 14], 200), unit="min")
    return pd.DataFrame(
        {"county_id": np.arange(200), "updated": stamps, "cases": cases, "deaths": (cases / 50).round()}
    )


def test_snapshots_whose_totals_only_grow():
    assert failed_labels(fill(range(60), snapshot)) == []
    assert ("distribution", "deaths") in failures(deliver(snapshot(60).assign(deaths=0), 60, record=False))
    assert failures(deliver(snapshot(60)[:170], 60, record=False)) == {("volume",)}


def test_an_hourly_feed_learns_its_nights_and_weekends():
    def hour(number, busy=True):
        start = date(0) + pd.Timedelta(hours=number)
        rows = (150 if busy and 8 <= start.hour < 20 else 30) // (2 if start.weekday() >= 5 else 1)
        return orders(number, np.random.default_rng(number).poisson(rows), start=start, hours=(0, 1))[
            ["placed_at", "price"]
        ]

    last = 16 * 24 + 12
    assert len(failed_labels(fill(range(last), hour, every="hour"))) <= 2
    at = date(0) + pd.Timedelta(hours=last)
    assert simaudit.monitor(hour(last), HISTORY, record=False, at=at).passed
    assert failures(simaudit.monitor(hour(last, busy=False), HISTORY, record=False, at=at)) == {("volume",)}


def test_a_monthly_feed():
    def month(number, factor=1):
        start = pd.Timestamp("2024-01-01") + pd.DateOffset(months=number)
        rows = orders(number, 20 * start.days_in_month, start=start, hours=(0, 24 * start.days_in_month))
        rows.assign(price=rows.price * factor).to_csv(f"sales-{start:%Y-%m}.csv", index=False)
        return f"sales-{start:%Y-%m}.csv"

    result = simaudit.monitor([month(number) for number in range(15)], HISTORY)
    assert [batch.findings for batch in result.batches] == [()] * 15
    assert failures(simaudit.monitor(month(15, 2), HISTORY)) == {("distribution", "price")}


def test_days_with_no_delivery():
    weekdays = [number for number in range(DAYS) if number % 7 < 5]
    assert [batch.findings for batch in fill(weekdays).batches] == [()] * len(weekdays)
    (finding,) = deliver(orders(DAYS + 2), DAYS + 2).findings
    assert (finding.check, finding.severity) == ("freshness", "warn")


def test_a_day_that_an_unbroken_feed_skips_fails():
    result = fill([number for number in range(DAYS) if number != 30], history=None)
    assert [(batch.label, batch.rows) for batch in result.batches if not batch.passed] == [("2026-02-04", 0)]


def test_empty_files_on_days_off_are_learned():
    results = [deliver(orders(number)[: 0 if number % 7 == 6 else None], number) for number in range(29)]
    assert all(result.passed for result in results)
    assert not deliver(orders(29)[:0], 29).passed


def test_a_late_file_is_judged_in_its_own_place(history):
    assert deliver(orders(DAYS + 1), DAYS + 1).passed
    assert not deliver(orders(DAYS, rows=200), DAYS, record=False).passed
    oldest = orders(-2).assign(
        order_id=lambda day: day.order_id + 400_000, note=lambda day: day.note.str.replace(" -", " ")
    )
    assert deliver(TODAY, DAYS).findings == deliver(oldest, -2).findings == ()
    labels = [batch.label for batch in simaudit.monitor(history=HISTORY).batches]
    assert labels == sorted(labels)


def test_another_feeds_file_fails_on_schema_and_teaches_nothing(history):
    for number in range(DAYS, DAYS + 9):
        foreign = snapshot(number).assign(price=5000.0 + np.arange(200))
        assert {finding.check for finding in deliver(foreign, number).findings} == {"schema"}
    assert failures(deliver(orders(DAYS + 9), DAYS + 9)) == set()


def test_settings_reach_the_judge(history):
    broken = FAULTS["nulls"](TODAY)
    assert deliver(broken, DAYS, record=False, floor={"nulls": 0.5, "segment": 0.9}).findings == ()
    result = deliver(broken, DAYS, record=False, config={"severity": {"nulls": "warn", "segment": "off"}})
    assert (result.passed, result.findings[0].severity) == (True, "warn")
    assert deliver(broken, DAYS, record=False, config={"ignore": ["distance"]}).findings == ()
