"""Rules in the settings, in `check`, `audit` and `monitor`, and the file of issues."""

import csv
import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, process, written
from junitparser import JUnitXml

import simaudit
from simaudit.checks.rules.sql import RowCondition

POSITIVE = '[[rules]]\ncolumn = "price"\nmin = 0\n'
TABLE = "order_id,price,status\n7,5,open\n8,-1,piad\n9,2,=1+1\n"


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ('column = "a"\nrequried = true', "Unknown key 'requried'. Did you mean 'required'?"),
        ('column = "a"\npattern = "(a"', "The pattern is not valid"),
        ('column = "a"\npattern = "a)|(b"', "The pattern is not valid"),
        ('column = "a"\npattern = "(?=a)"', "no look-around"),
        ('column = "a"\nfresh = "1 month"', 'fresh = "24h"'),
        ('column = "a"\nfresh = 24', 'fresh = "24h"'),
        ('column = "a"\nmin = 2\nmax = 1', "min is above max"),
        ('column = "a"\nmin = 2026-02-01\nmax = "2026-01-31"', "min is above max"),
        ('column = "a"\nmin = 0\nmax = 2026-01-31', "disagree on the column's kind"),
        ('column = "a"\nmin = "low"', "min cannot be 'low'"),
        ('column = "a"\nmin = nan', "min cannot be"),
        ('column = "a"\nmin_length = 3\nmax_length = 2', "min_length is above max_length"),
        ('column = "a"\nvalues = "open"', "values cannot be"),
        ('column = "a"\nkind = "numbr"', "Did you mean 'number'?"),
        ('column = "a"\nrequired = "yes"', "required = true"),
        ('column = "a"\nrequired = true\ntolerate = 5', "write 5% as 0.05"),
        ('column = "a"\nrequired = true\nseverity = "warning"', "Did you mean 'warn'?"),
        ('column = "a"', "asks nothing"),
        ("min = 0", "about nothing"),
        ('column = "a"\nsql = "a > 0"', "its own [[rules]]"),
        ('column = "a"\nreferences = { tabel = "b.csv" }', "Did you mean 'table'?"),
        ('column = "a"\nreferences = { table = "gone.csv" }', "gone.csv does not exist"),
        ('column = "a"\nreferences = { table = "b.csv", column = "idd" }', "Did you mean 'id'?"),
        ("rows = { min = 5, max = 1 }", "min is above max"),
        ("rows = 5", "rows = { min = 1000 }"),
        ("unique = []", "unique cannot be"),
        ('sql = "a >"', "does not parse"),
        ("sql = \"a > 0; copy (select 1) to 'out.csv'\"", "does not parse"),
        ("sql = \"a > 0) from read_csv('b.csv') where (true\"", "does not parse"),
        ("sql = \"a in (select id from 'b.csv')\"", "cannot hold a subquery"),
        ('sql = "lag(a) over () < a"', "cannot hold a window function"),
        ('sql = "sum(a) > 0"', "cannot run"),
        ('sql = "lenght(a) > 0"', "cannot run"),
        ("sql = \"'a' > 'b'\"", "names no column"),
    ],
)
@pytest.mark.parametrize("command", [["check"], ["audit"], ["monitor", "--history", "h"]], ids=lambda words: words[0])
def test_a_bad_rule_exits_2_before_the_table_is_opened(command, rule, says, cli):
    written("id,b\n1,2\n", "b.csv")
    written(f'{POSITIVE}[[rules]]\nname = "mine"\n{rule}\n', "simaudit.toml")
    run = cli(*command, "absent.csv")
    assert (run.code, run.out) == (2, "")
    assert run.err.startswith("simaudit: simaudit.toml, rule 2 (mine): ") and says in run.err
    assert sorted(path.name for path in Path().iterdir()) == ["b.csv", "simaudit.toml"]


def test_sqls_database_reads_no_file_and_cannot_be_told_to():
    import duckdb

    database, table = RowCondition("a > 0")._database, written(TABLE)
    for statement in (f"from read_csv('{table}')", "copy (select 1) to 'out.csv'", "set enable_external_access = true"):
        with pytest.raises(duckdb.Error, match=r"disabled|locked"):
            database.execute(statement)
    switches = "select current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
    assert database.execute(switches).fetchall() == [(False, False)]


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ("", "There are no [[rules]]"),
        ('[rules]\ncolumn = "a"', "double brackets"),
        ('[severity]\nrule = "off"\n' + POSITIVE, "turns rules off"),
        ('[severity]\nrules = "warn"\n' + POSITIVE, "Did you mean 'rule'?"),
        ("[tool.simaudit]\nalpha = 0.1\n" + POSITIVE, "[[tool.simaudit.rules]]"),
    ],
)
def test_check_never_passes_for_want_of_rules(settings, says, cli):
    written(settings, "simaudit.toml")
    run = cli("check", written(TABLE))
    assert run.code == 2 and says in run.err


