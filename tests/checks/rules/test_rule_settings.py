"""Rules in the settings: bad ones, hidden ones, and the tables that they refer to."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import written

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
