"""The formats, told apart by their first bytes. A reader is imported only when it is needed, to start quickly."""

import pkgutil
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.sources.unpacking import UNPACKING_ERRORS, ZIP, damaged, first_bytes

Opener: TypeAlias = Callable[[Path, str, ReadOptions], Source]


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(5)
        file.seek(max(0, path.stat().st_size - 5))
        # The byte beside the mark tells Parquet from a text that starts or ends with those letters.
        return start in (b"PAR1\x15", b"PAR1\0") or file.read() == b"\0PAR1"


def _is_workbook(path: Path) -> bool:
    start = first_bytes(path)
    if not start.startswith(ZIP):
        return start.startswith(b"\xd0\xcf\x11\xe0")  # Excel before 2007
    with zipfile.ZipFile(path) as archive:
        return any(name in ("[Content_Types].xml", "content.xml") or name[:3] == "xl/" for name in archive.namelist())


def _is_tar(path: Path) -> bool:
    return first_bytes(path, 265)[257:] in (b"ustar\x0000", b"ustar  \0")


def _is_arrow(path: Path) -> bool:
    return first_bytes(path).startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff"))  # a file, or a stream


def _is_sqlite(path: Path) -> bool:
    return first_bytes(path, 16) == b"SQLite format 3\0"


def _is_duckdb(path: Path) -> bool:
    start = first_bytes(path, 20)
    return start[8:12] == b"DUCK" and start[19:] == b"\0"  # its version number ends in zeros, and text has none


def _is_json(path: Path) -> bool:
    # Without byte order marks and NULs, the signs of UTF-16 are those of ASCII.
    start = first_bytes(path, 4096).lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    # Below a comment or a Markdown fence it is broken JSON, which must not pass for a CSV.
    start = re.sub(rb"\A(?:(?:#|//|```).*\n)+", b"", start)
    return bool(re.match(rb'\s*(?:\{\s*(?:"|\}\s*(?:\{|$))|\[\s*(?:[{\[]|\]\s*$))', start))


def _lazily(source_class: str) -> Opener:
    return lambda path, name, options: pkgutil.resolve_name(f"simaudit.sources.{source_class}")(path, name, options)


# Parquet aside, which need not be a local file, the first that recognises a path opens it.
# Whatever is left, once unpacked, is text.
FORMATS: list[tuple[Callable[[Path], bool], Opener]] = [
    (_is_workbook, _lazily("workbook:SheetSource")),
    (_is_tar, _lazily("files:open_tar")),
    (_is_arrow, _lazily("ipc:IpcSource")),
    (_is_sqlite, _lazily("databases.sqlite:SqliteSource")),
    (_is_duckdb, _lazily("databases.duckdb:DuckDbSource")),
    (_is_json, _lazily("json.source:JsonSource")),
]
open_text = _lazily("csv.source:DelimitedSource")


def find_format(path: Path, name: str) -> Opener | None:
    try:
        return next((opener for recognises, opener in FORMATS if recognises(path)), None)
    except PermissionError:
        raise
    except UNPACKING_ERRORS as error:
        raise damaged(name, error) from None
