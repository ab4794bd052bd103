"""The flags agree with the Python functions, the help and the messages that name them."""

import inspect
import re

import pytest
import typer
from conftest import CLEAN, IRIS, REFERENCE, ROOT, process, written

import simaudit
from simaudit.cli.commands import app
from simaudit.similarity.estimators.bp import BP_INPUTS
from simaudit.similarity.estimators.methods import METHODS
from simaudit.similarity.numeric import MISSING_POLICIES
from simaudit.similarity.scaling import SCALERS

FUNCTIONS = {
    "audit": simaudit.audit,
    "check": simaudit.check,
    "suggest": simaudit.suggest,
    "drift": simaudit.detect_drift,
    "monitor": simaudit.monitor,
    "accept": simaudit.accept,
    "baseline": simaudit.save_baseline,
    "duplicates": simaudit.find_duplicates,
    "outliers": simaudit.find_outliers,
    "dataset-sim": simaudit.dataset_similarity,
    "pairwise": simaudit.pairwise,
    "matrix": simaudit.matrix,
    "compare": simaudit.compare_methods,
    "metrics": simaudit.metrics,
}


@pytest.mark.parametrize("command", app.registered_commands, ids=lambda command: command.name)
def test_the_command_line_and_python_are_level(command):
    flags = inspect.signature(command.callback).parameters
    for name, keyword in inspect.signature(FUNCTIONS[command.name]).parameters.items():
        is_python_only = name in ("keywords", "most_cells") or (command.name, name) == ("outliers", "scores")
        if name != "data" and not is_python_only and keyword.default is not keyword.empty:
            assert flags[name].default == keyword.default
    assert f"simaudit {command.name} " in command.help


def test_the_help_lists_the_real_choices(cli):
    text = cli("dataset-sim", "--help").out
    assert all("|".join(choices) in text for choices in (METHODS, SCALERS, MISSING_POLICIES, BP_INPUTS))


def test_version_and_completion(cli):
    assert cli("--version").out == f"simaudit {simaudit.__version__}\n"
    words = {"_SIMAUDIT_COMPLETE": "complete_bash", "COMP_WORDS": "simaudit matrix --metric ma", "COMP_CWORD": "3"}
    assert process(env=words).stdout.split() == [b"manhattan", b"mahalanobis"]


def test_compare_says_which_options_go_with_which(cli):
    assert "--alpha goes with two tables" in cli("compare", IRIS, "--alpha", 0.1).err
    assert "--metric goes with one table" in cli("compare", REFERENCE, CLEAN, "--metric", "cos").err
    assert cli("compare", REFERENCE, CLEAN, "--alpha", 0.1).code == 0


def flags_of(command):
    return {
        flag
        for option in typer.main.get_command(app).commands[command].params
        for flag in (*option.opts, *option.secondary_opts)
    }


def test_every_flag_in_the_source_exists():
    known = {flag for command in app.registered_commands for flag in flags_of(command.name)} | {"--version", "--help"}
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "simaudit").rglob("*.py"))
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z]\b", source)) - known == set()


ODD_TABLES = {
    "squeezed": "x,flag,other\n"
    + "".join(f"{row % 7 if row else 10**6},{row % 2},{row % 3 % 2}\n" for row in range(60)),
    "words": "a,b\n" + "x,y\nz,w\n" * 9,
    "one row": "a,b\n1.5,2\n",
    "gaps": "a,b\n1.5,\n,2\n,\n3,\n",
    "dense": "a\n" + "".join(f"{row % 3}\n" for row in range(40)),
    "doubt": "a;b\n1.234;5\n2.500;6\n",
    "only ids": "id\n1\n2\n3\n",
}


@pytest.mark.parametrize("table", ODD_TABLES)
def test_every_flag_that_a_message_names_exists_on_that_command(table, cli):
    path = written(ODD_TABLES[table])
    calls = {"drift": [path], "baseline": ["-o", "b.parquet"], "pairwise": [1, 2], "monitor": ["--history", "h"]}
    for name in set(FUNCTIONS) - {"accept"}:
        run = cli(name, path, *calls.get(name, []))
        printed = re.sub(r"simaudit accept .*|dataset-sim --text", "", run.out + run.err)
        assert (name, set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", printed)) - flags_of(name)) == (name, set())
