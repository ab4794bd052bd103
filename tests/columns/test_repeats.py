"""Text that repeats is parsed once for each distinct cell, and gives the column that parsing every cell would."""

import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simaudit.columns.loading import load
from simaudit.sources.options import ReadOptions

ROWS = 9_000
WORDS = {
    "count": ["1", "20", "-3", "NA", None],
    "price": ["1.5", "1.50", "2e3", ""],
    "customer_id": [f"{17_850 + at}.0" for at in range(60)] + [None],
    "store_id": ["1", "2", "2.0", "3"],
    "zip": ["00501", "10001"],
    "created": [*(str(20_240_101 + day) for day in range(28)), "20240199"],
    "seen": ["2024-03-01T10:00:00Z", "2024-03-02T11:30:00Z", None],
    "city": ["Oslo", " Lima", "Köln", "NA", None],
    "size": [*map(str, range(40)), "big"],
    "nothing": ["NA", None],
}
_random = np.random.default_rng(5)
TABLE = pa.table({name: [words[at] for at in _random.integers(len(words), size=ROWS)] for name, words in WORDS.items()})


def loaded(data):
    def described(column):
        return (
            column.meaning,
            [column.as_given(row) for row in range(0, ROWS, 7)],
            column.missing.tolist(),
            np.nan_to_num(column.seconds).tolist(),
            column.spelling and column.spelling.counts(),
            column.kind == "text" and (column.categories[0].tolist(), column.categories[1].to_pylist()),
            column.kind == "number" and column.extent,
        )

    table = load(data, ReadOptions())
    return {column.name: described(column) for column in table.columns}, len(table.remarks.warnings)


def with_odd_dictionaries():
    """Two chunks, whose dictionaries are in another order and hold a repeat and an unused word."""

    def coded(cells, words):
        values = ["unused", *(word for word in words if word is not None)]
        codes = [None if cell is None else values.index(cell) for cell in cells.to_pylist()]
        codes[::2] = [len(values) if code == 1 else code for code in codes[::2]]
        return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), [*values, values[1]])

    halves = slice(ROWS // 2), slice(ROWS // 2, None)
    return pa.table(
        {name: pa.chunked_array([coded(TABLE[name][half], WORDS[name][::-1]) for half in halves]) for name in WORDS}
    )


def as_parquet(**options):
    pq.write_table(TABLE, "t.parquet", row_group_size=4_000, **options)
    return "t.parquet"


def as_folder():
    Path("parts").mkdir()
    for at, rows in enumerate([slice(0), slice(3_000), slice(3_000, None)]):
        pq.write_table(TABLE[rows], f"parts/{at}.parquet")
    return "parts"


FORMS = {
    "text": lambda: TABLE,
    "dictionaries": with_odd_dictionaries,
    "parquet": as_parquet,
    "plain parquet": lambda: as_parquet(use_dictionary=False),
    "delta parquet": lambda: as_parquet(use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"),
    "parquet folder": as_folder,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_cell_by_cell(form, monkeypatch):
    found = loaded(FORMS[form]())
    monkeypatch.setattr("simaudit.columns.reader.is_repetitive", lambda cells: False)
    assert found == loaded(TABLE)


def test_numbers_and_times_are_those_that_python_reads():
    columns = load(as_parquet(), ReadOptions()).by_name
    for name in ("count", "price"):
        wanted = [np.nan if cell in ("NA", "", None) else float(cell) for cell in TABLE[name].to_pylist()]
        np.testing.assert_array_equal(columns[name].cells, wanted)
    moments = TABLE["seen"].to_pylist()
    wanted = [datetime.datetime.fromisoformat(cell).timestamp() if cell else np.nan for cell in moments]
    np.testing.assert_array_equal(columns["seen"].seconds, wanted)
