"""drift against a reference that spans many windows."""

import numpy as np
import pandas as pd
import pytest
from conftest import CASES
from feeds import date, failures, orders

import simaudit


def seasonal(weeks):
    random = np.random.default_rng(10)
    hours = np.arange(weeks * 168)
    level = np.repeat(random.normal(0, 0.4, weeks), 168)
    times = pd.Timestamp("2025-01-06") + pd.to_timedelta(hours, unit="h")
    return pd.DataFrame(
        {"at": times, "load": 20 + level + random.normal(size=len(hours)), "noise": random.normal(size=len(hours))}
    )


@pytest.fixture(params=["table", "baseline"])
def stored(request):
    return lambda frame: frame if request.param == "table" else simaudit.save_baseline(frame, "known.parquet").output


def test_weeks_that_differ_by_nature_pass(stored):
    frame = seasonal(50)
    history, weeks = stored(frame[: 40 * 168]), [frame[at * 168 : (at + 1) * 168] for at in range(40, 50)]
    assert all(simaudit.detect_drift(history, week).passed for week in weeks)
    assert sum(not simaudit.detect_drift(history, week, time=False).passed for week in weeks) >= 4
    result = simaudit.detect_drift(history, weeks[0].assign(load=weeks[0].load / 2))
    assert failures(result) == {("distribution", "load")}
    assert "40 windows of 7 days" in result.notes[0]


@pytest.mark.parametrize("week", [2, 9, 29])
def test_a_past_incident_does_not_excuse_the_next(week, stored):
    frame = seasonal(31)
    history, now = frame[:-168].copy(), frame[-168:]
    history.loc[168 * week : 168 * week + 90, "noise"] = np.nan
    broken = now.assign(noise=now.noise.mask(np.arange(168) % 5 > 0))
    assert failures(simaudit.detect_drift(stored(history), broken)) == {("nulls", "noise")}


def test_naming_the_time_column_compares_the_count_with_one_window():
    frame = seasonal(31)
    assert "--time at" in simaudit.detect_drift(frame[:-168], frame[-168:]).findings[0].message
    assert simaudit.detect_drift(frame[:-168], frame[-168:], time="at").findings == ()
    (finding,) = simaudit.detect_drift(frame[:-168], frame[-168::3], time="at").findings
    assert (finding.check, finding.severity, finding.expected) == ("rows", "warn", pytest.approx(168))


def test_a_usual_day_is_a_calendar_day():
    history = pd.concat(orders(number, rows=900) for number in range(28))
    (finding,) = simaudit.detect_drift(history, orders(28, rows=300), time="placed_at").findings
    assert finding.expected == pytest.approx(900)


def test_a_month_end_that_every_month_has_is_silent():
    result = simaudit.detect_drift(CASES / "monthend_ref.csv", CASES / "monthend_cur.csv", time="day")
    assert (result.findings, result.not_run, result.warnings) == ((), (), ())


@pytest.mark.parametrize("days", [1, 20])
def test_a_snapshots_few_timestamps_are_no_windows(days):
    def snapshot(number):
        quarters = np.arange(400) // 20
        deaths = np.random.default_rng(number).poisson(quarters**2 / 4)
        return pd.DataFrame({"updated": date(number) + pd.to_timedelta(15 * quarters, unit="min"), "deaths": deaths})

    reference, now = pd.concat(map(snapshot, range(days))), snapshot(days)
    broken = now.assign(deaths=0, updated=date(days) + pd.Timedelta(hours=4))
    assert ("distribution", "deaths") in failures(simaudit.detect_drift(reference, broken))


@pytest.mark.parametrize("layout", ["%d/%m/%Y %H:%M:%S", "%b %d, %Y %H:%M:%S"])
def test_another_date_format_keeps_the_windows(layout):
    history, today = pd.concat(map(orders, range(28))), orders(28)
    history.to_csv("history.csv", index=False)
    today.assign(placed_at=today.placed_at.dt.strftime(layout)).to_csv("today.csv", index=False)
    result = simaudit.detect_drift("history.csv", "today.csv", time="placed_at")
    assert [(finding.check, finding.severity) for finding in result.findings] == [("format", "warn")]
    assert "28 windows of 1 day" in result.notes[0]
