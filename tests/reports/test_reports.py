import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import IRIS, SAMPLES
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families

NASTY = '=1+1 [red]<img src=x onerror="alert(1)">|*a* \\ \x1b[31m'


@pytest.fixture
def nasty():
    """A reference and a drifted table whose names and categories would all be markup if they were let through."""
    random = np.random.default_rng(0)
    for name, shift, words in (("before.csv", 0, ["a", "b"]), ("after.csv", 3, ["a", NASTY + "\n"])):
        pd.DataFrame(
            {
                NASTY: random.normal(shift, 1, 200),
                "tag": random.choice(words, 200),
                "id": [NASTY + str(n) for n in range(200)],
            }
        ).to_csv(name, index=False)
    return "before.csv", "after.csv"


COMMANDS = [
    ("pairwise", IRIS, 1, 51),
    ("pairwise", "--a", "1,2", "--b", "2,4"),
    ("matrix", IRIS),
    ("matrix", IRIS, "--axis", "columns"),
    ("matrix", IRIS, IRIS, "--top", 3),
    ("matrix", IRIS, "-o", "out.npy"),
    ("dataset-sim", IRIS, "--method", "sample"),
    ("compare", IRIS),
    ("drift", SAMPLES / "orders_reference.csv", SAMPLES / "orders_drifted.csv", "--exit-zero"),
    ("baseline", IRIS, "-o", "out.parquet"),
    ("duplicates", SAMPLES / "orders_messy.csv"),
    ("duplicates", IRIS, IRIS),
    ("outliers", SAMPLES / "orders_messy.csv"),
    ("audit", SAMPLES / "orders_messy.csv", "--reference", SAMPLES / "orders_reference.parquet", "--exit-zero"),
    ("metrics",),
    ("metrics", IRIS),
]


@pytest.mark.parametrize("arguments", COMMANDS, ids=lambda arguments: arguments[0])
def test_every_command_in_every_format(arguments, cli):
    run = cli(
        *arguments,
        "-v",
        *(word for suffix in ("json", "csv", "md", "html") for word in ("--report", f"report.{suffix}")),
    )
    assert (run.code, run.err) == (0, "")
    assert run.out.strip()
    assert "\x1b" not in run.out
    report = json.loads(Path("report.json").read_text(), parse_constant=pytest.fail)
    assert (report["schema_version"], report["command"], type(report["notes"])) == (1, arguments[0], list)
    rows = list(csv.reader(io.StringIO(Path("report.csv").read_text())))
    assert len(rows) > 1
    assert len(set(map(len, rows))) == 1
    assert Path("report.md").read_text().strip()
    assert Path("report.html").read_text().endswith("</html>")


def test_the_terminal_shows_users_text_as_text(nasty, cli):
    out = cli("drift", *nasty).out
    assert "[red]<img" in out
    assert "\x1b" not in out + cli("drift", *nasty, "--quiet").out + cli("drift", *nasty, "--exclude", "\x1b[1m").err


def test_markdown_keeps_its_table(nasty, cli):
    tokens = MarkdownIt("commonmark").enable("table").parse(cli("drift", *nasty, "--format", "markdown").out)
    inline = [child for token in tokens if token.type == "inline" for child in token.children]
    assert {child.type for child in inline} <= {"text", "strong_open", "strong_close"}
    assert any(child.content.startswith('=1+1 [red]<img src=x onerror="alert(1)">|*a* \\ ') for child in inline)
    assert sum(token.type == "table_open" for token in tokens) == 3


