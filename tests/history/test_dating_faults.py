"""Feeds whose dates go wrong, and ordinary ones that only look so."""

import time

import pandas as pd
import pytest
from feeds import HISTORY, date, deliver, failed_labels, failures, fill, orders

import simaudit

DAY = 86_400
STALE = {("freshness",)}


@pytest.fixture
def night(monkeypatch):
    """Call the result to deliver today.csv, a day after the last by the wall clock."""
    real, moved = time.time, [0]
    monkeypatch.setattr("time.time", lambda: real() + moved[0])

    def run(frame, days=1):
        moved[0] += days * DAY
        frame.to_csv("today.csv", index=False)
        return simaudit.monitor("today.csv", HISTORY)

    return run


def shifted(frame, **by):
    return frame.assign(placed_at=frame.placed_at + pd.Timedelta(**by))


@pytest.mark.parametrize("stuck", [4, 1])
def test_a_feed_stuck_on_an_old_day_fails_each_night_as_one_episode(stuck, night):
    assert all(night(orders(number)).passed for number in range(5))
    for seed in range(1, 10):
        assert failures(night(orders(stuck, seed=seed))) == STALE
    assert len(simaudit.monitor(history=HISTORY).episodes) == 1
    assert night(orders(14)).findings == ()


@pytest.mark.parametrize(("days", "wanted"), [(365, STALE), (30, STALE), (7, set())])
def test_one_file_dated_ahead_does_not_fail_the_nights_after(days, wanted, night):
    assert all(night(orders(number)).passed for number in range(9))
    assert failures(night(shifted(orders(9), days=days))) == wanted
    assert all(night(orders(number)).passed for number in range(10, 18))
    assert simaudit.monitor(history=HISTORY).passed


def test_one_late_day_does_not_excuse_old_rows(night):
    assert all(night(orders(number)).passed for number in (*range(9), 10, 9, 11))
    assert failures(night(orders(3, seed=1))) == STALE


def test_a_feed_may_resume_after_a_pause_or_an_accepted_leap(night):
    assert all(night(orders(number)).passed for number in range(4))
    assert night(orders(63), days=60).passed
    assert failures(night(orders(400))) == STALE
    simaudit.accept(HISTORY)
    assert all(night(orders(number)).passed for number in (401, 402))


@pytest.mark.parametrize(("number", "warnings"), [(10, 0), (11, 0), (12, 1)])
def test_nightly_files_carry_on_from_windows(number, warnings, night):
    fill(range(10))
    assert len(night(orders(number)).findings) == warnings


@pytest.mark.parametrize("step", [pd.offsets.MonthBegin(-1), pd.offsets.MonthEnd(0)])
def test_a_date_that_steps_each_month_passes(step):
    assert failed_labels(fill(range(12, 34), lambda n: orders(n).assign(period=date(n) + step))) == []


def test_a_second_time_that_tracked_the_date_still_fails():
    def packed(number, **by):
        return orders(number).assign(packed_at=lambda frame: frame.placed_at + pd.Timedelta(minutes=30, **by))

    fill(range(10), packed)
    for by, advice in (({"hours": 5}, "time zone"), ({"days": 59}, "Check the dates")):
        result = deliver(packed(10, **by), 10, record=False)
        assert failures(result) == {("time", "packed_at")}
        assert advice in result.findings[0].message


def test_a_zone_is_blamed_only_when_both_ends_moved():
    fill(range(10))
    today = orders(10)
    for broken in (today[today.placed_at.dt.hour < 15], pd.concat([orders(9)[:250], today[250:]])):
        (message,) = (f.message for f in deliver(broken, 10, record=False).findings if f.check == "time")
        assert "cut off" in message


@pytest.mark.parametrize(
    ("layout", "days", "has_times", "options", "is_read"),
    [
        ("%m-%d-%Y", range(5, 10), False, {}, True),
        ("%d.%m.%Y", range(5, 10), False, {}, True),
        ("%m-%d-%Y", range(3), True, {}, True),
        ("%m-%d-%Y", range(3), False, {"day_first": False}, True),
        ("%m-%d-%Y", range(3), False, {}, False),
    ],
)
def test_names_with_the_year_last(layout, days, has_times, options, is_read):
    def write(number):
        name = f"{date(number):{layout}}.csv"
        orders(number).drop(columns=[] if has_times else "placed_at").to_csv(name, index=False)
        return name

    result = simaudit.monitor([write(number) for number in days], HISTORY, **options)
    assert any("ambiguous" in warning for warning in result.warnings) != is_read
    if is_read:
        assert [batch.time for batch in result.batches] == [f"{date(number):%Y-%m-%d}" for number in days]
        assert simaudit.monitor(write(29), HISTORY).batches[0].time == "2026-02-03"  # by the history


def test_drift_fails_on_seconds_read_as_milliseconds_and_not_on_an_earlier_period():
    today = orders(1)
    seconds = today.placed_at.astype("datetime64[s]").astype("int64")
    result = simaudit.detect_drift(orders(0), today.assign(placed_at=pd.to_datetime(seconds, unit="ms")))
    assert failures(result) == {("time", "placed_at")}
    assert simaudit.detect_drift(orders(0), shifted(today, days=-30 * 365)).passed


@pytest.mark.parametrize("first", ["12345", "2025-01-01"])
def test_one_cell_does_not_fix_a_kind(first):
    remarks = {0: [first], 3: ["call back"], 8: ["refund"], 9: ["777", "see ticket"]}
    for number in range(11):
        result = deliver(orders(number).assign(remark=pd.Series(remarks.get(number, []), dtype=object)), number)
        assert (result.findings, result.warnings) == ((), ())


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": "note,price,distance"},
        {"columns": ["shop", "items"]},
        {"kind": {"shop": "id"}},
        {"kind": {"items": "text"}},
    ],
    ids=str,
)
def test_a_change_of_options_does_not_fail_clean_data(options):
    fill(range(9))
    for number in range(9, 21):
        assert deliver(orders(number), number, **options).findings == ()
    assert deliver(orders(21), 21).findings == ()
