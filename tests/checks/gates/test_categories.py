"""Which categories a finding may quote, and those that keep replacing each other."""

import numpy as np
import pandas as pd
import pytest
from feeds import HISTORY, deliver, failures, fill, orders

import simaudit


def statuses(*values):
    return pd.DataFrame({"status": [value for value, rows in values for _ in range(rows)]})


def strays(count, spelled="ann"):
    return [(f"{spelled}{chr(97 + at // 26)}{chr(97 + at % 26)}", 1 + at % 4) for at in range(count)]


USUAL = ("paid", 600), ("open", 400)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (USUAL, (*USUAL, *strays(40))),
        (USUAL, (*USUAL, *strays(40, "Ann"))),
        (USUAL, (("paid", 4), ("annaa", 4), ("annab", 4))),
        (USUAL, (("annaa", 4),)),
        ((("paid", 20), ("open", 20), *strays(8)), USUAL),
        ((("paid", 20), ("open", 20), ("annaa", 4)), USUAL),
    ],
    ids=["new", "in another case", "in a small table", "constant", "gone", "vanished"],
)
def test_no_finding_quotes_a_category_of_under_five_rows(before, now):
    result = simaudit.detect_drift(statuses(*before), statuses(*now), config={"severity": {"rows": "off"}})
    assert not result.passed
    assert "ann" not in str(result.to_dict()["findings"]).lower()


def test_a_new_category_that_five_rows_share_is_quoted():
    result = simaudit.detect_drift(statuses(*USUAL), statuses(*USUAL, ("lost", 5), *strays(40)))
    assert any("never had: 'lost' and 40 more" in finding.message for finding in result.findings)


def with_coupons(number, codes=1, share=0.3):
    day, random = orders(number), np.random.default_rng(number)
    coupons = random.choice([f"SAVE{10 + number // 7}{letter}" for letter in "ABCD"[:codes]], len(day))
    return day[["placed_at", "price"]].assign(coupon=np.where(random.random(len(day)) < share, coupons, "NOCODE0"))


def failed_days(result):
    return [number for number, batch in enumerate(result.batches) if not batch.passed]


@pytest.mark.parametrize(("codes", "share", "days"), [(1, 1, 45), (1, 0.3, 45), (4, 0.5, 140)])
def test_the_code_of_the_week_passes_from_its_third_replacement(codes, share, days):
    assert failed_days(fill(range(days), lambda number: with_coupons(number, codes, share))) == list(range(7, 21))


def test_a_lasting_category_beside_the_codes_is_still_checked():
    fill(range(38), with_coupons)
    assert deliver(with_coupons(38), 38, record=False).passed
    assert failures(deliver(with_coupons(38, share=1), 38, record=False)) == {("distribution", "coupon")}


@pytest.mark.parametrize("share", [0.2, 1])
def test_other_junk_each_day_keeps_failing(share):
    def day(number):
        found = orders(number)
        is_junk = (found.index < share * len(found)) & (number >= 10)
        return found.assign(shop=found.shop.mask(is_junk, f"run{chr(97 + number - 10)}x"))

    assert failed_days(fill(range(30), day)) == list(range(10, 30))


def test_junk_now_and_then_replaces_nothing():
    def day(number):
        found = orders(number)
        return found.assign(shop=found.shop.mask((found.index % 5 == 0) & (number % 9 == 0), "jkmnp"[number // 9] * 4))

    assert failed_days(fill(range(40), day, HISTORY)) == [9, 18, 27, 36]
