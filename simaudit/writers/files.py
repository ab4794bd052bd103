"""Writes files so that a failure or Ctrl-C leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from simaudit.addresses import Address, local_paths, without_secrets
from simaudit.errors import SimauditError, require
from simaudit.runtime import scratch_files
from simaudit.wording import listing, size
from simaudit.writers import permissions

Destination = str | os.PathLike[str]


def _same_file(path: Path, other: object) -> bool:
    if not isinstance(other, str | os.PathLike):
        return False
    if other == "-":  # standard input may be redirected from the file
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(0))
    name = os.fspath(other)
    is_same_name = os.path.realpath(os.path.expanduser(name)) == str(path.resolve())  # noqa: PTH111
    return is_same_name or any(_covers(source, path) for source in local_paths(name))  # an output need not exist yet


def _covers(source: Path, path: Path) -> bool:
    is_inside = source.is_dir() and source.resolve() in path.resolve().parents
    return (
        is_inside or path.resolve() == source.resolve() or (path.exists() and source.exists() and path.samefile(source))
    )


def check_destination(destination: Destination, suffixes: Collection[str] | None, taken: Iterable[object] = ()) -> Path:
    """Refuse, before any slow work, a file that could not be written or is one of the job's other files."""
    name = os.fspath(destination)
    require(not Address.of(name), f"simaudit writes only local files, not {without_secrets(name)}. Name a path.")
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
def replacing(destination: Destination, no_more_readable_than: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `destination` once it is whole. Name the inputs whose rows it will hold."""
    path = Path(destination).expanduser()
    is_special = path.exists() and not path.is_file()  # a device or a pipe cannot be renamed over
    try:
        with path.open("wb") if is_special else _draft_of(path.resolve(), no_more_readable_than) as file:
            yield file
    except OSError as error:
        raise SimauditError(
            f"Cannot write {destination}: {error.strerror or error}. Check space and permissions."
        ) from None


@contextmanager
def _draft_of(path: Path, inputs: Iterable[Path]) -> Iterator[BinaryIO]:
    # 50 characters of four bytes each leave room for the rest within a name's 255 bytes.
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    scratch_files.add(draft)
    try:
        descriptor = permissions.create(draft, inputs, like=path.stat() if path.exists() else None)
        try:
            # The descriptor outlives the file, which a caller's text wrapper may close.
            with open(descriptor, "wb", closefd=False) as file:
                yield file
            os.fsync(descriptor)  # or a power cut could leave the new name on an empty file
        finally:
            os.close(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        scratch_files.discard(draft)
