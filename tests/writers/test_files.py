import io
import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pytest
from conftest import written

from simaudit import SimauditError
from simaudit.writers.files import replacing
from simaudit.writers.permissions import limit_readers
from simaudit.writers.tabular import write_table

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
STRANGER = 54321


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def file_with(mode, name="input.csv"):
    path = written("old", name)
    path.chmod(mode)
    return path


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize(
    ("inputs", "replaced", "wanted"),
    [
        ([], None, 0o644),
        ([], 0o660, 0o660),
        ([0o666], None, 0o644),
        ([0o444], None, 0o644),
        ([0o640], None, 0o640),
        ([0o644, 0o600], None, 0o600),
        ([0o600], 0o666, 0o600),
        ([0o644], 0o600, 0o600),
    ],
)
def test_an_output_is_no_more_readable_than_its_inputs_from_the_start(inputs, replaced, wanted):
    paths = [file_with(mode, f"input{at}.csv") for at, mode in enumerate(inputs)]
    if replaced:
        file_with(replaced, "output.csv")
    with replacing("output.csv", no_more_readable_than=paths):
        (draft,) = Path().glob(".*.part")
        assert mode_of(draft) == wanted
    assert mode_of("output.csv") == wanted


def test_a_draft_is_created_closed(monkeypatch):
    monkeypatch.setattr(os, "fchmod", lambda descriptor, mode: None)
    with replacing("output.csv", [file_with(0o640)]):
        pass
    assert mode_of("output.csv") == 0o600


def test_a_folder_is_as_private_as_its_most_private_file():
    Path("parts/day=1").mkdir(parents=True)
    file_with(0o600, "parts/day=1/a.parquet")
    write_table(Path("output.parquet"), [pa.table({"a": [1]})], no_more_readable_than=[Path("parts")])
    assert mode_of("output.parquet") == 0o600


@as_root
@pytest.mark.parametrize(("mode", "wanted"), [(0o640, 0o600), (0o604, 0o600), (0o644, 0o644)])
def test_another_group_does_not_gain_what_the_inputs_group_had(mode, wanted):
    os.chown(source := file_with(mode), -1, STRANGER)
    with replacing("output.csv", [source]):
        pass
    assert mode_of("output.csv") == wanted


@as_root
def test_a_replaced_file_keeps_its_owner_and_group():
    os.chown(output := file_with(0o640, "output.csv"), STRANGER, STRANGER + 1)
    with replacing(output) as file:
        file.write(b"new")
    assert (output.stat().st_uid, output.stat().st_gid, mode_of(output)) == (STRANGER, STRANGER + 1, 0o640)


def test_the_whole_file_is_on_disk_before_it_takes_the_name(monkeypatch):
    output, synced = written("old"), []
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_size, output.read_text()))
    )
    with replacing(output) as file, io.TextIOWrapper(file) as text:
        text.write("newer")
    assert (synced, output.read_text()) == ([(5, "old")], "newer")


def test_a_failure_leaves_the_old_file_and_no_draft():
    output = written("old")
    with pytest.raises(SimauditError, match="No space left"), replacing(output):
        raise OSError(28, "No space left on device")
    assert (list(Path().iterdir()), output.read_text()) == ([output], "old")


def test_a_database_and_its_journal_are_private():
    limit_readers(Path("history"), [file_with(0o600)])
    with closing(sqlite3.connect("history")) as database:
        database.executescript("create table t (a); begin; insert into t values (1)")
        assert (mode_of("history"), mode_of("history-journal")) == (0o600, 0o600)


def test_an_existing_database_is_narrowed_and_never_widened():
    history = file_with(0o664, "history")
    for mode in (0o640, 0o644):
        limit_readers(history, [file_with(mode)])
        assert (mode_of(history), history.read_text()) == (0o660, "old")
