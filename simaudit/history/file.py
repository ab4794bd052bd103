"""Opens a history for one transaction. A file that is not a sound history is refused and left as it is."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from simaudit.errors import SimauditError, require
from simaudit.history.store import TABLES, Damaged, Store
from simaudit.writers.permissions import limit_readers

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"simh")
_PATIENCE_SECONDS = 600  # for another run to finish with the file
# Checking every page takes a millisecond for each few MB. In a larger file, only the batches that are used are checked.
_MOST_BYTES_CHECKED = 32 * 2**20


def _refuse_other_files(path: Path, name: str) -> None:
    """Before SQLite opens it, since opening another program's database can change it."""
    with path.open("rb") as file:
        head = file.read(72)
    was_interrupted = _has_journal(path) and not head[68:72].strip(b"\0")
    is_ours = head.startswith(b"SQLite format 3\0") and head[68:72] == APPLICATION_ID.to_bytes(4)
    require(
        not head or is_ours or was_interrupted,
        f"{name} is not a simaudit history, or its start is damaged. Name another file with --history.",
    )


def _prepare(connection: sqlite3.Connection, name: str, size: int, may_create: bool) -> None:
    def ask(question: str) -> int | str:
        return connection.execute(question).fetchone()[0]

    if not ask("SELECT count(*) FROM sqlite_master") and not ask("PRAGMA application_id"):
        require(may_create, f"{name} holds no batches yet. Run simaudit monitor on a table first.")
        for statement in (
            *TABLES,
            f"PRAGMA application_id = {APPLICATION_ID}",
            f"PRAGMA user_version = {FORMAT_VERSION}",
        ):
            connection.execute(statement)
    require(
        ask("PRAGMA application_id") == APPLICATION_ID,
        f"{name} is not a simaudit history. Name another file with --history.",
    )
    version = int(ask("PRAGMA user_version"))
    require(
        version <= FORMAT_VERSION, f"{name} is a history of format {version}, from a newer simaudit. Upgrade simaudit."
    )
    if size <= _MOST_BYTES_CHECKED and ask("PRAGMA integrity_check(1)") != "ok":
        raise Damaged("its pages do not fit together")


@contextmanager
def open_history(
    path: Path | None, name: str = "", writes: bool = True, inputs: Sequence[Path] | None = None
) -> Iterator[Store]:
    """With no path, the history lasts as long as the call. It is created only when given the `inputs` that fill it."""
    is_new = path is not None and not path.exists()
    try:
        if path is not None:
            require(path.exists() or inputs is not None, f"{name} does not exist. Check the path given with --history.")
            if path.exists():
                _refuse_other_files(path, name)
            if inputs is not None:
                limit_readers(path, inputs)
        address = ":memory:" if path is None else f"{path.absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, _PATIENCE_SECONDS, isolation_level=None, uri=True)) as connection:
            # Taking the lock first makes two runs go one after the other, each seeing what the other wrote.
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _prepare(connection, name, path.stat().st_size if path else 0, path is None or inputs is not None)
            yield Store(connection)
            connection.execute("COMMIT")
    except sqlite3.OperationalError as error:
        if any(cause in str(error) for cause in ("no such", "decode", "malformed", "unsupported")):
            raise _damaged(name, error) from None
        remedy = "Wait for the other run." if "locked" in str(error) else "Check space and permissions."
        raise SimauditError(f"Cannot use the history {name}: {error}. Nothing was recorded. {remedy}") from None
    except (sqlite3.DatabaseError, Damaged, UnicodeDecodeError) as error:
        raise _damaged(name, error) from None
    finally:
        # A first run that failed leaves nothing. Should another run have it open, SQLite refuses that one's writes.
        with suppress(OSError):
            if is_new and path and not path.stat().st_size and not _has_journal(path):
                path.unlink()


def _has_journal(path: Path) -> bool:
    return path.with_name(path.name + "-journal").exists()


def _damaged(name: str, cause: Exception) -> SimauditError:
    return SimauditError(
        f"{name} is a damaged history ({cause}). Restore it from a backup, or fill a new one from the old files."
    )
