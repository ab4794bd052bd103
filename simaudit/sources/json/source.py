"""A JSON file. Its last line may bring a new column, so opening it takes a pass over all of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from simaudit.errors import require
from simaudit.remarks import Remarks, note
from simaudit.runtime import require_memory
from simaudit.sources.csv.text_file import TextFile
from simaudit.sources.json.columns import table_of
from simaudit.sources.json.document import objects_in
from simaudit.sources.json.lines import LineReader
from simaudit.sources.limits import check_width
from simaudit.sources.options import ReadOptions
from simaudit.sources.pieces import PiecedSource, stacked
from simaudit.sources.source import MOST_HELD_BYTES, NOT_READ, Batch, Cells

_HEAD_CHARACTERS = 2**16  # enough to show whether each line is an object
_OBJECT_ON_EACH_LINE = re.compile(r"\ufeff?\s*\{[^\n]*\n[\r\n]*\{")
_LINES_SUFFIX = re.compile(r"\.(?:jsonl|ndjson)(?:\.\w+)?$", re.IGNORECASE)
_PARSED_GROWTH = 8  # Python's objects take about this many times the size of their text


class JsonSource(PiecedSource):
    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        super().__init__(name)
        self._file = TextFile(path, name, options.encoding, self._note_encoding)
        with path.open(encoding=self._file.encoding, errors="replace") as text:
            head = text.read(_HEAD_CHARACTERS)
        is_named_lines = _LINES_SUFFIX.search(name) and not head.lstrip("\ufeff \r\n").startswith("[")
        self._is_lines = bool(is_named_lines or _OBJECT_ON_EACH_LINE.match(head))
        self.reading = {"format": "JSON Lines" if self._is_lines else "JSON"}
        self._held: list[pa.Table] | None = []  # spares the first reading a second pass
        has_values: dict[str, bool] = {}
        size = 0
        for table in self._tables():
            for key, cells in zip(table.column_names, table.columns, strict=True):
                has_values[key] = has_values.get(key, False) or cells.null_count < len(cells)
            check_width(name, len(has_values))
            self.estimated_rows, size = self.estimated_rows + table.num_rows, size + table.get_total_buffer_size()
            self._held = None if self._held is None or size > MOST_HELD_BYTES else [*self._held, table]
        # An object that is null in all of a block's lines is no column of its own.
        parents = {key[: dot.start()] for key in has_values for dot in re.finditer(r"\.", key)}
        self._keys = [key for key, is_filled in has_values.items() if is_filled or key not in parents]
        require(self._keys, f"{name} is empty. Check the export that wrote it.")
        self.set_names(self._keys)
        self.estimated_bytes = size + 8 * self.estimated_rows * len(self.names)

    def _note_encoding(self, encoding: str, remarks: Remarks) -> None:
        self.remarks += remarks

    def _tables(self) -> Iterator[pa.Table]:
        if self._is_lines:
            yield from LineReader(self._file).tables()
            return
        size = self._file.path.stat().st_size
        require_memory(_PARSED_GROWTH * size, f"Parsing {self.name}", "Write it as JSON Lines, which can be streamed.")
        text = "".join(map(self._file.decoded, self._file.blocks(size + 1))).removeprefix("\ufeff")
        objects, where = objects_in(text, self.name)
        self.reading["rows from"] = where
        if where.startswith("the list"):
            self.remarks += note(f"{self.name}: read the rows from {where}.")
        yield table_of(objects)

    def let_go(self) -> None:
        self._held = None

    def pieces(self, as_written: Collection[str], skipped: Collection[str]) -> Iterator[Batch]:
        held, self._held = self._held, None
        for table in self._tables() if held is None else held:
            found = defaultdict(list)
            for key, cells in zip(table.column_names, table.columns, strict=True):
                found[key].append(cells)
            columns: list[Cells] = [
                NOT_READ if name in skipped else _merged(found[key], table.num_rows)
                for key, name in zip(self._keys, self.names, strict=True)
            ]
            yield Batch(table.num_rows, columns)


def _merged(columns: list[pa.ChunkedArray], rows: int) -> pa.Array | pa.ChunkedArray:
    """There are two where some rows write {"a.b": 1} and others {"a": {"b": 1}}."""
    if len(columns) < 2:
        return columns[0] if columns else pa.nulls(rows)
    alike = stacked(columns)
    return pc.coalesce(*(alike[start : start + rows] for start in range(0, len(alike), rows)))