def test_csv_holds_no_formula(nasty, cli):
    cli("matrix", nasty[1], "-o", "matrix.csv")
    cli("dataset-sim", nasty[1], "--scores", "scores.csv")
    for text in (
        cli("drift", *nasty, "--format", "csv").out,
        Path("matrix.csv").read_text(),
        Path("scores.csv").read_text(),
    ):
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        assert any(cell.startswith("'=1+1") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


def test_junit_has_one_failed_case_for_each_failure(nasty, cli):
    assert cli("audit", nasty[1], "--reference", nasty[0], "--report", "gate.xml", "--report", "gate.json").code == 1
    (suite,) = JUnitXml.fromfile("gate.xml")
    failures = [
        finding for finding in json.loads(Path("gate.json").read_text())["findings"] if finding["severity"] == "fail"
    ]
    assert len({case.name for case in suite}) == suite.tests
    assert sum(not case.is_passed and not case.is_skipped for case in suite) == suite.failures == len(failures) > 0


def test_junit_shows_warnings_where_gitlab_looks_and_fails_nothing(cli):
    assert cli("audit", SAMPLES / "orders_messy.csv", "--report", "gate.xml", "--report", "gate.json").code == 0
    report, (suite,) = json.loads(Path("gate.json").read_text()), JUnitXml.fromfile("gate.xml")
    shown = " ".join(outcome.text for case in suite if case.is_skipped for outcome in case.result)
    warnings = [finding["message"] for finding in report["findings"]] + report["warnings"]
    assert warnings
    assert [warning for warning in warnings if warning not in shown] == []
    assert (suite.failures, suite.errors) == (0, 0)


def test_two_jobs_with_one_relative_path_write_different_series(cli, tmp_path, monkeypatch):
    series = []
    for job in (tmp_path / "orders", tmp_path / "stock"):
        job.mkdir()
        monkeypatch.chdir(job)
        shutil.copy(IRIS, "today.csv")
        families = text_string_to_metric_families(cli("drift", IRIS, "today.csv", "-f", "prometheus").out)
        samples = [sample for family in families for sample in family.samples]
        assert {(sample.labels["command"], sample.labels["table"]) for sample in samples} == {("drift", "today.csv")}
        series.append({(sample.name, *sample.labels.items()) for sample in samples})
    assert not series[0] & series[1]


def test_strict_shows_in_the_reports(cli):
    assert cli("drift", IRIS, IRIS, "--strict", "--report", "gate.xml", "--report", "gate.json").code == 1
    assert JUnitXml.fromfile("gate.xml").failures == 1
    assert json.loads(Path("gate.json").read_text())["passed"] is False


def test_prometheus_parses_with_odd_names_and_repeats_no_series(nasty, cli):
    families = {
        family.name: family.samples
        for family in text_string_to_metric_families(cli("drift", *nasty, "-f", "prometheus").out)
    }
    assert families["simaudit_passed"][0].value == 0
    assert any(
        sample.labels["columns"].startswith('=1+1 [red]<img src=x onerror="alert(1)">|*a* \\ ')
        for sample in families["simaudit_effect"]
    )
    assert all(
        len({tuple(sample.labels.items()) for sample in samples}) == len(samples) for samples in families.values()
    )


def test_html_stays_small_for_a_wide_table_that_changed_everywhere(cli):
    random = np.random.default_rng(1)
    for name, shift in (("before.parquet", 0), ("after.parquet", 9)):
        pd.DataFrame(random.normal(shift, 1, (100, 900))).add_prefix("long name " * 30).to_parquet(name)
    assert cli("audit", "after.parquet", "--reference", "before.parquet", "--report", "page.html").code == 1
    assert Path("page.html").stat().st_size < 1_000_000


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_in_a_browser(nasty, cli):
    from playwright.sync_api import sync_playwright

    cli("audit", nasty[1], "--reference", nasty[0], "--verbose", "--report", "page.html")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for width in (1200, 375):
            page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.goto(Path("page.html").resolve().as_uri())
            assert requests == [page.url]
            assert page.inner_text("h1").startswith("FAIL")
            assert "<img src=x" in page.inner_text(".findings")
            assert page.locator("img, script").count() == 0
            assert page.locator("svg").bounding_box()["width"] > 250
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        browser.close()
