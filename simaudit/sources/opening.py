"""Opens whatever the user names: a DataFrame, a file, a folder or a pipe."""

import os
import sys
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from simaudit.errors import SimauditError, require
from simaudit.sources.formats import find_format, open_text
from simaudit.sources.frame import FrameSource
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.sources.unpacking import TemporaryCopy, unpacked

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | np.ndarray


def open_source(data: Data | Source, options: ReadOptions, label: str = "the table") -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray):
        return FrameSource(data if isinstance(data, pd.DataFrame) else pd.DataFrame(data), label)
    require(isinstance(data, str | os.PathLike), f"Expected a path or a pandas DataFrame, not {type(data).__name__}.")
    name = os.fspath(data)
    path = Path(name).expanduser()
    try:
        if name == "-":
            require(
                sys.stdin and not sys.stdin.isatty(), "Nothing is piped to standard input. Name a file instead of -."
            )
            name = "standard input"
            return _open_copy(TemporaryCopy(sys.stdin.buffer), name, options)
        if not path.exists():
            remedy = "Download it first" if "://" in name else "Check the path"
            raise SimauditError(f"{name} does not exist. {remedy}.")
        if not path.is_file() and not path.is_dir():
            with path.open("rb") as pipe:
                return _open_copy(TemporaryCopy(pipe), name, options)
        source = _open_path(path, name, options)
    except OSError as error:
        raise SimauditError(f"Cannot read {name}: {error.strerror or error}. Check its path and permissions.") from None
    if path.is_file():
        source.paths = [path]
    return source


def _open_path(path: Path, name: str, options: ReadOptions, may_be_packed: bool = True) -> Source:
    if open_format := find_format(path, name):
        return open_format(path, name, options)
    if may_be_packed and (copy := unpacked(path, name)):
        return _open_copy(copy, name, options, may_be_packed=False)
    return open_text(path, name, options)


def _open_copy(copy: TemporaryCopy, name: str, options: ReadOptions, may_be_packed: bool = True) -> Source:
    source = _open_path(copy.path, name, options, may_be_packed)
    source.temporary_files.append(copy)
    return source
