"""A column's different values, which the checks look at in place of its cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.arrays import Cells, as_text, count_codes, encoded
from simaudit.checks.cells.wrong import WrongCells
from simaudit.table import Column, Kind


@dataclass(frozen=True, eq=False)
class Distinct:
    column: Column
    codes: np.ndarray  # for each row, a position in `texts`; -1 for none
    texts: Cells

    @classmethod
    def of(cls, column: Column) -> "Distinct":
        if column.kind is Kind.NUMBER:
            exact = column.long_integers
            codes, values = encoded(pa.array(column.cells + 0.0, from_pandas=True) if exact is None else exact)
            holders = np.zeros(len(values) + 1, int)
            holders[codes] = np.arange(len(codes))
            return cls(column, codes, column.as_written(holders[:-1]))
        if column.kind is Kind.TEXT and column.verbatim is not None:  # with its outer spaces
            codes, values = encoded(column.verbatim)
        else:
            codes, values = column.categories
        return cls(column, codes, as_text(values))

    @classmethod
    def of_unreadable(cls, column: Column) -> "Distinct":
        codes = np.full(len(column), -1, np.int32)
        assert column.is_unreadable is not None and column.verbatim is not None
        codes[column.is_unreadable], texts = encoded(as_text(column.verbatim.filter(column.is_unreadable)))
        return cls(column, codes, texts)

    @cached_property
    def counts(self) -> np.ndarray:
        """Of the rows that hold each value. It is 0 for a value that has been mended."""
        return count_codes(self.codes, len(self.texts))

    def words(self, values: np.ndarray) -> list[str]:
        return self.texts.take(pa.array(values, pa.int64())).to_pylist()

    def positions(self, texts: Cells) -> np.ndarray:
        """Where each of these is among the column's own; -1 if it is not."""
        found: Cells = pc.index_in(texts, value_set=self.texts)
        return np.asarray(found.fill_null(-1))

    def spelled(self, meant: Mapping[int, int]) -> dict[int, str | None]:
        return {value: None if right < 0 else self.texts[right].as_py() for value, right in meant.items()}

    def flagged(self, check: str, fault: str, suggested: Mapping[int, str | None]) -> list[WrongCells]:
        """The cells that hold these values, with what each should be."""
        if not suggested:
            return []
        places = np.full(len(self.texts) + 1, -1, np.int32)
        places[list(suggested)] = np.arange(len(suggested))
        rows = np.flatnonzero((places >= 0)[self.codes])
        codes = self.codes[rows]
        suggestions = pa.array(list(suggested.values()), pa.large_string()).take(places[codes])
        return [WrongCells(check, self.column.name, fault, rows, self.texts.take(codes), suggestions)]

    def mended(self, right: Mapping[int, int]) -> "Distinct":
        """With each wrong value read as the right one, or as none for -1."""
        if not right:
            return self
        recoded = np.append(np.arange(len(self.texts), dtype=np.int32), np.int32(-1))
        recoded[list(right)] = list(right.values())
        return replace(self, codes=recoded[self.codes])

    def without(self, values: Iterable[int]) -> "Distinct":
        return self.mended(dict.fromkeys(values, -1))
