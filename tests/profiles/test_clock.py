import numpy as np
import pandas as pd
import pytest

import simaudit


def day_of(day, rows=400, days=1, **columns):
    random = np.random.default_rng(pd.Timestamp(day).day_of_year)
    times = pd.Timestamp(day) + pd.to_timedelta(np.sort(random.integers(0, 86_400 * days, rows)), unit="s")
    return pd.DataFrame({"at": times, "price": random.lognormal(3, 0.6, rows).round(2)}).assign(**columns)


def mostly(value):
    return lambda frame: np.random.default_rng(frame["at"][0].day).choice([value, 7, 9], len(frame), p=[0.7, 0.2, 0.1])


def verdicts(frames):
    return [simaudit.monitor(frame, history="history", at=str(frame["at"][0].date())).passed for frame in frames]


@pytest.mark.parametrize(("month", "value"), [("02", 1), ("05", 2), ("05", 5), ("05", 2025)])
def test_a_column_that_is_mostly_the_quarter_or_the_month_is_checked(month, value):
    before, now = (day_of(f"2025-{month}-{day}", quantity=mostly(value)) for day in (12, 13))
    assert simaudit.detect_drift(before, now).passed
    assert not simaudit.detect_drift(before, now.assign(quantity=value)).passed
    assert not simaudit.detect_drift(before, now.replace({"quantity": {7: 700, 9: 900}})).passed


@pytest.mark.parametrize(("usual", "broken"), [(mostly(1), 1), (1, 100)])
def test_monitor_checks_a_column_of_ones_in_the_first_quarter(usual, broken):
    frames = [day_of(day, quantity=usual) for day in pd.date_range("2025-02-03", periods=12)]
    assert verdicts([*frames, day_of("2025-02-15", quantity=broken)]) == [True] * 12 + [False]


def test_labels_of_the_calendar_move_on_whatever_their_names():
    labels = {
        "billing_month": lambda frame: (frame["at"] - pd.DateOffset(months=1)).dt.strftime("%B"),
        "order_week": lambda frame: frame["at"].dt.strftime("W%V"),
        "period": lambda frame: frame["at"].dt.strftime("%b"),
        "slot": lambda frame: frame["at"].dt.day_name(),
        "monat": lambda frame: frame["at"].dt.month,
        "tag": lambda frame: frame["at"].dt.day,
        "order_qtr": lambda frame: frame["at"].dt.quarter,
    }
    assert all(verdicts(day_of(day, **labels) for day in pd.date_range("2025-09-19", periods=16)))


@pytest.mark.parametrize(("name", "old", "new"), [("month_label", "Januar", "Oktober"), ("billing_month", 9, 10)])
def test_a_named_label_needs_no_time_column(name, old, new):
    before, now = (day_of(day, **{name: label}) for day, label in (("2025-03-03", old), ("2025-04-07", new)))
    assert simaudit.detect_drift(before.drop(columns="at"), now.drop(columns="at")).passed


def test_a_long_reference_shows_which_columns_follow_the_clock():
    before, now = (
        day_of(*span, m=lambda frame: frame["at"].dt.month) for span in (("2025-01-01", 900, 150), ("2025-06-09",))
    )
    assert simaudit.detect_drift(before, now).passed


@pytest.mark.parametrize("name", ["sales_per_month", "days_late", "orders_last_week", "signup_month", "birth_month"])
def test_measures_with_a_calendar_word_are_checked(name):
    before, now = (day_of(f"2025-02-{day}", **{name: mostly(2)}) for day in (12, 13))
    assert not simaudit.detect_drift(before, now.assign(**{name: 2})).passed
