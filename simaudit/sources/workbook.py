"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from simaudit.cells.patterns import cell_shape
from simaudit.errors import SimauditError, require, unknown
from simaudit.remarks import note
from simaudit.sources.layout.source import HEAD_ROWS, LaidOutSource, stripped
from simaudit.sources.limits import MOST_SHEET_CELLS
from simaudit.sources.options import ReadOptions, find_name
from simaudit.wording import listing


def _text(cell: object, mark: str = ".") -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds(), mark)
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _check_declared_size(path: Path, name: str) -> None:
    """The reader fills in every cell up to the farthest one, however few hold values."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096)):
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    require(
                        width * int(corner[2]) <= MOST_SHEET_CELLS,
                        f"{name} has a sheet over the limit of {MOST_SHEET_CELLS:,} cells. Export the table as CSV.",
                    )


class SheetSource(LaidOutSource):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        _check_declared_size(path, name)
        try:
            with path.open("rb") as file:
                sheet, cells = self._choose_sheet(CalamineWorkbook.from_filelike(file))
        except CalamineError as error:
            raise SimauditError(f"{name} cannot be read as a workbook ({error}). Save it again, unprotected.") from None
        cells = cells[options.skip_rows or 0 :]
        margin = next((at for at in range(len(cells[0]) if cells else 0) if any(row[at] != "" for row in cells)), 0)
        self.reading = {"format": "workbook", "sheet": sheet}
        # Only numbers typed as text have a decimal mark. The sheet's real numbers are spelled to match it.
        self.settle_mark(cell for row in cells[:HEAD_ROWS] for cell in row if isinstance(cell, str))
        self._rows = [[_text(cell, self.style.mark) for cell in row[margin:]] for row in cells]
        self.settle([stripped(row) for row in self._rows[:HEAD_ROWS]])
        self.estimated_rows = len(self._rows)

    def _choose_sheet(self, book: CalamineWorkbook) -> tuple[str, list[list]]:
        def cells_of(sheet: str) -> list[list]:
            return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)

        if (wanted := self.options.sheet) is not None:
            numbered = {str(number): sheet for number, sheet in enumerate(book.sheet_names, 1)}
            sheet = find_name(str(wanted), book.sheet_names) or numbered.get(str(wanted))
            if sheet is None:
                raise unknown("sheet", wanted, book.sheet_names)
            return sheet, cells_of(sheet)
        sheets = {
            sheet.name: cells_of(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
        used = {name: cells for name, cells in sheets.items() if cells}
        # A cover sheet of notes is no rival to a sheet of numbers.
        numeric = {
            name: sum(cell_shape(_text(cell)) == "value" for row in used[name][:50] for cell in row) for name in used
        }
        tables = [name for name in used if numeric[name] > max(numeric.values()) / 10] or list(used)
        require(tables, f"{self.name} is empty. Check the export that wrote it.")
        require(
            len(tables) == 1, f"{self.name} has several sheets with data: {listing(tables, 10)}. Pick one with --sheet."
        )
        if len(used) > 1:
            self.remarks += note(f"{self.name}: read the sheet {tables[0]}; the others hold no table of numbers.")
        return tables[0], used[tables[0]]

    def text_tables(self) -> Iterator[pa.Table]:
        return self.tables_of(self._rows[self.layout.first_data :])
