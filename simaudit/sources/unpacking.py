"""Copies pipes and packed files to private temporary files, because every format needs a second look at its start."""

import bz2
import gzip
import io
import lzma
import os
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeAlias

import pyarrow as pa

from simaudit.errors import SimauditError
from simaudit.runtime import scratch_files
from simaudit.sources.limits import check_unpacked

Stream: TypeAlias = IO[bytes] | io.BufferedIOBase | pa.NativeFile

ZIP = b"PK\x03\x04"
# zipfile raises the last two for a password or a method that it lacks, and for a damaged name.
UNPACKING_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ValueError)
_BLOCK_BYTES = 2**22


class TemporaryCopy:
    """Deleted along with this object. It is closed once written, or Windows would not open it again by name."""

    def __init__(self, stream: Stream | None = None, check_size: Callable[[int], None] | None = None) -> None:
        descriptor, name = tempfile.mkstemp(prefix="simaudit-")
        self.path = Path(name)
        scratch_files.add(self.path)
        weakref.finalize(self, _delete, self.path)
        with os.fdopen(descriptor, "wb", buffering=0) as file:
            while stream is not None and (block := memoryview(stream.read(_BLOCK_BYTES))):
                if check_size:
                    check_size(file.tell() + len(block))
                try:
                    while block:
                        block = block[file.write(block) :]
                except OSError as error:
                    raise SimauditError(
                        f"No room for a temporary copy ({error.strerror}). Set TMPDIR to a larger disk."
                    ) from None


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
    scratch_files.discard(path)


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [item for item in archive.infolist() if not item.is_dir() and not item.filename.startswith("__MACOSX")]
    if len(members) != 1:
        raise LookupError(f"is an archive of {len(members)} files")
    return archive.open(members[0])


_UNPACKERS: dict[bytes, Callable[[Path], Stream]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.CompressedInputStream(path.open("rb"), "zstd"),
    b"\x04\x22\x4d\x18": lambda path: pa.CompressedInputStream(path.open("rb"), "lz4"),
    ZIP: _only_member,
}


def first_bytes(path: Path, count: int = 8) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def damaged(name: str, error: BaseException) -> SimauditError:
    return SimauditError(f"{name} is cut off or damaged ({error}). Fetch or export it again.")


def unpacked(path: Path, name: str) -> TemporaryCopy | None:
    """None if the file is not packed."""
    start, packed_size = first_bytes(path), path.stat().st_size
    unpack = next((unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), None)
    if unpack is None:
        return None
    try:
        with unpack(path) as stream:
            return TemporaryCopy(stream, lambda size: check_unpacked(name, size, packed_size))
    except LookupError as error:
        raise SimauditError(f"{name} {error.args[0]}. Unpack it and name the table.") from None
    except UNPACKING_ERRORS as error:
        raise damaged(name, error) from None
