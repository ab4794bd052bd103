"""A source may pass over columns, but the choice never changes the rows or the remarks."""

from pathlib import Path

import pandas as pd
import pytest
from raw_cells import opened

ROWS = "".join(f"r{row},{row % 7},{row * 3},x{row}\n" for row in range(900))
HEADER = "name,small,large,last\n"
TOTAL = f"Total,{sum(row % 7 for row in range(900))},{3 * sum(range(900))},\n"
FILES = {
    "plain": HEADER + ROWS,
    "joined": HEADER + ROWS + HEADER + ROWS,
    "total": HEADER + ROWS + TOTAL,
    "footer": HEADER + ROWS + "\nSource: the shop\n",
    "empty rows below": HEADER + ROWS + TOTAL + ",,,\n" * 2_000,
    "filled only where skipped": HEADER + ROWS + ",,5,\n" * 300,
}


def column(batches, at):
    return [cell for batch in batches for cell in batch.columns[at].to_pylist()]


@pytest.mark.parametrize("tail_bytes", [-1, 8_000])
@pytest.mark.parametrize("case", FILES)
def test_a_text_file_has_the_same_rows_whichever_columns_are_read(case, tail_bytes, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.source.BLOCK_BYTES", 500)
    monkeypatch.setattr("simaudit.sources.csv.source._TAIL_BYTES", tail_bytes)
    whole, narrow, skipped = opened(FILES[case]), opened(FILES[case]), ["name", "large", "last"]
    expected, batch = column([whole.read()], 1), narrow.read(skipped=skipped)
    assert column([batch], 1) == column(narrow.batches(skipped=skipped), 1) == expected
    assert narrow.remarks == whole.remarks
    assert batch.columns[2].null_count > 0


@pytest.mark.parametrize("path", ["folder", "folder/k=1/part.parquet"])
def test_parquet_reads_only_the_columns_asked_for(path):
    Path("folder/k=1").mkdir(parents=True)
    months = pd.period_range("2024-01", periods=2, freq="M")
    pd.DataFrame({"a": [1, 2], "a.b": ["x", "y"], "month": months}, index=[7, 3]).to_parquet("folder/k=1/part.parquet")
    source = opened(Path(path))
    for at, name in enumerate(source.names):
        skipped = set(source.names) - {name}
        for batch in (source.read(skipped=skipped), *source.batches(skipped=skipped)):
            assert [len(cells) for cells in batch.columns] == [2 * (other == name) for other in source.names]
            assert column([batch], at) == column([source.read()], at)
    assert source.read(skipped=source.names).rows == 2
