"""What `check` and `audit` report of broken rules, and the file of issues."""

import csv
import json
import stat
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, process, written
from junitparser import JUnitXml

import simaudit

POSITIVE = '[[rules]]\ncolumn = "price"\nmin = 0\n'
TABLE = "order_id,price,status\n7,5,open\n8,-1,piad\n9,2,=1+1\n"


@pytest.mark.parametrize("command", ["check", "audit"])
def test_issues_of_a_table_in_many_files_name_their_file(command, cli):
    Path("parts").mkdir()
    written(POSITIVE, "simaudit.toml")
    written("price,n\n1,1\n-1,2\n", "parts/a.csv")
    written("price,n\n-1,3\n1,4\n", "parts/b.csv")
    result = getattr(simaudit, command)("parts")
    found = [(issue.row, Path(issue.file).name, issue.file_row) for issue in result.issues.itertuples()]
    assert found == [(2, "a.csv", 2), (3, "b.csv", 1)] and "row 1 of" in result.findings[0].message
    assert cli(command, "parts/*.csv", "--issues", "parts/a.csv").code == 2


def test_every_report_format_shows_a_broken_rule(cli):
    written(POSITIVE + '[[rules]]\nname = "<b>sized</b>"\nrows = { min = 1 }', "simaudit.toml")
    names = [f"report.{suffix}" for suffix in ("txt", "csv", "md", "html", "json", "xml", "prom")]
    assert cli("check", written(TABLE), *(f"--report={name}" for name in names)).code == 1
    assert all("below 0" in Path(name).read_text() for name in names[:-1])
    (finding,) = json.loads(Path("report.json").read_text())["findings"]
    assert [finding[key] for key in ("check", "name", "count", "rows")] == ["rule", "price: min 0", 1, [2]]
    cases = {case.name: case.is_passed for suite in JUnitXml.fromfile("report.xml") for case in suite}
    assert cases == {"rule [price: min 0]": False, "rule [<b>sized</b>]": True, "input": True}
    assert 'check="rule",severity="fail"} 1' in Path("report.prom").read_text()


@pytest.mark.parametrize("command", ["check", "audit"])
def test_issues_list_every_cell_safely_and_as_privately_as_the_table(command, cli):
    written(POSITIVE + '[[rules]]\nname = "@known"\ncolumn = "status"\nvalues = ["open", "paid"]', "simaudit.toml")
    written(TABLE).chmod(0o600)
    assert cli(command, "table.csv", "--issues", "bad.csv").code == 1
    assert list(csv.reader(Path("bad.csv").read_text().splitlines())) == [
        ["row", "label", "column", "value", "check", "suggestion", "rule"],
        ["2", "8", "price", "-1", "rule", "", "price: min 0"],
        ["2", "8", "status", "piad", "rule", "paid", "'@known"],
        ["3", "9", "status", "'=1+1", "rule", "", "'@known"],
    ]
    assert stat.S_IMODE(Path("bad.csv").stat().st_mode) == 0o600
    result = getattr(simaudit, command)("table.csv", issues="bad.parquet")
    assert result.issues.value.tolist() == pd.read_parquet("bad.parquet").value.tolist() == ["-1", "piad", "=1+1"]


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_check_loads_pandas_only_for_a_rule_that_needs_it(name):
    pd.read_csv(written(TABLE)).to_parquet("table.parquet")

    def loads_pandas(rule):
        written(rule, "simaudit.toml")
        run = process("check", name, "--issues=bad.csv", env={"PYTHONPROFILEIMPORTTIME": "1", "PYTHONPATH": str(ROOT)})
        assert run.returncode == 1 and pd.read_csv("bad.csv").row.tolist() == [2]
        return b"pandas.core" in run.stderr

    assert not loads_pandas(POSITIVE)
    assert loads_pandas('[[rules]]\nunique = ["status"]\n[[rules]]\nsql = "price > 0"')


def test_a_clean_run_leaves_no_old_issues(cli):
    written(POSITIVE, "simaudit.toml")
    written("old", "bad.csv")
    assert cli("check", written("price,n\n1,2\n"), "--issues", "bad.csv").code == 0
    assert pd.read_csv("bad.csv").empty
    with pytest.raises(simaudit.SimauditError, match="kept no issues"):
        _ = simaudit.check("table.csv", issues=False).issues


@pytest.mark.parametrize("command", ["check", "audit"])
@pytest.mark.parametrize("flag", ["--issues", "--report"])
@pytest.mark.parametrize("name", ["table.csv", "known.csv", "link.csv"])
def test_no_output_replaces_an_input(command, flag, name, cli):
    written('[[rules]]\ncolumn = "order_id"\nreferences = { table = "known.csv" }', "simaudit.toml")
    Path("link.csv").symlink_to(written(TABLE, "known.csv"))
    run = cli(command, written(TABLE), flag, name)
    assert run.code == 2 and "would overwrite an input" in run.err
    assert Path(name).read_text() == TABLE


def test_audit_runs_rules_on_columns_that_it_otherwise_ignores():
    settings = {"ignore": ["price"], "rules": [{"column": "price", "min": 0}]}
    result = simaudit.audit(written(TABLE), config=settings)
    assert not result and "rule" in result.checks and result.findings[0].rows == (2,)
    assert simaudit.audit("table.csv", config={**settings, "severity": {"rule": "warn"}})
    assert "rule" not in simaudit.audit("table.csv", config={**settings, "severity": {"rule": "off"}}).checks
    plain = simaudit.audit("table.csv")
    assert plain.issues.empty and "rule" not in plain.checks
