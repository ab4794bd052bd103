"""A seeded, uniform sample of the rows of a table that arrives in batches."""

import numpy as np

from simaudit.table import Column, stack_columns


class Reservoir:
    """Keeps the rows that drew the lowest lots, in file order. How the rows are batched makes no difference."""

    def __init__(self, capacity: int, random: np.random.Generator) -> None:
        self.capacity = capacity
        self._random = random
        self._lots: list[np.ndarray] = []
        self._parts: list[list[Column]] = []
        self._cutoff = 1.0

    def add(self, columns: list[Column], rows: int) -> None:
        lots = self._random.random(rows)
        if rows > self.capacity:
            self._cutoff = min(self._cutoff, np.partition(lots, self.capacity - 1)[self.capacity - 1])
        if self._cutoff < 1:
            drawn = np.flatnonzero(lots <= self._cutoff)
            columns, lots = [column.take(drawn) for column in columns], lots[drawn]
        self._lots.append(lots)
        self._parts.append(list(columns))
        if sum(map(len, self._lots)) > 1.3 * self.capacity:  # the slack spares most batches a shrinking
            self._shrink()

    def _shrink(self) -> None:
        lots = np.concatenate(self._lots)
        drawn = None
        if len(lots) > self.capacity:
            self._cutoff = np.partition(lots, self.capacity - 1)[self.capacity - 1]
            drawn = np.flatnonzero(lots <= self._cutoff)
        columns = []
        while self._parts[0]:  # column by column, so that the sample is never held twice
            pieces = [part.pop(0) for part in self._parts]
            column = pieces[0] if len(pieces) == 1 else stack_columns(pieces)
            columns.append(column if drawn is None else column.take(drawn))
        self._lots, self._parts = [lots if drawn is None else lots[drawn]], [columns]

    def columns(self) -> list[Column]:
        self._shrink()
        return self._parts[0]
