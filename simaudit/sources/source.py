"""An opened input, which yields untyped columns."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from simaudit.cells.numbers import NumberStyle
from simaudit.remarks import Remarks, note
from simaudit.sources.limits import check_width
from simaudit.table import RowOrigins
from simaudit.wording import listing

Cells: TypeAlias = np.ndarray | pa.Array | pa.ChunkedArray

CELLS_PER_BATCH = 1_000_000  # enough to outweigh the fixed cost of each column
BATCH_BYTES = 2**25  # ends a batch of long texts sooner
# What a source may keep in memory from opening until it is read. Two such still fit beside a stream's own buffers.
MOST_HELD_BYTES = 200 * 2**20
UNNAMED_INDEX = "Unnamed: 0"  # as it reads back from a CSV
NOT_READ = pa.nulls(0)


@dataclass
class Batch:
    rows: int
    columns: list[Cells]

    @classmethod
    def of(cls, table: pa.Table) -> "Batch":
        return cls(table.num_rows, list(table.columns))

    @classmethod
    def of_some(cls, table: pa.Table, positions: Sequence[int], width: int) -> "Batch":
        """`table` has only the columns at these positions."""
        found = dict(zip(positions, table.columns, strict=True))
        return cls(table.num_rows, [found.get(at, NOT_READ) for at in range(width)])


class Source(ABC):
    is_baseline = False
    is_database = False
    is_typed = True  # its numbers, times and booleans have no spelling

    def __init__(self, name: str) -> None:
        self.name = name
        self.paths: list[Path] = []  # the files that the user named; none for a DataFrame or a pipe
        self.names: list[str] = []
        self.estimated_rows = 0
        self.estimated_bytes = 0  # of memory, once loaded
        self.style = NumberStyle()
        self.remarks = Remarks()
        self.reading: dict[str, str] = {}
        self.origins = RowOrigins()  # of a table in many files, as far as it has been read
        self.temporary_files: list[object] = []  # deleted along with the source

    @property
    def location(self) -> str:
        """The absolute path, where there is one."""
        return str(self.paths[0].resolve()) if len(self.paths) == 1 else ""

    @abstractmethod
    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        """All the rows. A text file gives text; a large one may parse plain fractions not named in `as_written`.

        The `skipped` columns keep their places in the batch, but need not be read and may hold anything.
        """

    def batches(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Iterator[Batch]:
        """All the rows, a bounded number at a time where the format allows."""
        yield self.read(as_written, skipped)

    def let_go(self) -> None:  # noqa: B027
        """Free what was kept from opening to make the first reading quick."""

    def positions_without(self, skipped: Collection[str]) -> list[int]:
        """Never none, as it takes a column to count the rows."""
        return [at for at, name in enumerate(self.names) if name not in skipped] or [0][: len(self.names)]

    def set_names(self, given: Iterable[object]) -> None:
        names = [" ".join(str(name).split()) for name in given]
        check_width(self.name, len(names))
        taken, seen, renamed = set(names), Counter[str](), list[str]()
        for position, name in enumerate(names):
            seen[name] += 1
            if not name or seen[name] > 1:
                unique = f"{name}.{seen[name] - 1}" if name else f"Unnamed: {position}"
                while unique in taken:
                    unique += "_"
                taken.add(unique)
                names[position] = unique
                renamed += [unique] * bool(name)
        if renamed:
            self.remarks += note(f"{self.name}: repeated column names were renamed {listing(renamed)}.")
        self.names = names


def rows_per_batch(width: int) -> int:
    return max(2_000, CELLS_PER_BATCH // max(width, 10))
