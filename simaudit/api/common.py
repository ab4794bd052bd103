"""What the Python functions share: their common keywords, and the way from a table to a measure's space."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np

from simaudit.columns.loading import load
from simaudit.errors import SimauditError, require, require_choice
from simaudit.results import HeatMap, Input
from simaudit.runtime import require_memory, using_threads
from simaudit.similarity.column_notes import note_dominant_columns
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import ANY, Measure
from simaudit.similarity.measures.encoded_rows import Encoding
from simaudit.similarity.numeric import (
    MISSING_POLICIES,
    MissingValues,
    Numeric,
    numeric_of,
    skipped_columns,
    used_columns,
)
from simaudit.similarity.scaling import SCALERS
from simaudit.sources.opening import Data
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.table import NUMBER, TEXT, TIME, Column, Remarks, Table
from simaudit.wording import amount, counted, listing

_HEAT_MAP_ROWS = 48
_READING_KEYWORDS = [field.name for field in fields(ReadOptions)]


@contextmanager
def job(keywords: Mapping[str, Any], seed: int = 0) -> Iterator[ReadOptions]:
    """Check the keywords that every function takes, and run on the threads that they ask for."""
    for keyword in keywords:
        require_choice("option", keyword, [*_READING_KEYWORDS, "threads"])
    require(isinstance(seed, Integral) and seed >= 0, "--seed must be a whole number, 0 or more.")
    try:
        # Data may hold signalling NaNs, or values whose differences overflow. Neither is for NumPy to print about.
        with using_threads(keywords.get("threads")), np.errstate(over="ignore", invalid="ignore"):
            yield ReadOptions(**{name: value for name, value in keywords.items() if name != "threads"})
    except MemoryError:
        raise SimauditError("Out of memory. Use fewer rows or columns, or a machine with more memory.") from None


def said(remarks: Remarks) -> dict[str, Any]:
    return {"notes": (*remarks.warnings, *remarks.notes), "warnings": tuple(remarks.warnings)}


def input_of(table: Table, used: list[Column], rows: int | None = None) -> Input:
    names = tuple(column.name for column in used)
    return Input(
        table.name, table.rows if rows is None else rows, names, skipped_columns(table.columns, used), table.reading
    )


@dataclass(frozen=True)
class Preparation:
    """How a table becomes the input of some measures."""

    measures: Sequence[Measure]
    scale: str = "minmax"
    missing: str = "median"
    text: bool = False
    p: float = 3.0

    def __post_init__(self) -> None:
        require_choice("--scale", self.scale, SCALERS)
        require_choice("--missing", self.missing, MISSING_POLICIES)
        require(self.p >= 1, "--p must be 1 or more.")
        for measure in self.measures:
            require(
                measure.takes_text or not self.text,
                f"{measure.name} cannot compare text. With --text, use --metric cot1 or cot2.",
            )

    def load(self, data: Data | Source, options: ReadOptions) -> Table:
        return self.with_chosen(load(data, options), options)

    def with_chosen(self, table: Table, options: ReadOptions) -> Table:
        """A column named in --columns is compared, or else refused: a time by its seconds."""
        self.refuse_chosen_text(options, [column.name for column in table.of_kind(TEXT)])
        timed = [c for c in table.of_kind(TIME) if options.columns and not np.isnan(c.seconds).all()]
        return replace(table, columns=[Column(c.name, NUMBER, c.seconds) if c in timed else c for c in table.columns])

    def refuse_chosen_text(self, options: ReadOptions, texts: list[str]) -> None:
        require(
            self.text or not (options.columns and texts),
            f"--columns names text: {listing(texts)}. Pass --text to compare it with cot1 and cot2, or leave it out.",
        )

    def numeric(self, table: Table, fewest_rows: int = 2) -> tuple[Numeric, Input]:
        used = used_columns(table, self.text)
        require_memory(24 * table.rows * len(used), f"Comparing the rows of {table.name}", "Use fewer rows or columns.")
        gaps = MissingValues(self.missing)
        kept = gaps.kept_rows(table.name, used)
        self.require_rows(table.name, table.rows if kept is None else len(kept), fewest_rows)
        gaps.report(table.remarks)
        numeric = numeric_of(used, kept)
        self.note_dominant_columns(numeric, table.remarks)
        return numeric, input_of(table, used, len(numeric))

    def require_rows(self, name: str, rows: int, fewest: int = 2) -> None:
        remedy = "Try --missing median." if self.missing == "drop" else "Pass a table with more rows."
        require(rows >= fewest, f"{name} has {counted(rows, 'usable row')}, and this needs at least {fewest}. {remedy}")

    def note_dominant_columns(self, numeric: Numeric, remarks: Remarks) -> None:
        is_minmax = self.scale == "minmax" and any(measure.scaled for measure in self.measures)
        note_dominant_columns(numeric, is_minmax, any(measure.name == "cot1" for measure in self.measures), remarks)

    def space(self, numeric: Numeric, measure: Measure, transposed: bool = False) -> Space:
        scale = self.scale if measure.scaled else "none"
        values = numeric.scaled(scale)
        is_unit = scale in ("minmax", "rank")
        if not is_unit and measure.domain is not ANY:
            _check_domain(numeric, values, measure)
        how = Encoding(unit_range=is_unit, is_scaled=scale != "none", p=self.p)
        if transposed:
            return Space(measure, values.T, how)
        originals = numeric.originals if measure.takes_text else None
        return Space(measure, values, replace(how, has_text=bool(numeric.text), originals=originals))


def heat_map_of(numeric: Numeric, space: Space) -> HeatMap:
    rows = np.unique(np.linspace(0, len(numeric) - 1, _HEAT_MAP_ROWS).astype(int))
    labels = tuple(f"row {number}" for number in numeric.row_numbers(rows))
    encoded = space.encode(only=rows)
    return HeatMap(
        f"{space.measure.name} of evenly spaced rows, in file order", encoded.against(encoded), labels, labels
    )


def _check_domain(numeric: Numeric, values: np.ndarray, measure: Measure) -> None:
    domain = measure.domain
    tried = np.column_stack((values.min(axis=1), values.max(axis=1))) if domain.is_interval else values
    for at in np.flatnonzero(~domain.allows(tried).all(axis=1)):
        if numeric.names[at] not in numeric.text:
            row = np.flatnonzero(~domain.allows(values[at]))[:1]
            where = f" in row {numeric.row_numbers(row)[0]}" if numeric.has_all_rows else ""
            raise SimauditError(
                f"{measure.name} needs {domain.wanted}, but column {numeric.names[at]} has "
                f"{amount(values[at, row[0]], 6)}{where}. {domain.remedy}"
            )
