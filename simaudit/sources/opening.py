"""Opens whatever the user names: a table in memory, a file, a folder, a glob, a pipe or an address."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias, Union

import numpy as np

from simaudit.addresses import Address, exists, has_wildcards, local_paths, readings_of, split_glob, without_secrets
from simaudit.errors import SimauditError, require
from simaudit.sources.files import explaining_access, open_file, open_files
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.sources.stored import StoredFile
from simaudit.sources.unpacking import TemporaryCopy

if TYPE_CHECKING:
    from pandas import DataFrame


class ArrowStream(Protocol):
    """A table of Polars, pyarrow, DuckDB or the like."""

    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


class LazyFrame(Protocol):
    def collect_schema(self) -> object: ...


class ArrowDataset(Protocol):
    def count_rows(self) -> int: ...


Data: TypeAlias = Union[str, os.PathLike[str], "DataFrame", np.ndarray, ArrowStream, LazyFrame, ArrowDataset]

_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?")  # SQLAlchemy adds its driver's name


def open_source(data: Data | Source, options: ReadOptions, label: str = "the table") -> Source:
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        return _open_in_memory(data, label, options)
    name = os.fspath(data)
    with explaining_access(without_secrets(name)):
        if name == "-":
            require(
                sys.stdin and not sys.stdin.isatty(), "Nothing is piped to standard input. Name a file instead of -."
            )
            return open_file(StoredFile("standard input", TemporaryCopy(sys.stdin.buffer)), options)
        if (address := Address.of(name)) and not exists(name):
            return _open_address(address, name, options)
        for place, table in readings_of(name):
            if exists(place):
                return _open_path(Path(place).expanduser(), name, replace(options, table=table))
        require(has_wildcards(name.partition("#")[0]), f"{without_secrets(name)} does not exist. Check the path.")
        return open_files(files_matching(name), name, options)


def _open_in_memory(data: Data, label: str, options: ReadOptions) -> Source:
    import pandas as pd  # a file may be read without it

    from simaudit.sources.frame import FrameSource

    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray):
        return FrameSource(data if isinstance(data, pd.DataFrame) else pd.DataFrame(data), label)
    from simaudit.sources.objects import open_object

    return open_object(data, label, options)


def _open_address(address: Address, name: str, options: ReadOptions) -> Source:
    if _POSTGRES.fullmatch(address.scheme):
        from simaudit.sources.databases.postgres import PostgresSource

        return PostgresSource(address)
    if address.scheme == "s3":
        from simaudit.sources.s3 import Location

        return Location(name).open(options)
    is_file = address.scheme in ("sqlite", "duckdb", "file")
    remedy = "Name the file by its path" if is_file else "Download it first, or use postgresql:// or s3://"
    raise SimauditError(f"simaudit does not fetch {without_secrets(str(address))}. {remedy}.")


def matches_of(pattern: str) -> list[Path]:
    from simaudit.sources.many.listing import is_hidden

    # As in a shell with dots, a wildcard passes over markers such as _SUCCESS unless the pattern asks for them.
    paths = [path for path in local_paths(pattern) if not is_hidden(path.name) or is_hidden(Path(pattern).name)]
    require(paths, f"No file matches {without_secrets(pattern)}. Check the pattern.")
    return paths


def files_matching(pattern: str) -> list[StoredFile]:
    from simaudit.sources.many.listing import files_at

    return files_at(matches_of(pattern), Path(split_glob(pattern)[0]).expanduser(), pattern)


def is_delta(folder: Path) -> bool:
    return (folder / "_delta_log").is_dir()


def _open_folder(path: Path, name: str, options: ReadOptions) -> Source:
    from simaudit.sources.many.listing import files_at

    if not is_delta(path):
        return open_files(files_at([path], path, name), name, options)
    from simaudit.sources.delta import DeltaSource

    source = DeltaSource(path, name)
    source.paths = [path]
    return source


def _open_path(path: Path, name: str, options: ReadOptions) -> Source:
    if path.is_dir():
        source = _open_folder(path, name, options)
    elif path.is_file():
        source = open_file(StoredFile(name, path), options)
        source.paths = [path]
    else:
        with path.open("rb") as pipe:
            source = open_file(StoredFile(name, TemporaryCopy(pipe)), options)
    require(
        options.table is None or source.is_database,
        f"{name} does not exist, and only a database takes a #. Check the path; a workbook takes --sheet.",
    )
    return source
