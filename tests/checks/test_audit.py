import pandas as pd
from conftest import SAMPLES

import simaudit


def test_audit_warns_and_fails_only_past_a_limit():
    frame = pd.read_csv(SAMPLES / "orders_messy.csv")
    frame = frame.assign(
        miles=frame.distance_km / 1.609, nothing=None, price=frame.price.astype(object).mask(frame.index == 3, "free")
    )
    result = simaudit.audit(frame)
    assert result.passed
    assert {(finding.check, finding.columns[:2]) for finding in result.findings if finding.check != "outliers"} == {
        ("constant", ("currency",)),
        ("empty", ("nothing",)),
        ("mixed", ("price",)),
        ("redundant", ("distance_km", "miles")),
        ("keys", ("order_id",)),
        ("repeats", ()),
        ("near-repeats", ()),
    }
    assert result.outliers[0].row == 412
    assert simaudit.audit(frame, config={"limits": {"repeats": 0.01}}).passed
    assert not simaudit.audit(frame, config={"limits": {"repeats": 0.001}}).passed
    assert not simaudit.audit(frame, config={"severity": {"keys": "fail"}}).passed


def test_audit_says_what_it_could_not_run():
    assert simaudit.audit(pd.DataFrame({"name": ["Ann", "Bob"]})).not_run == ()
    assert [entry.check for entry in simaudit.audit(pd.DataFrame({"x": [1.5, 2]})).not_run] == ["outliers"]


def test_audit_with_a_reference_includes_drift():
    tables = SAMPLES / "orders_reference.csv", SAMPLES / "orders_drifted.csv"
    result = simaudit.audit(tables[1], reference=tables[0])
    assert not result.passed
    assert set(simaudit.detect_drift(*tables).findings) <= set(result.findings)
