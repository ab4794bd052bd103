"""What every result has: its input, remarks, JSON and reports."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from typing import Any, ClassVar

import numpy as np

from simaudit.wording import counted, shortened

SCHEMA_VERSION = 1
Cell = float | int | str | None
# What a finding expected or observed: a number, a string, or a small list or mapping of such.
Evidence = Cell | Sequence["Evidence"] | Mapping[str, "Evidence"]


def as_plain(value: Any) -> Any:
    """The value in the types of strict JSON."""
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else as_plain(value.tolist())
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {as_plain(key): as_plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {f.name: as_plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("json", True)}
    return value


def python_only(default: Any) -> Any:
    return field(default=default, metadata={"json": False}, repr=False, compare=False)


@dataclass(frozen=True)
class Origin:
    """Where a row of a table in many files came from."""

    file: str
    row: int  # among that file's rows of data, from 1

    def __str__(self) -> str:
        return f"row {self.row} of {self.file}"


@dataclass(frozen=True)
class Input:
    name: str
    rows: int
    columns: tuple[str, ...]
    skipped: Mapping[str, str]
    reading: Mapping[str, str]
    location: str = python_only("")  # the absolute path; empty for a pipe or a table in memory


@dataclass(frozen=True, kw_only=True)
class Result:
    command: ClassVar[str]
    notes: tuple[str, ...] = ()  # the warnings come first
    warnings: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        # A dataclass writes a repr of every field, pages long here, unless its class has one of its own.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        facts = self._facts()
        if self.warnings:
            facts.append(counted(len(self.warnings), "warning"))
        described: Input | None = getattr(self, "input", None)
        subject = f" of {shortened(described.name, 60)!r} ({counted(described.rows, 'row')})" if described else ""
        return f"<{type(self).__name__}{subject}{': ' if facts else ''}{', '.join(facts)}>"

    def _facts(self) -> list[str]:
        """What the repr says."""
        return []

    def _repr_html_(self) -> str:
        from simaudit.reports import formats

        return formats.for_notebook(self)

    def save(self, path: str | os.PathLike[str], *, verbose: bool = False) -> None:
        """Write the report to a file whose extension picks the format, as `--report` does."""
        from simaudit.reports import formats

        formats.save(self, path, verbose)

    def to_dict(self) -> dict[str, Any]:
        body = as_plain(self)
        remarks = {key: body.pop(key) for key in ("notes", "warnings")}
        return {"schema_version": SCHEMA_VERSION, "command": self.command, **body, **remarks}
