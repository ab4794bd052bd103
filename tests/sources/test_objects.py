"""Python objects that give Arrow batches."""

import pyarrow as pa
import pyarrow.feather
import pytest
from reading import cells

from simaudit import SimauditError
from simaudit.columns.loading import load
from simaudit.sources.options import ReadOptions

COLUMNS = {"a": [1, 2], "b": ["x", "y"]}


def test_a_long_stream_is_kept_on_disk_and_a_broken_one_is_not_judged(monkeypatch):
    monkeypatch.setattr("simaudit.sources.objects.MOST_HELD_BYTES", 0)
    table = pa.table(COLUMNS)
    assert cells(load(table.to_reader(1), ReadOptions())) == COLUMNS

    def failing():
        yield from table.to_batches()
        raise ConnectionError("the line dropped")

    with pytest.raises(SimauditError, match="the line dropped"):
        load(pa.RecordBatchReader.from_batches(table.schema, failing()), ReadOptions())
    with pytest.raises(SimauditError, match=r"Polars.*not dict"):
        load(COLUMNS, ReadOptions())
