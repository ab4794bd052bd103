"""The history is users' data."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CASES, COMMAND, ROOT, process, written
from feeds import HISTORY, date, deliver, failures, fill, orders

import simaudit


def labels():
    return [batch.label for batch in simaudit.monitor(history=HISTORY).batches]


def saved(number):
    name = f"{date(number):%Y-%m-%d}.csv"
    orders(number).to_csv(name, index=False)
    return name


def test_a_version_1_history_still_opens_whole():
    shutil.copy(ROOT / "tests" / "fixtures" / "history_v1.sqlite", HISTORY)
    batches = simaudit.monitor(history=HISTORY).batches
    assert (len(batches), batches[0].label, batches[0].rows) == (23, "2026-01-05", len(orders(0)))
    assert [(batch.label, batch.accepted, batch.findings[0].check) for batch in batches if not batch.passed] == [
        ("2026-01-27", True, "nulls")
    ]
    today = orders(23)
    assert deliver(today, 23, record=False).findings == ()
    assert deliver(today.assign(distance=None), 23, record=False).passed  # like the accepted batch
    assert failures(deliver(today.assign(price=today.price * 2), 23, record=False)) == {("distribution", "price")}
    assert failures(deliver(today.assign(shop=today.shop.str.upper()), 23, record=False)) == {("format", "shop")}
    assert failures(deliver(today[::2], 23, record=False)) == {("volume",)}
    assert failures(deliver(orders(3), 23, record=False)) == {("freshness",)}


def test_it_holds_no_ids_free_text_or_rare_values():
    table = pd.read_csv(CASES / "payroll.csv", dtype=str)
    table["office"] = np.where(table.index % 120 < 2, "Nuuk", np.where(table.index % 2, "Oslo", "Rome"))
    for number, (_, month) in enumerate(table.groupby("month"), 1):
        month.assign(office=month.office.replace("Nuuk", "Tromsø") if number == 3 else month.office).to_csv(
            "pay.csv", index=False
        )
        simaudit.monitor("pay.csv", HISTORY, at=f"2026-0{number}-01")
    with closing(sqlite3.connect(HISTORY)) as connection:
        details = b"".join(zlib.decompress(blob) for (blob,) in connection.execute("SELECT details FROM batches"))
    stored = Path(HISTORY).read_bytes() + details
    assert b"Oslo" in stored
    secrets = ["Nuuk", "Troms", *table.email, *table.ssn, *table.ssn_dashed, *table.phone.str[1:], *table.birth_date]
    assert [secret for secret in secrets if secret.encode() in stored] == []
    assert not any(np.float64(number).tobytes() in stored for number in (*table.ssn, *table.phone))


def test_it_is_no_more_readable_than_the_input():
    os.chmod(name := saved(0), 0o600)  # noqa: PTH101
    simaudit.monitor(name, HISTORY)
    assert Path(HISTORY).stat().st_mode & 0o077 == 0


def other_database():
    with closing(sqlite3.connect(HISTORY)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE batches (x); INSERT INTO batches VALUES (1)")


def newer_version():
    fill(range(2))
    with closing(sqlite3.connect(HISTORY)) as connection:
        connection.execute("PRAGMA user_version = 99")


def cut_off():
    fill(range(9))
    written(Path(HISTORY).read_bytes()[:40_000], HISTORY)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (other_database, "not a simaudit history"),
        (lambda: written("a,b\n1,2\n", HISTORY), "not a simaudit history"),
        (newer_version, "Upgrade simaudit"),
        (cut_off, "damaged history"),
    ],
)
def test_what_is_no_sound_history_is_refused_and_left_untouched(make, words, cli):
    make()
    name, before = saved(20), Path(HISTORY).read_bytes()
    for arguments in (("monitor", name), ("monitor",), ("accept",)):
        run = cli(*arguments, "--history", HISTORY)
        assert (run.code, words in run.err) == (2, True)
    assert (Path(HISTORY).read_bytes(), sorted(path.name for path in Path().iterdir())) == (before, [name, HISTORY])


def test_damage_is_refused_or_changes_nothing():
    fill(range(9))
    sound, random = Path(HISTORY).read_bytes(), np.random.default_rng(0)
    broken = orders(9).assign(price=None)
    wanted, refused = deliver(broken, 9, record=False).findings, 0
    for _ in range(60):
        damaged, at = bytearray(sound), int(random.integers(len(sound) - 8))
        damaged[at : at + 8] = random.bytes(8)
        written(bytes(damaged), HISTORY)
        try:
            assert deliver(broken, 9).findings == wanted
        except simaudit.SimauditError as error:
            assert ("history" in str(error), Path(HISTORY).read_bytes()) == (True, damaged)
            refused += 1
    assert refused > 20


_KILLED_AT_A_STATEMENT = """
import os, signal, sqlite3, sys
import simaudit

real, left = sqlite3.connect, [int(sys.argv[1])]

def count(statement):
    left[0] -= statement.startswith(("INSERT INTO batches", "COMMIT"))
    if left[0] == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, **options):
    connection = real(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that pages reach the file before the commit
    connection.set_trace_callback(count)
    return connection

sqlite3.connect = connect
simaudit.monitor(sys.argv[3:], sys.argv[2])
"""


@pytest.mark.parametrize(("filled", "statement"), [(0, 3), (3, 3), (3, 5)])
def test_a_kill_loses_and_corrupts_nothing(filled, statement):
    before = [saved(number) for number in range(filled)]
    if before:
        simaudit.monitor(before, HISTORY)
    names = [saved(number) for number in range(filled, filled + 4)]
    done = subprocess.run([sys.executable, "-c", _KILLED_AT_A_STATEMENT, str(statement), HISTORY, *names])
    assert (done.returncode, Path(HISTORY + "-journal").exists()) == (-signal.SIGKILL, True)
    assert not before or labels() == before
    simaudit.monitor(names, HISTORY)
    assert labels() == before + names


def test_a_full_disk_loses_and_corrupts_nothing():
    fill(range(3))
    before, names = labels(), [saved(number) for number in range(3, 9)]

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (Path(HISTORY).stat().st_size + 4096,) * 2)

    run = process("monitor", *names, "--history", HISTORY, preexec_fn=limit_file_size)
    assert (run.returncode, b"Nothing was recorded" in run.stderr, labels()) == (2, True, before)


def test_runs_at_once_each_record_their_batch():
    names = [saved(number) for number in range(3)]
    runs = [
        subprocess.Popen([*COMMAND, "monitor", name, "--history", HISTORY, "--quiet"]) for name in [*names, names[0]]
    ]
    assert ([run.wait() for run in runs], labels()) == ([0] * 4, names)
