import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import CASES, written
from openpyxl.styles import PatternFill
from raw_cells import opened, read_both_ways
from reading import PLAIN, cells, read

from simaudit import SimauditError


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    book.save("book.xlsx")
    return Path("book.xlsx")


def test_error_cells_are_read_as_a_csv_would_spell_them():
    assert read_both_ways(CASES / "errors.xlsx")[1][:2] == [["a", "#DIV/0!"], ["a", "#REF!"]]


def test_a_far_cell_counts_only_if_it_holds_a_value():
    book = book_of(["a", "b"], [1, 2], [3, 5])
    for place in ("XFD1", "A1000000"):
        book.active[place].fill = PatternFill("solid", fgColor="FF0000")
    assert read_both_ways(saved(book))[1] == [["1", "2"], ["3", "5"]]
    book.active["XFD1000000"] = "stray"
    with pytest.raises(SimauditError, match="over the limit"):
        opened(saved(book))


def test_a_last_row_with_one_cell_is_data_unless_it_is_set_apart():
    rows = [["subject", "hours"], ["a", 1], ["b", 5], ["The printer on floor two is jammed"]]
    assert len(read_both_ways(saved(book_of(*rows, [], ["Source: the help desk"])))[1]) == 3


def test_a_damaged_archive_names_the_cause():
    with pytest.raises(SimauditError, match=r"damaged\.xlsx is a damaged.*CRC"):
        opened(CASES / "damaged.xlsx")


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_workbook_gives_a_result_or_names_the_cause(seed, cli):
    random = np.random.default_rng(seed)

    def damaged(content, signs):
        changed = bytearray(content)
        for at in random.integers(4, len(content), random.integers(1, 4)):
            changed[at] = random.choice(list(signs))
        return bytes(changed)

    content = saved(book_of(["name", "x"], *([f"n{row % 3}", row**1.5] for row in range(12)))).read_bytes()
    if seed % 2:
        content = damaged(content, range(256))
    else:  # inside an archive that is itself whole
        repacked = io.BytesIO()
        with zipfile.ZipFile("book.xlsx") as old, zipfile.ZipFile(repacked, "w") as new:
            target = random.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"])
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), b'09AZ<>"-\xff') if name == target else old.read(name))
        content = repacked.getvalue()
    run = cli("duplicates", written(content, "book.xlsx"))
    assert run.code in (0, 2) and "bug" not in run.err
    assert run.code == 0 or "book.xlsx" in run.err


@pytest.mark.usefixtures("any_size")
def test_the_sheet_with_a_table_is_found_and_several_need_a_flag():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [
        [None, "Report"],
        [],
        [None, *PLAIN, "day"],
        *([None, *row, datetime.date(2024, 1, 31)] for row in zip(*PLAIN.values(), strict=True)),
    ]:
        sheet.append(row)
    book.save("book.xlsx")
    assert cells(read(Path("book.xlsx"))) == {**PLAIN, "day": ["2024-01-31"] * 4}
    book.copy_worksheet(sheet)
    book.save("book.xlsx")
    with pytest.raises(SimauditError, match=r"several sheets.*--sheet"):
        read(Path("book.xlsx"))
    assert read(Path("book.xlsx"), sheet="data").rows == read(Path("book.xlsx"), sheet=3).rows == 4


@pytest.mark.usefixtures("any_size")
def test_a_sheets_real_numbers_ignore_the_decimal_mark_of_its_text():
    pd.DataFrame({"text": ["1,5", "2,25", "7,1"], "real": [33.491, 25.371, 1.234]}).to_excel("book.xlsx", index=False)
    assert cells(read(Path("book.xlsx"))) == {"text": [1.5, 2.25, 7.1], "real": [33.491, 25.371, 1.234]}
