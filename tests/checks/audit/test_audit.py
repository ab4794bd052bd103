import pandas as pd
import pytest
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
        ("pattern", ("price",)),
        ("spelling", ("region",)),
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


def test_the_report_leads_with_what_to_fix_and_not_with_a_pass(cli):
    lines = cli("audit", SAMPLES / "orders_messy.csv").out.splitlines()
    assert lines[0].startswith("WARN")
    assert [line.split()[1] for line in lines if line.startswith("warn")][:3] == ["keys", "repeats", "spelling"]
    assert "1003 (99001)  region: 'SOUTH' → 'south'" in lines
    pd.DataFrame({"x": [n / 7 for n in range(50)]}).to_csv("t.csv", index=False)
    assert cli("audit", "t.csv").out.startswith("PASS")


def test_similarity_is_one_line_unless_verbose(cli):
    plain, verbose = (cli("audit", SAMPLES / "orders_messy.csv", *flag).out for flag in ((), ("--verbose",)))
    assert ("Similarity is 0.65" in plain, "cot2" in plain, "cot2" in verbose) == (True, False, True)


@pytest.mark.parametrize("format", ["table", "html", "markdown", "json"])
def test_example_rows_hide_ids_and_free_text_that_are_not_at_fault(cli, format):
    emails = [f"someone{chr(97 + n % 26) * (n // 26 + 1)}@example.com" for n in range(200)]
    regions = ["north", "south"] * 99 + ["north", "SOUTH"]
    pd.DataFrame({"email": emails, "customer_id": [777_001, 777_123] * 100, "region": regions}).to_csv(
        "t.csv", index=False
    )
    report = cli("audit", "t.csv", "--format", format).out
    assert ("SOUTH" in report, "example.com" in report, "777123" in report) == (True, False, False)


def test_unreadable_cells_are_reported_once_but_mixed_can_still_fail(cli):
    pd.DataFrame({"x": [*(n / 7 for n in range(50)), "free"]}).to_csv("t.csv", index=False)
    assert "mixed" not in cli("audit", "t.csv").out
    assert not simaudit.audit("t.csv", config={"severity": {"mixed": "fail"}}).passed


def test_example_rows_and_suggestions_show_numbers_as_written(cli):
    shops = [f"S{n % 10 + 100}" for n in range(200)]
    table = pd.DataFrame(
        {"shop": shops, "rent": [f"${n % 10 + 1},200" for n in range(200)], "open": ["yes", "no"] * 100}
    )
    table.loc[14, "rent"] = None
    table.to_csv("t.csv", index=False)
    report = cli("audit", "t.csv").out
    assert ("rent: blank → '$5,200'" in report, "open=yes" in report) == (True, True)


def test_a_suggested_id_is_in_the_issues_but_not_in_the_report(cli):
    phones = [f"0151 496 {n % 50:04}" for n in range(400)]
    table = pd.DataFrame({"customer_id": [n % 50 + 100 for n in range(400)], "phone": [None, *phones[1:]]})
    table.to_csv("t.csv", index=False)
    report = cli("audit", "t.csv", "--issues", "issues.csv").out
    assert ("phone: blank" in report, phones[0] in report) == (True, False)
    assert pd.read_csv("issues.csv").suggestion.tolist() == [phones[0]]
