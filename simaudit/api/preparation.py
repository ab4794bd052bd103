"""The way from a table to a measure's space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simaudit.api.job import input_of
from simaudit.columns.loading import load
from simaudit.errors import SimauditError, require, require_choice
from simaudit.remarks import Remarks
from simaudit.results import HeatMap, Input
from simaudit.runtime import require_memory
from simaudit.similarity.column_notes import note_dominant_columns
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.measures.catalog import ANY, Measure
from simaudit.similarity.measures.encoded_rows import Encoding
from simaudit.similarity.numeric import (
    MISSING_POLICIES,
    MissingValues,
    Numeric,
    numeric_of,
    used_columns,
)
from simaudit.similarity.scaling import SCALERS
from simaudit.sources.opening import Data
from simaudit.sources.options import ReadOptions
from simaudit.sources.source import Source
from simaudit.table import MEASURE, Column, Kind, Table
from simaudit.wording import amount, counted, listing

_HEAT_MAP_ROWS = 48


@dataclass(frozen=True)
class Preparation:
    """How a table becomes the input of some measures."""

    measures: Sequence[Measure]
    scale: str = "minmax"
    missing: str = "median"
    text: bool = False
    p: float = 3.0
    takes_scale: bool = True  # whether the command has --scale, for advice to name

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
        self.refuse_chosen_text(options, [column.name for column in table.of_kind(Kind.TEXT)])
        timed = [c for c in table.of_kind(Kind.TIME) if options.columns and not np.isnan(c.seconds).all()]
        return replace(table, columns=[Column(c.name, MEASURE, c.seconds) if c in timed else c for c in table.columns])

    def refuse_chosen_text(self, options: ReadOptions, texts: list[str]) -> None:
        require(
            self.text or not (options.columns and texts),
            f"--columns names text: {listing(texts)}. Pass --text to compare it with cot1 and cot2, or leave it out.",
        )

    def numeric(self, table: Table, fewest_rows: int = 2) -> tuple[Numeric, Input, Remarks]:
        used = used_columns(table, self.text, self.takes_scale)
        require_memory(24 * table.rows * len(used), f"Comparing the rows of {table.name}", "Use fewer rows or columns.")
        gaps = MissingValues(self.missing)
        kept = gaps.kept_rows(table.name, used)
        self.require_rows(table.name, table.rows if kept is None else len(kept), fewest_rows)
        numeric = numeric_of(used, kept)
        return numeric, input_of(table, used, len(numeric)), table.remarks + gaps.remarks() + self.column_notes(numeric)

    def require_rows(self, name: str, rows: int, fewest: int = 2) -> None:
        remedy = "Try --missing median." if self.missing == "drop" else "Pass a table with more rows."
        require(rows >= fewest, f"{name} has {counted(rows, 'usable row')}, and this needs at least {fewest}. {remedy}")

    def column_notes(self, numeric: Numeric) -> Remarks:
        is_minmax = self.scale == "minmax" and any(measure.scaled for measure in self.measures)
        has_cot1 = any(measure.name == "cot1" for measure in self.measures)
        return note_dominant_columns(numeric, is_minmax, has_cot1, self.takes_scale)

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