def test_a_settings_file_that_hides_another_is_a_warning(cli):
    written(POSITIVE.replace("rules", "tool.simaudit.rules"), "pyproject.toml")
    assert cli("check", written(TABLE)).code == 1
    written("[[rules]]\nrows = { min = 1 }", "simaudit.toml")
    run = cli("check", "table.csv", "--quiet", "--strict")
    assert run.code == 1 and run.out.startswith("warn simaudit.toml hides [tool.simaudit]")
    assert "hides" in cli("suggest", "table.csv").err


def test_paths_are_relative_to_the_settings_file():
    Path("conf").mkdir()
    written("id,name\n7,a\n9,b\n", "conf/known.csv")
    rule = '[[rules]]\ncolumn = "order_id"\nreferences = { table = "known.csv", column = "id" }'
    assert simaudit.check(written(TABLE), config=written(rule, "conf/rules.toml")).findings[0].rows == (2,)


@pytest.mark.parametrize("table", ["customers", "select id from customers where id / 1 > 0"])
def test_a_rule_can_refer_to_a_database(table):
    Path("conf").mkdir()
    with closing(sqlite3.connect("conf/shop.sqlite")) as database, database:
        database.executescript("create table customers (id integer); insert into customers values (17850), (7)")
    rule = f'[[rules]]\ncolumn = "who"\nreferences = {{ table = "shop.sqlite#{table}", column = "id" }}'
    result = simaudit.check(written("who,n\n17850.0,1\n007,2\n7,3\n"), config=written(rule, "conf/rules.toml"))
    assert result.issues.value.tolist() == ["007"]


@pytest.mark.parametrize("references", ['"{}"', '{{ table = "{}" }}', '{{ table = "{}", column = 1 }}'])
def test_no_error_shows_the_password_of_a_referenced_table(references, cli):
    address = "nodb://ann:s3cret@host/shop#customers"  # an unknown scheme, so nothing is contacted
    written(f'[[rules]]\ncolumn = "a"\nreferences = {references.format(address)}', "simaudit.toml")
    run = cli("check", written(TABLE))
    assert run.code == 2 and "rule 1 (a)" in run.err and "s3cret" not in run.err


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


def day(number, code="AB"):
    chance = np.random.default_rng(number)
    times = pd.Timestamp(2020, 1, number) + pd.to_timedelta(np.linspace(0, 86_399, 200).round(), "s")
    return pd.DataFrame({"at": times, "price": chance.uniform(1, 9, 200).round(2), "code": ["AB"] * 199 + [code]})


def saved(frame, name):
    frame.to_csv(name, index=False)
    return name


CODES = {"rules": [{"column": "code", "pattern": "[A-Z]{2}"}]}


def test_a_broken_rule_fails_a_batch_and_accept_excuses_only_that_batch():
    def monitor(number, code):
        return simaudit.monitor(saved(day(number, code), f"2020-01-0{number}.csv"), "h", config=CODES)

    assert monitor(1, "AB")
    assert [(f.check, f.count, f.rows) for f in monitor(2, "s3cret").findings] == [("rule", 1, (200,))]
    assert monitor(3, "s3cret").findings[0].since == "2020-01-02.csv"
    assert "The rules stay" in simaudit.accept("h").notes[0]
    assert not monitor(4, "s3cret")
    assert simaudit.monitor(history="h").findings[0].rows == (200,)
    assert monitor(5, "AB")


def test_a_history_holds_no_cell_that_broke_a_rule():
    rules = [*CODES["rules"], {"sql": "cast(code as int) > 0"}, {"column": "code", "values": ["AB"]}]
    result = simaudit.monitor(
        saved(day(1).assign(code=["s3cret"] + ["AB"] * 199), "a.csv"), "h", config={"rules": rules}
    )
    assert len(result.findings) == 3
    with closing(sqlite3.connect("h")) as history:
        stored = "".join(history.iterdump())
    assert "s3cret" not in json.dumps(result.to_dict()) + stored and b"s3cret" not in Path("h").read_bytes()


def test_old_files_are_fresh_as_of_their_own_dates():
    config = {"rules": [{"column": "at", "fresh": "24h"}]}
    files = [saved(day(number), f"2020-01-0{named}.csv") for number, named in ((1, 1), (2, 3), (3, 6))]
    batches = simaudit.monitor(files, "dated", config=config).batches
    assert [any(f.check == "rule" for f in batch.findings) for batch in batches] == [False, False, True]
    assert simaudit.monitor(files[0], "one by one", config=config)
    assert simaudit.monitor([saved(day(1), "a.csv"), saved(day(2), "b.csv")], "undated", config=config)
    assert not simaudit.monitor("a.csv", "live", config=config)


def test_each_window_keeps_the_rules_on_its_own():
    table = pd.concat([day(1), day(2, "x"), day(3).iloc[::2], day(4)])
    rules = [*CODES["rules"], {"rows": {"min": 150}}, {"column": "at", "fresh": "1h", "unique": True}]
    batches = simaudit.monitor(saved(table, "all.csv"), every="day", config={"rules": rules}).batches
    found = [[(f.name, f.rows) for f in batch.findings] for batch in batches]
    assert found == [[], [("code: pattern", (200,))], [("rows: min 150", ())], []]
