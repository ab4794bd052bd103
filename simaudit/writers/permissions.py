"""Who may read a file that holds a user's rows: nobody who could not read the rows where they came from."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from simaudit.errors import SimauditError

OWNER_ONLY = 0o600
ORDINARY = 0o666  # less the umask
_HAS_MODES = os.name == "posix"


def _statuses(inputs: Iterable[Path]) -> Iterator[os.stat_result]:
    """Of each file, and of each folder with all that is in it. A pipe or an address has no readers to copy."""
    for given in inputs:
        path = Path(given).expanduser()
        for part in (path, *path.rglob("*")) if path.is_dir() else (path,):
            if part.is_file() or part.is_dir():
                yield part.stat()


def _narrowed(mode: int, group: int, inputs: Iterable[Path]) -> int:
    """`mode`, less the access of whoever an input keeps out, for a file that belongs to `group`."""
    for status in _statuses(inputs):
        group_reads, others_read = status.st_mode & stat.S_IRGRP, status.st_mode & stat.S_IROTH
        if status.st_gid != group:
            # Anyone may then be inside or outside the input's group, so both must be able to read it.
            group_reads = others_read = group_reads and others_read
        if not group_reads:
            mode &= ~stat.S_IRWXG
        if not others_read:
            mode &= ~stat.S_IRWXO
    return mode


def _umask() -> int:
    # It can only be read by setting it. A file that another thread creates meanwhile errs on the private side.
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def create(path: Path, inputs: Iterable[Path] = (), like: os.stat_result | None = None) -> int:
    """The descriptor of a new file that is no more readable than `inputs`, and otherwise `like` the one it replaces."""
    inputs = list(inputs)
    # Whoever opens a file keeps their access after a chmod, so it starts closed and is opened up afterwards.
    starts_closed = _HAS_MODES and bool(inputs or like)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags, OWNER_ONLY if starts_closed else ORDINARY)
    if not starts_closed:
        return descriptor
    if like:
        # Apart, because only root may give a file away, while a member of the group may set that.
        for owner, group in ((-1, like.st_gid), (like.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
    mode = stat.S_IMODE(like.st_mode) if like else ORDINARY & ~_umask()
    with suppress(OSError):  # some file systems have no modes; on any other the file stays closed
        os.fchmod(descriptor, _narrowed(mode, os.fstat(descriptor).st_gid, inputs))
    return descriptor


def limit_readers(path: Path, no_more_readable_than: Iterable[Path]) -> None:
    """Call before a library writes to `path` itself. It is created empty if it is absent, and narrowed if it is not.

    SQLite takes an empty file for a new database, and gives its journals the database's mode.
    """
    path = path.expanduser().resolve()
    try:
        with suppress(FileExistsError):
            os.close(create(path, no_more_readable_than))
            return
        status = path.stat()
        mode = stat.S_IMODE(status.st_mode)
        if _HAS_MODES and (narrower := _narrowed(mode, status.st_gid, no_more_readable_than)) != mode:
            path.chmod(narrower)
    except OSError as error:
        raise SimauditError(
            f"Cannot make {path} as private as its input: {error.strerror or error}. "
            "Check its owner and permissions, or name another file."
        ) from None
