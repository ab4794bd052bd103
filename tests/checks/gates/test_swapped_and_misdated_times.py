"""Time columns that swap, and times in the wrong year."""

import numpy as np
import pandas as pd
import pytest
from feeds import HISTORY, failures, fill, orders

import simaudit


def shipped(number, minutes=30):
    day = orders(number)
    lags = np.random.default_rng(number).gamma(4, minutes * 15, len(day)).astype(int)
    return day[["placed_at", "price"]].assign(shipped_at=day.placed_at + pd.to_timedelta(lags, unit="s"))


def week(number, minutes=30):
    return pd.concat([shipped(day, minutes) for day in range(7 * number, 7 * number + 7)], ignore_index=True)


def swapped(table):
    return table.assign(placed_at=table.shipped_at, shipped_at=table.placed_at)


def moved(table, years):
    return table.assign(
        placed_at=table.placed_at.mask(table.index % 20 == 0, table.placed_at + pd.DateOffset(years=years))
    )


@pytest.mark.parametrize("minutes", [30, 3000])
@pytest.mark.parametrize("is_baseline", [False, True])
def test_swapped_times_are_one_finding(minutes, is_baseline):
    known = simaudit.save_baseline(week(0, minutes), "known.parquet").output if is_baseline else week(0, minutes)
    assert simaudit.detect_drift(known, week(1, minutes)).passed
    assert failures(simaudit.detect_drift(known, swapped(week(1, minutes)))) == {("schema", "placed_at", "shipped_at")}


def test_passing_a_deadline_is_no_swap():
    before, now = (week(number).assign(shipped_at=pd.Timestamp("2026-01-12")) for number in (0, 1))
    assert simaudit.detect_drift(before, now).passed


@pytest.mark.parametrize("years", [-2, 1, 3, 5])
def test_a_few_times_in_another_year_fail(years):
    (finding,) = simaudit.detect_drift(week(0), moved(week(1), years)).findings
    assert (finding.check, finding.columns, finding.observed) == ("time", ("placed_at",), pytest.approx(0.05, rel=0.02))


def test_a_long_tail_has_gaps_in_a_small_table_and_passes():
    def due(seed, rows):
        random = np.random.default_rng(seed)
        days = np.where(np.arange(rows) % 25 == 0, random.integers(30, 1500, rows), random.integers(0, 30, rows))
        return pd.DataFrame({"due": pd.Timestamp("2026-01-05") + pd.to_timedelta(days + 7 * seed, unit="D")})

    assert all(simaudit.detect_drift(due(0, 20_000), due(seed, 150), time=False).passed for seed in range(1, 6))


def test_monitor_sees_both_in_a_file_with_no_date():
    fill(range(21), shipped)
    today = shipped(21)
    found = [
        failures(simaudit.monitor(table, HISTORY, record=False)) for table in (today, swapped(today), moved(today, 2))
    ]
    assert found == [set(), {("schema", "placed_at", "shipped_at")}, {("time", "placed_at")}]
