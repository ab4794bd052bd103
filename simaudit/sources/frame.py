"""pandas DataFrames."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from simaudit.sources.limits import check_width
from simaudit.sources.source import NOT_READ, UNNAMED_INDEX, Batch, Cells, Source


class FrameSource(Source):
    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        super().__init__(name)
        check_width(name, frame.shape[1])
        # An index is a column, unless it is only the rows' positions.
        if frame.index.names == [None] and frame.index.dtype.kind not in "iu" and len(frame):
            frame = frame.rename_axis(UNNAMED_INDEX)
        levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
        self.frame = frame.reset_index(levels) if levels else frame
        self.set_names(self.frame.columns)
        self.estimated_rows = len(frame)
        self.reading = {"format": "DataFrame"}

    def read(self, as_written: Collection[str] = (), skipped: Collection[str] = ()) -> Batch:
        frame = self.frame
        types = set(frame.dtypes)
        if frame.shape[1] > 100 and len(types) == 1 and _is_plain_number(types.pop()):
            return Batch(len(frame), list(frame.to_numpy().T))
        columns = [
            NOT_READ if name in skipped else cells_of(series)
            for name, (_, series) in zip(self.names, frame.items(), strict=True)
        ]
        return Batch(len(frame), columns)


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def cells_of(series: pd.Series) -> Cells:
    if _is_plain_number(series.dtype):
        return series.to_numpy()
    if isinstance(series.dtype, pd.SparseDtype):
        return cells_of(pd.Series(np.asarray(series)))
    if isinstance(series.dtype, pd.PeriodDtype):
        return cells_of(series.dt.to_timestamp())
    if not isinstance(getattr(series.dtype, "categories", series).dtype, pd.IntervalDtype):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(series, from_pandas=True)
    # Bins, or numbers mixed with words, as pandas reads a column with a stray one.
    return pa.array(series.astype(object).map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
