"""Only a failed check exits 1, and only a whole report exits 0."""

import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from conftest import CLEAN, COMMAND, DRIFTED, IRIS, REFERENCE, process, written

AMPLE_MIB = 64 * 1024
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce a cap on memory")


def memory_cap(mebibytes):
    def apply():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if mebibytes:
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes * 2**20,) * 2)

    return apply


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (EOFError("Ran out of input"), "EOFError: Ran out of input"),
        (SystemExit(1), "Stopped before"),
        (SystemExit("a library gave up"), "Stopped before"),
        (BrokenPipeError(32, "Broken pipe"), "Stopped before"),
        (MemoryError(), "Out of memory"),
    ],
    ids=repr,
)
def test_no_error_looks_like_a_failed_check(error, words, cli, monkeypatch):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("simaudit.reports.alarms.alarms", fail)
    for name in ("stdout", "stderr"):  # Typer replaces them after a broken pipe
        monkeypatch.setattr(sys, name, getattr(sys, name))
    run = cli("drift", IRIS, IRIS)
    assert run.code == 2
    assert words in run.err


@on_linux
@pytest.mark.parametrize("mebibytes", [60, 90, 160, 250, 400, 550, 700])
def test_a_refused_allocation_exits_2(mebibytes):
    run = process("drift", REFERENCE, CLEAN, preexec_fn=memory_cap(mebibytes))
    if run.returncode == 0:
        assert run.stdout.startswith(b"PASS")
    else:
        assert run.returncode == 2
        assert b"memory" in run.stderr.splitlines()[-1].lower()


@on_linux
@pytest.mark.parametrize("death", ["os._exit(1)", "os._exit(127)", "os.abort()"])
def test_a_library_that_ends_the_process_under_a_cap_exits_2(death):
    script = f"import os, simaudit.cli.main as main; main.exit_code = lambda: {death}; main.run()"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, preexec_fn=memory_cap(AMPLE_MIB))
    assert run.returncode == 2
    assert b"Raise the cap" in run.stderr


@on_linux
@pytest.mark.parametrize(("current", "code"), [(CLEAN, 0), (DRIFTED, 1), ("absent.csv", 2)])
def test_an_ample_cap_changes_no_verdict(current, code):
    assert process("drift", REFERENCE, current, preexec_fn=memory_cap(AMPLE_MIB)).returncode == code


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_report_cut_short_exits_2(unbuffered):
    with Path("report.json").open("wb") as report:
        run = subprocess.run(
            [*COMMAND, "matrix", IRIS, "-f", "json"],
            stdout=report,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            # As on a full disk, the first write is short and the next one fails.
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (run.returncode, Path("report.json").stat().st_size) == (2, 1000)
    assert b"Check the disk" in run.stderr


def writing_a_matrix(rows, before):
    pd.DataFrame(np.random.default_rng(0).random((rows, 3))).to_parquet("tall.parquet")
    written("old", "matrix.csv")
    arguments = [*COMMAND, "matrix", "tall.parquet", "-o", "matrix.csv"]
    running = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=before)
    while running.poll() is None and not list(Path().glob(".*.part")):
        time.sleep(0.02)
    return running


@pytest.mark.parametrize("cap", [None, AMPLE_MIB])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_leaves_the_old_file_and_no_partial_one(number, cap):
    def before():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
        memory_cap(cap)()

    with writing_a_matrix(10_000, before) as running:
        running.send_signal(number)
        assert (running.wait(), running.stderr.read()) == (128 + number, b"")
    assert sorted(path.name for path in Path().iterdir()) == ["matrix.csv", "tall.parquet"]
    assert Path("matrix.csv").read_text() == "old"


@on_linux
def test_killing_a_capped_run_ends_its_worker():
    with writing_a_matrix(10_000, memory_cap(AMPLE_MIB)) as running:
        assert len(psutil.Process(running.pid).children()) == 1
        running.kill()
        assert running.stderr.read() == b""  # it ends when the worker, which shares it, does
    assert Path("matrix.csv").read_bytes() == b"old"


def test_nohup_outlasts_a_hang_up():
    with writing_a_matrix(2_000, lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as running:
        running.send_signal(signal.SIGHUP)
        assert running.wait() == 0
    assert Path("matrix.csv").read_bytes().count(b"\n") == 2_001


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
def test_each_verdict_has_its_exit_code(arguments, code, cli):
    assert cli(*arguments).code == code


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
