"""Results as Python objects."""

import csv
import dataclasses
import html
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CLEAN, DRIFTED, IRIS, REFERENCE

import simaudit
from simaudit import Finding, Segment, Severity, SimauditError

CALLS = {
    "audit": lambda: simaudit.audit(DRIFTED, reference=REFERENCE),
    "drift": lambda: simaudit.detect_drift(REFERENCE, DRIFTED),
    "baseline": lambda: simaudit.save_baseline(IRIS, "baseline.parquet"),
    "duplicates": lambda: simaudit.find_duplicates(IRIS),
    "outliers": lambda: simaudit.find_outliers(IRIS),
    "dataset-sim": lambda: simaudit.dataset_similarity(IRIS),
    "pairwise": lambda: simaudit.pairwise(a=[1, 2], b=[2, 4]),
    "matrix": lambda: simaudit.matrix(IRIS),
    "compare": lambda: simaudit.compare_methods(IRIS),
    "metrics": lambda: simaudit.metrics(),
}


@pytest.fixture(scope="module")
def drifted():
    return simaudit.detect_drift(REFERENCE, DRIFTED)


@pytest.mark.parametrize("command", CALLS)
def test_every_result_is_exported_and_can_be_shown_and_saved(command):
    result = CALLS[command]()
    name = type(result).__name__
    assert getattr(simaudit, name) is type(result)
    assert re.fullmatch(rf"<{name}\b.{{5,180}}>", repr(result))
    result.save("report.html")
    result.save(Path("report.json"))
    assert json.loads(Path("report.json").read_text()) == result.to_dict()
    (page,) = re.fullmatch(r'<iframe sandbox [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_()).groups()
    assert html.unescape(page) == Path("report.html").read_text()


def test_every_exported_name_exists():
    assert all(getattr(simaudit, name).__name__ == name for name in simaudit.__all__)
    assert not hasattr(simaudit, "no_such_function")


def test_a_gate_is_true_when_it_passed(drifted):
    assert simaudit.detect_drift(REFERENCE, CLEAN)
    assert not drifted


def test_the_repr_gives_the_verdict(drifted):
    assert f"(1,000 rows): failed, {len(drifted.findings)} findings" in repr(drifted)


@pytest.mark.parametrize("suffix", ["txt", "json", "csv", "md", "HTML", "xml"])
def test_save_writes_what_report_does(suffix, drifted, cli):
    cli("drift", REFERENCE, DRIFTED, "--report", f"command.{suffix}")
    drifted.save(f"python.{suffix}")
    assert Path(f"python.{suffix}").read_text() == Path(f"command.{suffix}").read_text()


@pytest.mark.parametrize(
    ("path", "words"),
    [("report.pdf", "Cannot tell the format"), ("gates_only.xml", "Cannot tell the format"), ("no/a.md", "not exist")],
)
def test_save_refuses_what_report_does(path, words):
    with pytest.raises(SimauditError, match=words):
        simaudit.metrics().save(path)


def test_save_does_not_replace_the_input(drifted):
    shutil.copy(DRIFTED, "today.csv")
    result = replace(drifted, input=replace(drifted.input, location=str(Path("today.csv").resolve())))
    with pytest.raises(SimauditError, match="overwrite"):
        result.save("today.csv")


def test_evidence_reaches_json_and_csv(drifted):
    evidence = {"expected": {"€": np.float64(0.5)}, "observed": -3.5, "segment": Segment("store", 7), "since": "monday"}
    finding = Finding("format", Severity.WARN, ("price",), 0.5, None, "It changed.", **evidence)
    result = replace(drifted, findings=(finding,), not_run=(simaudit.NotRun("joint", "too few rows"),))
    (plain,) = result.to_dict()["findings"]
    assert {key: plain[key] for key in evidence} == evidence | {"segment": {"column": "store", "value": 7}}
    assert (type(plain["severity"]), plain["severity"]) == (str, "warn")
    assert finding in {finding}
    result.save("report.csv")
    assert list(csv.reader(Path("report.csv").read_text(encoding="utf-8").splitlines())) == [
        ["check", "severity", "columns", "effect", "p_value", "message", "expected", "observed", "segment"],
        ["format", "warn", "price", "0.5", "", "It changed.", '{"€": 0.5}', "-3.5", "store=7"],
        ["joint", "not run", "", "", "", "too few rows", "", "", ""],
    ]


def test_an_audit_keeps_a_drift_that_failed(drifted):
    result = simaudit.audit(DRIFTED, reference=REFERENCE)
    result.save("report.txt")
    assert not result.passed
    assert {found.check for found in result.findings} >= {found.check for found in drifted.findings}
    assert "against" in Path("report.txt").read_text().splitlines()[0]
    assert "Distributions" in Path("report.txt").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_report_does_not_restyle_a_notebook(drifted):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, styles = browser.new_page(), []
        for output in ("", drifted._repr_html_()):
            page.set_content(f"<h1>Notebook</h1>{output}")
            styles.append(page.evaluate("getComputedStyle(document.querySelector('h1')).font"))
        assert styles[0] == styles[1]
        assert page.frame_locator("iframe").locator("h1").inner_text().startswith("FAIL")
        browser.close()


def test_results_are_frozen_and_inputs_untouched(capsys):
    frame = pd.DataFrame({"x": [1.0, np.nan, np.inf, 4, 2, 8], "y": [3.0, 1, 4, 1, 5, 9]})
    before = frame.copy()
    for function in (simaudit.dataset_similarity, simaudit.audit, simaudit.matrix, simaudit.find_outliers):
        with pytest.raises(dataclasses.FrozenInstanceError):
            function(frame).notes = ()
    pd.testing.assert_frame_equal(frame, before)
    assert capsys.readouterr() == ("", "")
