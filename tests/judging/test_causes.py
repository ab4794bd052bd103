"""Findings name their cause, and settings change only what they name."""

import numpy as np
import pandas as pd
import pytest
from feeds import failures

import simaudit


def table(seed, rows=20_000):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "shop": random.choice(list("ABCDEF"), rows, p=[0.3, 0.3, 0.2, 0.1, 0.07, 0.03]),
            "channel": random.choice(["web", "app"], rows),
            "floor": random.integers(1, 9, rows),
            "price": random.lognormal(3, 0.5, rows),
            "weight": random.normal(500, 50, rows),
            "city": random.choice([f"town {letter}" for letter in "klmnopqrstuvwxyz"], rows),
        }
    )


BEFORE, NOW = table(1), table(2)
IN_F, EVERY = NOW.shop == "F", np.arange(len(NOW))


@pytest.fixture(params=["table", "baseline"])
def against(request):
    known = BEFORE if request.param == "table" else simaudit.save_baseline(BEFORE, "known.parquet").output
    return lambda frame, **options: simaudit.detect_drift(known, frame, **options)


@pytest.mark.parametrize(
    "broken",
    [
        NOW.assign(weight=NOW.weight + 35 * IN_F),
        NOW.assign(price=NOW.price.mask(IN_F, NOW.price * 100)),
        NOW.assign(price=NOW.price.mask(IN_F, -NOW.price)),
        NOW.assign(price=NOW.price.mask(IN_F)),
        NOW.assign(price=NOW.price.mask(IN_F & (EVERY % 8 == 0))),
        NOW.assign(city=NOW.city.mask(IN_F)),
        NOW[~IN_F],
    ],
    ids=["shift", "unit", "sign", "null", "some null", "text null", "vanished"],
)
def test_a_fault_in_a_small_segment_is_one_finding_that_names_it(broken, against):
    (finding,) = against(broken).to_dict()["findings"]
    assert (finding["severity"], finding["segment"]) == ("fail", {"column": "shop", "value": "F"})


def test_a_change_everywhere_names_no_segment(against):
    findings = against(NOW.assign(weight=NOW.weight + 25, price=NOW.price.mask(EVERY % 9 == 0))).findings
    assert [(finding.check, finding.segment) for finding in findings] == [("distribution", None), ("nulls", None)]


def test_a_change_everywhere_is_not_put_down_to_the_segment_that_shows_it_best():
    before, now = (
        side.assign(price=side.price.mask(side.shop == "F", side.weight / 100 + 300)) for side in (BEFORE, NOW)
    )
    findings = simaudit.detect_drift(before, now.assign(price=now.price * 1.2)).findings
    assert {(finding.columns, finding.segment) for finding in findings} == {(("price",), None)}


def test_by_picks_the_segments(against):
    broken = NOW.assign(weight=NOW.weight + 30 * (NOW.floor == 3))
    assert against(broken).findings == ()
    assert against(broken, by="floor").findings[0].segment == simaudit.Segment("floor", "3")


@pytest.mark.parametrize("pair", [("price", "weight"), ("shop", "city"), ("channel", "price")])
def test_swapped_columns_are_one_finding(pair, against):
    (finding,) = against(NOW.assign(**{pair[0]: NOW[pair[1]], pair[1]: NOW[pair[0]]})).findings
    assert (finding.columns, "swapped" in finding.message) == (pair, True)


def test_a_new_name_is_told_from_another_column(against):
    (finding,) = against(NOW.rename(columns={"weight": "grams"})).findings
    assert (finding.columns, finding.expected, finding.observed) == (("weight", "grams"), "weight", "grams")
    assert failures(against(NOW.drop(columns="weight").assign(tax=NOW.price / 5))) == {("schema", "weight")}


def test_columns_missing_on_the_same_rows_are_one_finding(against):
    broken = NOW.assign(price=NOW.price.mask(EVERY % 10 == 0), city=NOW.city.mask(EVERY % 10 == 0))
    assert failures(against(broken.assign(weight=NOW.weight.mask(EVERY % 10 == 1)))) == {
        ("nulls", "price", "city"),
        ("nulls", "weight"),
    }


def test_vanished_categories_are_the_ones_named():
    codes = pd.DataFrame({"code": [f"c{row % 100:02}" for row in range(5000)]})
    (finding,) = simaudit.detect_drift(codes, codes.assign(code=[f"c{row % 50:02}" for row in range(5000)])).findings
    assert finding.message.startswith("50 categories that held 50% of the rows are gone: 'c5")


def test_a_column_that_empties_fails_in_a_tiny_table():
    assert ("nulls", "price") in failures(simaudit.detect_drift(BEFORE[:4], NOW[:4].assign(price=None)))


def test_turning_one_check_off_stops_no_other():
    before, after = np.random.default_rng(6).normal(size=(2, 1500, 3))
    after[:, 2] = np.abs(after[:, 2]) * np.sign(after[:, 0] * after[:, 1])
    after[-60:] = after[:60]
    assert failures(simaudit.detect_drift(before, after)) == {("duplicates",), ("joint",)}
    assert failures(simaudit.detect_drift(before, after, config={"severity": {"duplicates": "off"}})) == {("joint",)}
    lower = NOW.assign(shop=NOW.shop.str.lower())
    assert ("range", "shop") in failures(simaudit.detect_drift(BEFORE, lower, config={"severity": {"format": "off"}}))


def test_restating_a_default_changes_nothing():
    broken = NOW.assign(shop=NOW.shop.mask(EVERY % 10 == 0, "G"))
    restated = simaudit.detect_drift(BEFORE, broken, config={"severity": {"range": "fail"}})
    assert restated.findings == simaudit.detect_drift(BEFORE, broken).findings


@pytest.mark.parametrize("value", [-1.0, 1e12])
def test_a_floor_that_the_user_sets_is_the_whole_rule(value):
    broken = NOW.assign(price=NOW.price.mask(EVERY < 40, value))
    assert not simaudit.detect_drift(BEFORE, broken).passed
    assert simaudit.detect_drift(BEFORE, broken, floor={"range": 0.01}).findings == ()
