"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.errors import SimauditError, require, unknown
from simaudit.remarks import note
from simaudit.sources.layout.rows import shape
from simaudit.sources.layout.source import HEAD_ROWS, LaidOutSource
from simaudit.sources.limits import MOST_SHEET_CELLS, check_unpacked
from simaudit.sources.options import ReadOptions, find_name
from simaudit.sources.unpacking import UNPACKING_ERRORS, ZIP, first_bytes
from simaudit.wording import listing

Grid: TypeAlias = Sequence[Sequence[object]]

# A cell that has only a colour or a border closes at once.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,7})(\d{1,10})"[^<>]*+(?<!/)>\s*+<(?!/)')


def _text(cell: object, mark: str = ".") -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds(), mark)
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _as_stored(cells: Sequence[object]) -> pa.Array:
    """A column of numbers as numbers, and any other as text."""
    numbers = [None if cell == "" else cell for cell in cells]
    values = [cell for cell in numbers if isinstance(cell, int | float) and not isinstance(cell, bool)]
    if not values or len(values) + numbers.count(None) < len(cells):
        return pa.array([_text(cell) for cell in cells], pa.string())
    are_whole = all(abs(value) < EXACT_INTEGERS and value % 1 == 0 for value in values)
    return pa.array(numbers, pa.float64()).cast(pa.int64() if are_whole else pa.float64())


def _check_cells(name: str, rows: int, columns: int) -> None:
    require(
        rows * columns <= MOST_SHEET_CELLS,
        f"{name} has a sheet over the limit of {MOST_SHEET_CELLS:,} cells. Export the table as CSV.",
    )


def _check_archive(path: Path, name: str) -> None:
    """The reader fills in every cell up to the farthest value, and ends the process if they do not fit."""
    with zipfile.ZipFile(path) as archive:
        check_unpacked(name, sum(item.file_size for item in archive.infolist()), path.stat().st_size)
        for member in archive.namelist():
            rows, letters, rest = 0, {b""}, b""
            with archive.open(member) as part:
                while block := part.read(2**22):
                    if found := _FILLED_CELL.findall(rest + block):
                        columns, numbers = zip(*found, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        letters.update(columns)
                    rest = block[-1000:]  # a cell's tag may lie across the seam
            last = max(letters, key=lambda column: (len(column), column))
            _check_cells(name, rows, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))


class SheetSource(LaidOutSource):
    place = "sheet row"

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        sheet, cells = self._read_sheet(path)
        self._skipped = options.skip_rows or 0
        cells = cells[self._skipped :]
        margin = next((at for at in range(len(cells[0]) if cells else 0) if any(row[at] != "" for row in cells)), 0)
        self._cells = [row[margin:] for row in cells] if margin else cells
        self.reading = {"format": "workbook", "sheet": sheet}
        # Only numbers typed as text have a decimal mark. The sheet's real numbers are spelled to match it.
        self.settle_mark(cell for row in cells[:HEAD_ROWS] for cell in row if isinstance(cell, str))
        self.settle_layout([self._spelled(row) for row in self._cells[:HEAD_ROWS]])
        self.estimated_rows = len(cells)

    def _read_sheet(self, path: Path) -> tuple[str, Grid]:
        try:
            if first_bytes(path).startswith(ZIP):
                _check_archive(path, self.name)
            with path.open("rb") as file:
                return self._choose_sheet(CalamineWorkbook.from_filelike(file))
        except BaseException as error:
            # A panic of the reader's Rust code is no Exception, and has no class that could be imported.
            is_panic = type(error).__name__ == "PanicException"
            if not (is_panic or isinstance(error, (CalamineError, OverflowError, *UNPACKING_ERRORS))):
                raise
            raise SimauditError(
                f"{self.name} is a damaged or protected workbook ({error}). Fetch it again, or save it unprotected."
            ) from None

    def _choose_sheet(self, book: CalamineWorkbook) -> tuple[str, Grid]:
        def cells_of(sheet: str) -> Grid:
            found = book.get_sheet_by_name(sheet, load_merged_cells=False)
            last_row, last_column = found.end or (0, 0)
            _check_cells(self.name, last_row + 1, last_column + 1)
            return found.to_python(skip_empty_area=False, preserve_errors=True)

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
        numeric = {name: sum(shape(_text(cell)) == "value" for row in used[name][:50] for cell in row) for name in used}
        tables = [name for name in used if numeric[name] > max(numeric.values()) / 10] or list(used)
        require(tables, f"{self.name} is empty. Check the export that wrote it.")
        require(
            len(tables) == 1, f"{self.name} has several sheets with data: {listing(tables, 10)}. Pick one with --sheet."
        )
        if len(used) > 1:
            self.remarks += note(f"{self.name}: read the sheet {tables[0]}; the others hold no table of numbers.")
        return tables[0], used[tables[0]]

    def _spelled(self, row: Sequence[object]) -> list[str]:
        return [_text(cell, self.style.mark) for cell in row]

    def text_tables(self, skipped: Collection[int] = ()) -> Iterator[pa.Table]:
        first = self.layout.first_data
        return self.tables_of(enumerate(map(self._spelled, self._cells[first:]), self._skipped + first + 1))

    def whole(self) -> pa.Table:
        """The rows of data with the sheet's own numbers, whatever decimal mark its text has."""
        rows = [self._cells[line - self._skipped - 1] for line in self.data_lines()]
        return pa.table([_as_stored([row[at] for row in rows]) for at in range(self.layout.width)], names=self.names)
