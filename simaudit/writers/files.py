"""Writes files so that a failure or Ctrl-C leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from simaudit.errors import SimauditError, require
from simaudit.runtime import scratch_files
from simaudit.wording import listing, size

Destination = str | os.PathLike[str]


def _same_file(path: Path, other: object) -> bool:
    if not isinstance(other, str | os.PathLike):
        return False
    if other == "-":  # standard input may be redirected from the file
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(0))
    source = Path(other).expanduser()
    is_inside = source.is_dir() and source.resolve() in path.resolve().parents
    return (
        is_inside or path.resolve() == source.resolve() or (path.exists() and source.exists() and path.samefile(source))
    )


def check_destination(destination: Destination, suffixes: Collection[str] | None, taken: Iterable[object] = ()) -> Path:
    """Refuse, before any slow work, a file that could not be written or is one of the job's other files."""
    path = Path(destination).expanduser()
    require(
        not any(_same_file(path, other) for other in taken),
        f"Writing {destination} would overwrite an input or another output. Choose another name.",
    )
    require(not path.is_dir(), f"{destination} is a folder. Name a file in it.")
    require(
        suffixes is None or path.suffix.lower() in suffixes,
        f"Cannot tell the format of {destination}. End the name in one of: {listing(suffixes or (), 10)}.",
    )
    folder = path.resolve().parent
    require(folder.is_dir(), f"The folder of {destination} does not exist. Create it first.")
    require(os.access(folder, os.W_OK), f"The folder of {destination} is not writable. Choose another.")
    return path


def require_disk(path: Path, needed: float, way_out: str) -> None:
    free = shutil.disk_usage(path.resolve().parent).free
    require(needed <= free, f"{path} would take about {size(needed)}, and the disk has {size(free)} free. {way_out}")


@contextmanager
def replacing(destination: Destination) -> Iterator[BinaryIO]:
    path = Path(destination).expanduser().resolve()
    is_special = path.exists() and not path.is_file()  # a device or a pipe cannot be renamed over
    draft = path if is_special else path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    if not is_special:
        scratch_files.add(draft)
    try:
        with draft.open("wb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            yield file
        if not is_special:
            draft.replace(path)
    except OSError as error:
        raise SimauditError(
            f"Cannot write {destination}: {error.strerror or error}. Check space and permissions."
        ) from None
    finally:
        if not is_special:
            draft.unlink(missing_ok=True)
            scratch_files.discard(draft)
