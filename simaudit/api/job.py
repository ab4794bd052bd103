"""What every Python function does first and last: its common keywords, the settings, and its remarks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, TypedDict

import numpy as np

from simaudit.columns.choosing import check_names
from simaudit.errors import SimauditError, require, require_choice
from simaudit.remarks import Remarks, note
from simaudit.results import Input
from simaudit.runtime import using_threads
from simaudit.settings import Config, Settings, load_settings
from simaudit.similarity.numeric import skipped_columns
from simaudit.sources.options import ReadOptions, find_name
from simaudit.table import Column, Table
from simaudit.wording import listing


class CommonOptions(TypedDict, total=False):
    """The keywords of every function that reads a table."""

    columns: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    id: str | Sequence[str] | None
    kind: Mapping[str, Literal["number", "text", "time", "id"]] | None
    sep: str | None
    decimal: Literal[".", ","] | None
    day_first: bool | None
    encoding: str | None
    header: bool | None
    skip_rows: int | None
    skip_footer: int | None
    sheet: str | int | None
    na: str | Sequence[str] | None
    config: Config
    threads: int | None


class RemarkFields(TypedDict):
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    options: ReadOptions
    settings: Settings
    seed: int

    def as_gate(self, floor: Mapping[str, float] | None = None, **flags: object) -> "Job":
        """With these flags laid over the settings, and without the columns that the settings ignore."""
        from simaudit.checks.registry import check_settings  # the other commands need none of the checks

        settings = self.settings.with_flags(floor, **flags)
        check_settings(settings)
        needed = [*([settings.time] if isinstance(settings.time, str) else []), *settings.by]
        columns = (*self.options.columns, *needed) if self.options.columns else ()
        return Job(replace(self.options, ignore=settings.ignore, columns=columns), settings, self.seed)

    def check_names(self, names: Sequence[str]) -> Remarks:
        """A flag must name a column. The settings need not, as one file may serve several tables."""
        check_names(self.options, names)
        absent = [name for name in (*self.settings.ignore, *self.settings.columns) if find_name(name, names) is None]
        return note(f"The settings name columns that are not here: {listing(absent)}.") if absent else Remarks()

    def fields_of(self, remarks: Remarks) -> RemarkFields:
        remarks = self.settings.remarks + remarks
        return {"notes": (*remarks.warnings, *remarks.notes), "warnings": remarks.warnings}


@contextmanager
def start_job(keywords: CommonOptions, seed: int = 0) -> Iterator[Job]:
    """Check the keywords, lay them over the settings, and run on the threads that they ask for."""
    for keyword in keywords:
        require_choice("option", keyword, CommonOptions.__annotations__)
    require(isinstance(seed, Integral) and seed >= 0, "--seed must be a whole number, 0 or more.")
    settings = load_settings(keywords.get("config"))
    given: dict[str, Any] = {
        key: value for key, value in keywords.items() if key not in ("config", "threads") and value is not None
    }
    options = ReadOptions(**{**settings.reading, **given}, usual_kind=settings.kinds)
    try:
        # Data may hold signalling NaNs, or values whose differences overflow. Neither is for NumPy to print about.
        with using_threads(keywords.get("threads")), np.errstate(over="ignore", invalid="ignore"):
            yield Job(options, settings, seed)
    except MemoryError:
        raise SimauditError("Out of memory. Use fewer rows or columns, or a machine with more memory.") from None


def input_of(table: Table, used: Sequence[Column], rows: int | None = None) -> Input:
    names, skipped = tuple(column.name for column in used), skipped_columns(table.columns, used)
    return Input(table.name, table.rows if rows is None else rows, names, skipped, table.reading, table.location)
