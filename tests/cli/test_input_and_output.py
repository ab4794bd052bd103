"""What the commands read from pipes, and print to pipes and terminals."""

import contextlib
import gzip
import json
import os
import pty
import re
import shlex
import subprocess

import pandas as pd
import pytest
from conftest import CLEAN, COMMAND, DRIFTED, IRIS, REFERENCE, SAMPLES, process

import simaudit


def test_json_is_the_python_result(cli):
    assert (
        json.loads(cli("drift", REFERENCE, DRIFTED, "-f", "json").out)
        == simaudit.detect_drift(REFERENCE, DRIFTED).to_dict()
    )
    assert json.loads(cli("matrix", IRIS, "-f", "json").out) == simaudit.matrix(IRIS).to_dict()


def test_quiet_prints_only_what_needs_attention(cli):
    assert cli("drift", REFERENCE, CLEAN, "--quiet").out == ""
    assert {line.split()[0] for line in cli("drift", REFERENCE, DRIFTED, "--quiet").out.splitlines()} == {"fail"}
    assert cli("drift", REFERENCE, CLEAN, "--quiet", "--columns", "price", "--strict").out == ""
    assert cli("drift", REFERENCE, CLEAN, "--quiet", "--alpha", 1e-6).out.startswith("not run joint")


@pytest.mark.parametrize(
    "content",
    [IRIS.read_bytes(), gzip.compress(IRIS.read_bytes()), pd.read_csv(IRIS).to_parquet()],
    ids=["csv", "gzip", "parquet"],
)
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_table_is_read_from_a_pipe_and_leaves_no_copy(content, name, tmp_path):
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
