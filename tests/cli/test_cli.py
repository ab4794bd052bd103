import contextlib
import gzip
import inspect
import json
import os
import pty
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer
from conftest import CLEAN, COMMAND, DRIFTED, IRIS, REFERENCE, ROOT, SAMPLES, process, written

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
        if name not in ("keywords", "most_cells", "data") and keyword.default is not keyword.empty:
            assert flags[name].default == keyword.default
    assert f"simaudit {command.name} " in command.help


def test_the_help_lists_the_real_choices(cli):
    text = cli("dataset-sim", "--help").out
    assert all("|".join(choices) in text for choices in (METHODS, SCALERS, MISSING_POLICIES, BP_INPUTS))


def test_json_is_the_python_result(cli):
    assert (
        json.loads(cli("drift", REFERENCE, DRIFTED, "-f", "json").out)
        == simaudit.detect_drift(REFERENCE, DRIFTED).to_dict()
    )
    assert json.loads(cli("matrix", IRIS, "-f", "json").out) == simaudit.matrix(IRIS).to_dict()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("drift", REFERENCE, CLEAN, "--strict"), 0),
        (("drift", REFERENCE, DRIFTED), 1),
        (("compare", REFERENCE, DRIFTED, "--format", "junit"), 1),
        (("drift", REFERENCE, DRIFTED, "--exit-zero"), 0),
        (("drift", REFERENCE, "absent.csv", "--exit-zero"), 2),
        (("drift", REFERENCE, REFERENCE), 0),
        (("drift", REFERENCE, REFERENCE, "--strict"), 1),
        (("drift", REFERENCE, DRIFTED, "--exclude", "price,region", "--floor", "nulls=0.5"), 0),
        (("dataset-sim", IRIS, "-m", "cot1", "--min", 0.4, "--max", 0.5), 0),
        (("dataset-sim", IRIS, "-m", "cot1", "--min", 0.5), 1),
        (("duplicates", IRIS), 0),
        (("duplicates", IRIS, "--strict"), 1),
        (("drift", "--bogus"), 2),
    ],
)
def test_exit_codes(arguments, code, cli):
    assert cli(*arguments).code == code


def test_quiet_prints_only_what_needs_attention(cli):
    assert cli("drift", REFERENCE, CLEAN, "--quiet").out == ""
    assert {line.split()[0] for line in cli("drift", REFERENCE, DRIFTED, "--quiet").out.splitlines()} == {"fail"}
    assert cli("drift", REFERENCE, CLEAN, "--quiet", "--columns", "price", "--strict").out == ""
    assert cli("drift", REFERENCE, CLEAN, "--quiet", "--alpha", 1e-6).out.startswith("not run joint")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("dataset-sim", "absent.csv"), "absent.csv does not exist"),
        (("dataset-sim", "words.csv"), "no usable column.*--text"),
        (("dataset-sim", "one.csv"), "1 usable row"),
        (("dataset-sim", IRIS, "-m", "cot3"), "Unknown metric 'cot3'. Did you mean"),
        (("dataset-sim", IRIS, "--columns", "petal"), "Unknown column 'petal'"),
        (("dataset-sim", IRIS, "--columns", "species,petal_width"), "species.*--text"),
        (("dataset-sim", IRIS, "--min", 0.5), "exactly one --metric"),
        (("dataset-sim", IRIS, "--threads", 0), "--threads"),
        (("dataset-sim", IRIS, "--scores", "no/folder.csv"), "does not exist"),
        (("dataset-sim", "one.csv", "--report", "one.csv"), "overwrite"),
        (("pairwise", IRIS, 1, 151), "from 1 to 150"),
        (("pairwise", IRIS, 0, 1), "from 1 to 150"),
        (("pairwise", IRIS, 1, 2, "--encoding", "utf-16"), "--encoding"),
        (("pairwise", IRIS, 1, 2, "--encoding", "hex"), "Unknown encoding"),
        (("pairwise", IRIS), "two rows"),
        (("pairwise", "--a", "1,2", "--b", "1"), "as many"),
        (("pairwise", "--a", "1,x", "--b", "1,2"), "finite numbers"),
        (("matrix", "tall.csv"), "too large to print.*-o"),
        (("matrix", IRIS, "-o", "matrix.xyz"), r"\.npy"),
        (("matrix", IRIS, "--format", "junit"), "Unknown format"),
        (("drift", IRIS, IRIS, "--floor", "nulls"), "CHECK=NUMBER"),
        (("drift", IRIS, IRIS, "--time", "species"), "no dates or times"),
        (("drift", "-", "-"), "Only one table"),
    ],
)
def test_a_fault_is_one_line_with_a_remedy(arguments, words, cli):
    written("a,b\nx,y\nz,w\n", "words.csv")
    written("a,b\n1,2\n", "one.csv")
    written("x\n" + "1\n" * 4000, "tall.csv")
    run = cli(*arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert re.search(words, run.err)


def test_a_crash_exits_2(cli, monkeypatch):
    monkeypatch.setattr("simaudit.api.drift.drift_of", lambda *arguments: 1 / 0)
    monkeypatch.delenv("SIMAUDIT_DEBUG", raising=False)
    run = cli("drift", IRIS, IRIS)
    assert (run.code, run.err.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    "content",
    [IRIS.read_bytes(), gzip.compress(IRIS.read_bytes()), pd.read_csv(IRIS).to_parquet()],
    ids=["csv", "gzip", "parquet"],
)
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_pipes(content, name, tmp_path):
    run = process("dataset-sim", name, input=content, env={"TMPDIR": str(tmp_path)})
    assert b"0.4844" in run.stdout
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*COMMAND, "matrix", IRIS, "-f", "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        running.stdout.read(10)
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 0)


