import csv
import io

import numpy as np
import pyarrow as pa
import pytest
from conftest import CASES
from raw_cells import opened, read_both_ways, rows_of

from simaudit import SimauditError
from simaudit.runtime import using_threads
from simaudit.sources.csv import bulk_parsers


def test_backslash_quotes():
    titles = [row[1] for row in read_both_ways(CASES / "backslash_quotes.csv")[1]]
    assert titles[::2] == ['monitor 24" black', 'monitor 27" grey', 'say "hi", mug']
    assert read_both_ways('a,n\n"24\\"",1\nC:\\temp,2\n')[1] == [['24"', "1"], ["C:\\temp", "2"]]
    assert read_both_ways('a,n\n"C:\\",1\n"D:\\",2\n')[1] == [["C:\\", "1"], ["D:\\", "2"]]


def test_a_file_of_stray_signs_gets_a_message():
    with pytest.raises(SimauditError, match=r"line \d+ opens a quote"):
        opened(CASES / "nul.csv").read()


def test_cells_come_as_written():
    assert read_both_ways("a,b,c\n007, x ,1.50\n+8,y,NA\n")[1] == [["007", " x ", "1.50"], ["+8", "y", "NA"]]
    assert read_both_ways('a,b\n1,"x, ""y"""\n2, z\n')[1] == [["1", 'x, "y"'], ["2", " z"]]
    assert read_both_ways("a, b\n1, x\n2, y\n")[1] == [["1", "x"], ["2", "y"]]


@pytest.mark.skipif(not bulk_parsers._is_pandas_quick(), reason="only pandas 3.1 parses on the way")
@pytest.mark.parametrize("late", ["50E0691", "9007199254740993", "-inf"])
def test_a_large_file_parses_only_fractions_that_floats_can_hold(late, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.source._LARGE_BYTES", 0)
    source = opened("x,asked,padded,whole,code\n" + "1.5,1.5,01.5,1,1.5\n" * 300 + f"2,2,2,2,{late}\n")
    batch = source.read(["asked"])
    assert [column.type for column in batch.columns] == [pa.float64(), *[pa.string()] * 4]
    assert rows_of(batch)[-1] == [2, "2", "2", "2", late]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("is_large", [False, True])
def test_every_parser_splits_as_the_csv_module_does(seed, is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr("simaudit.sources.csv.source._LARGE_BYTES", 0)
    monkeypatch.setattr("simaudit.sources.csv.source.BLOCK_BYTES", 64)
    random = np.random.default_rng(seed)
    odd = ["", " ", " a", "a\0b", "\0", '5"', 'a"b"', '"a"b"c', '""', '"a,b"', '"a\nb"', '"a\r\n"', "\\", "\x1a", "é"]
    cells = ["x", "y", *(odd[at] for at in random.integers(len(odd), size=2))]
    end = ["\n", "\r\n", "\r"][seed % 3]
    lines = [",".join(cells[at] for at in random.integers(len(cells), size=3)) for _ in range(80)]
    text = end.join(["a,b,c", *lines, "x,y,z", ""])
    expected = list(csv.reader(io.StringIO(text, newline="")))[1:]
    try:
        rows = read_both_ways(text, header=True, skip_rows=0)[1]
    except SimauditError as error:
        assert "opens a quote" in str(error) and '"a"b"c' in cells
    else:
        assert rows == expected


@pytest.mark.parametrize("rows_above", range(2, 16))
def test_a_cell_of_two_lines_is_kept_wherever_arrow_cuts_the_text(rows_above, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.bulk_parsers._SCAN_BYTES", 16)
    text = "a,b\n" + "x,1\n" * rows_above + 'y,"2\nz,3"\n' + "x,1\n" * (20 - rows_above)
    with using_threads(2):
        assert read_both_ways(text)[1] == list(csv.reader(io.StringIO(text)))[1:]


@pytest.mark.skipif(not bulk_parsers._is_pandas_quick(), reason="this pandas is not used for loading")
@pytest.mark.parametrize(
    ("odd_rows", "is_quick"),
    [
        ('"x, ""y""",2.5,"7"\n', True),
        ('"x,y",2.5,7\nshort,2.5\n', False),  # the quoted separator makes up for the one that is missing
        ('"x\ny",2.5,7\n', False),
    ],
)
def test_a_quoted_file_is_loaded_quickly_only_if_every_row_is_full(odd_rows, is_quick, monkeypatch):
    monkeypatch.setattr("simaudit.sources.csv.source._LARGE_BYTES", 0)
    rows = "".join(f'"shop {row}",{row}.5,{row % 7}\n' for row in range(300))
    content = f"name,size,count\n{rows}{odd_rows}{rows}"
    read_both_ways(content)
    assert (opened(content).read().columns[1].type == "double") == is_quick
