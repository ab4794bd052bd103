"""Opens whatever the user names: tells formats apart by their first bytes, and unpacks pipes and archives."""

import bz2
import gzip
import lzma
import os
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.runtime import scratch_files
from simaudit.sources.limits import check_unpacked
from simaudit.sources.options import ReadOptions
from simaudit.sources.parquet import FrameSource, ParquetSource
from simaudit.sources.source import Source

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | np.ndarray

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [item for item in archive.infolist() if not item.is_dir() and not item.filename.startswith("__MACOSX")]
    if len(members) != 1:
        raise LookupError(f"is an archive of {len(members)} files")
    return archive.open(members[0])


_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.CompressedInputStream(pa.OSFile(bytes(path)), "zstd"),
    b"\x04\x22\x4d\x18": lambda path: pa.CompressedInputStream(pa.OSFile(bytes(path)), "lz4"),
    _ZIP: _only_member,
}


def open_source(data: Data | Source, options: ReadOptions, label: str = "the table") -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray):
        return FrameSource(data if isinstance(data, pd.DataFrame) else pd.DataFrame(data), label)
    require(isinstance(data, str | os.PathLike), f"Expected a path or a pandas DataFrame, not {type(data).__name__}.")
    name = os.fspath(data)
    path = Path(name).expanduser()
    copies: list[Any] = []
    try:
        if name == "-":
            require(
                sys.stdin and not sys.stdin.isatty(), "Nothing is piped to standard input. Name a file instead of -."
            )
            name, path = "standard input", _copy(sys.stdin.buffer, copies)
        elif not path.exists():
            remedy = "Download it first" if "://" in name else "Check the path"
            raise SimauditError(f"{name} does not exist. {remedy}.")
        elif not path.is_file() and not path.is_dir():
            with path.open("rb") as pipe:
                path = _copy(pipe, copies)
        source = ParquetSource(path, name) if path.is_dir() else _open_file(path, name, options, copies)
    except OSError as error:
        raise SimauditError(f"Cannot read {name}: {error.strerror or error}. Check its path and permissions.") from None
    source.temporary_files = copies
    return source


def _copy(stream: Any, copies: list[Any], check: Callable[[int], None] | None = None) -> Path:
    """A stream as a private temporary file, because every format needs a second look at its start."""
    copy = tempfile.NamedTemporaryFile(prefix="simaudit-")  # noqa: SIM115  (it lives as long as the source)
    copies.append(copy)
    scratch_files.add(Path(copy.name))
    weakref.finalize(copy, scratch_files.discard, Path(copy.name))
    while block := stream.read(2**22):
        if check:
            check(copy.tell() + len(block))
        try:
            copy.write(block)
            copy.flush()
        except OSError as error:
            raise SimauditError(
                f"No room for a temporary copy ({error.strerror}). Set TMPDIR to a larger disk."
            ) from None
    return Path(copy.name)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _is_workbook(path: Path, name: str) -> bool:
    start = _first_bytes(path)
    if not start.startswith(_ZIP):
        return start.startswith(_OLD_EXCEL)
    with zipfile.ZipFile(path) as archive:
        check_unpacked(name, sum(item.file_size for item in archive.infolist()), path.stat().st_size)
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _unpacked(path: Path, name: str, copies: list[Any]) -> Path:
    start, packed = _first_bytes(path), path.stat().st_size
    unpack = next((unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), None)
    if unpack is None:
        return path
    try:
        if _is_workbook(path, name):
            return path
        with unpack(path) as stream:
            return _copy(stream, copies, lambda size: check_unpacked(name, size, packed))
    except LookupError as error:
        raise SimauditError(f"{name} {error.args[0]}. Unpack it and name the table.") from None
    except (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise SimauditError(f"{name} is cut off or damaged ({error}). Fetch or export it again.") from None


def _open_file(path: Path, name: str, options: ReadOptions, copies: list[Any]) -> Source:
    path = _unpacked(path, name, copies)
    if _first_bytes(path).startswith((_PARQUET + b"\x15", _PARQUET + b"\0")) or _ends_like_parquet(path):
        return ParquetSource(path, name)
    if _is_workbook(path, name):
        from simaudit.sources.workbook import SheetSource

        return SheetSource(path, name, options)
    from simaudit.sources.csv.source import DelimitedSource

    return DelimitedSource(path, name, options)


def _ends_like_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 5))
        return file.read() == b"\0" + _PARQUET