def test_a_closed_output_leaves_the_verdict():
    assert subprocess.run(f"{shlex.join([*COMMAND, 'dataset-sim', str(IRIS)])} >&-", shell=True).returncode == 0


def test_rows_by_label(cli):
    assert "Rows 1 (10000) and 3 (10002)" in cli("pairwise", REFERENCE, 10_000, 3).out


def test_help_and_small_jobs_import_little():
    def imported(*arguments):
        return process(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()

    assert not re.search(r"\| +(pandas|pyarrow|rich|numpy.random)\n", imported("--help"))
    assert not re.search(r"\| +(numba|scipy|matplotlib)\n", imported("audit", REFERENCE, "--reference", CLEAN))


def test_two_processes_compile_into_one_cache_and_one_has_none(tmp_path):
    table = np.random.default_rng(1).random((6000, 4))
    pd.DataFrame(table).to_parquet("table.parquet")
    wanted = {found.metric: found.value for found in simaudit.dataset_similarity(table).results}
    arguments = ["dataset-sim", "table.parquet", "-f", "json", "-m"]
    uncached = (
        "import numba.core.caching as c; c.CacheImpl._locator_classes = []; from simaudit.cli.main import run; run()"
    )
    commands = [
        [*COMMAND, *arguments, "cot1"],
        [*COMMAND, *arguments, "cot2"],
        [sys.executable, "-c", uncached, *arguments, "cot1"],
    ]
    cached = []
    for batch in (commands, commands[:2]):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        for running in [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for command in batch]:
            (found,) = json.loads(running.communicate()[0])["results"]
            assert found["value"] == wanted[found["metric"]]
        cached.append({path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/**/*.nbc")})
    assert len(cached[0]) >= 2 and cached[1] == cached[0]


@pytest.mark.parametrize(
    "arguments",
    [("audit", SAMPLES / "orders_messy.csv"), ("drift", REFERENCE, DRIFTED), ("matrix", IRIS)],
    ids=lambda a: a[0],
)
def test_a_terminal_gets_colour_within_80_columns(arguments):
    reader, writer = pty.openpty()
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {
        "COLUMNS": "80",
        "TERM": "xterm-256color",
    }
    shown = b""
    with subprocess.Popen([*COMMAND, *arguments], stdout=writer, env=environment), contextlib.suppress(OSError):
        os.close(writer)
        while more := os.read(reader, 65536):
            shown += more
    assert b"\x1b[" in shown
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown.decode()).splitlines())) <= 80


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
