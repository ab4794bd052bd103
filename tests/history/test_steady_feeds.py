"""What has been steady is held tightly, and what only looks steady is not."""

import numpy as np
import pandas as pd
import pytest
from feeds import date, deliver, failed_labels, failures, fill, orders

import simaudit

PLACES = 200
GROWTH = np.random.default_rng(0).poisson(np.geomspace(1, 300, PLACES), (60, PLACES))


def totals(number, of_day=None):
    cases = 100 * GROWTH[0] + GROWTH[: 1 + (number if of_day is None else of_day)].sum(axis=0)
    return pd.DataFrame({"day": date(number), "place": [f"place {at}" for at in range(PLACES)], "cases": cases})


def test_running_totals_must_grow_and_keep_their_rows():
    assert failed_labels(fill(range(40), totals)) == []
    assert deliver(totals(40), 40, record=False).findings == ()
    for stale in (39, 33):
        assert failures(deliver(totals(40, stale), 40, record=False)) == {("distribution", "cases")}
    assert ("volume",) in failures(deliver(totals(40)[18:], 40, record=False))


def test_totals_that_start_over_each_month_may_fall():
    def this_month(number):
        return totals(number).assign(cases=GROWTH[: date(number).day].sum(axis=0))

    messages = [f.message for batch in fill(range(27, 100), this_month).batches for f in batch.findings]
    assert not any(message.startswith("Total") for message in messages)


@pytest.mark.parametrize(
    ("fault", "wanted"),
    [
        (lambda day: day.assign(price=day.price * 100), ("distribution", "price")),
        (lambda day: day.assign(distance=day.distance.mask(day.index % 5 > 0)), ("nulls", "distance")),
    ],
)
def test_a_gross_fault_in_the_first_week_excuses_no_later_one(fault, wanted):
    fill(range(12), lambda number: fault(orders(number)) if number == 3 else orders(number))
    assert wanted in failures(deliver(fault(orders(12)), 12, record=False))
    assert deliver(orders(12), 12).findings == ()


def test_a_value_that_every_row_repeats_is_no_evidence_of_a_format():
    def stamped(number):
        return orders(number).assign(rate=[1.1, 1.12, 1.11, 1.13][number % 4], run=f"run-{92 + number}")

    assert [f for batch in fill(range(14), stamped).batches for f in batch.findings if f.check == "format"] == []


def with_customers(number, customers=5_000):
    day = orders(number)
    return day.assign(customer_id=np.random.default_rng(number).integers(0, customers, len(day)) * 7 + 10_000)


@pytest.mark.parametrize(
    ("broken", "wanted"),
    [
        (with_customers(14, 5), ("distribution", "customer_id")),
        (
            with_customers(14).assign(distance=lambda day: day.distance.mask(day.index == 7, -999)),
            ("range", "distance"),
        ),
    ],
)
def test_few_ids_and_one_placeholder_fail_both_gates(broken, wanted):
    fill(range(14), with_customers)
    assert failures(deliver(broken, 14)) == failures(simaudit.detect_drift(with_customers(7), broken)) == {wanted}


@pytest.mark.parametrize("constant", ["ERROR", "0", "x", "NORTH", "[redacted]"])
def test_a_category_that_turns_into_one_new_value_fails(constant):
    result = simaudit.detect_drift(orders(0, 2_000), orders(1, 2_000).assign(shop=constant))
    assert {name for _, *names in failures(result) for name in names} == {"shop"}


def test_times_that_lose_their_dates_fail():
    clock = orders(1).assign(placed_at=lambda day: day.placed_at.dt.strftime("%H:%M"))
    orders(0).to_csv("before.csv", index=False)
    clock.to_csv("after.csv", index=False)
    assert ("format", "placed_at") in failures(simaudit.detect_drift("before.csv", "after.csv"))


def test_a_months_name_may_lose_its_accent():
    march, april = orders(60).assign(month="März"), orders(95).assign(month="April")
    assert failures(simaudit.detect_drift(march, april)) == set()
