"""What a source hands over, before any column has a kind."""

from pathlib import Path

from conftest import written

from simaudit.sources.opening import open_source
from simaudit.sources.options import ReadOptions


def opened(content, **options):
    return open_source(content if isinstance(content, Path) else written(content), ReadOptions(**options))


def rows_of(*batches):
    columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
    return [list(row) for part in columns for row in zip(*part, strict=True)]


def read_both_ways(content, **options):
    """The source and its rows, which a load and a stream must give alike, with the same remarks."""
    loaded, streamed = opened(content, **options), opened(content, **options)
    rows = rows_of(loaded.read(loaded.names))
    assert rows_of(*streamed.batches()) == rows == rows_of(*loaded.batches())
    assert loaded.remarks == streamed.remarks
    return loaded, rows
