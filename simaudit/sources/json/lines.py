"""JSON Lines. Arrow parses each block of lines that it can read without loss, and the json module takes the rest."""

import json
import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json

from simaudit.cells.numbers import EXACT_INTEGERS
from simaudit.errors import SimauditError
from simaudit.runtime import in_order
from simaudit.sources.arrow_source import flattened
from simaudit.sources.csv.text_file import TextFile
from simaudit.sources.json.columns import table_of
from simaudit.sources.json.document import broken

BLOCK_BYTES = 2**22  # one core's work at a time
_STARTS_WITH_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


class LineReader:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        # Arrow takes text that looks like a time for one, and drops its zone. The fields named here stay text.
        self._kept_as_text = pa.schema([])

    def tables(self) -> Iterator[pa.Table]:
        """Each has the columns of its own lines."""
        return in_order(
            self._table, enumerate(self.file.blocks(BLOCK_BYTES)), self.file.path.stat().st_size > BLOCK_BYTES
        )

    def _table(self, numbered: tuple[int, bytes]) -> pa.Table:
        number, block = numbered
        table = self._parsed_in_bulk(self.file.as_utf8(block))
        return table_of(list(self._objects(block, number))) if table is None else table

    def _parsed_in_bulk(self, block: bytes) -> pa.Table | None:
        # Arrow 24 takes a line of null for a row, and ends the process if it is the first.
        if not _STARTS_WITH_OBJECT.match(block) or b"\nnull" in block:
            return None
        try:
            table = self._through_arrow(block)
            if times := _times_as_text(table.schema):
                self._kept_as_text = pa.unify_schemas([self._kept_as_text, pa.schema(times)])
                table = self._through_arrow(block, table.schema)
            table.validate(full=True)  # nor does it check that text is UTF-8
        except pa.ArrowException:
            return None
        table = flattened(table)
        return None if any(map(_may_have_lost_digits, table.columns)) else table

    def _through_arrow(self, block: bytes, inferred: pa.Schema | None = None) -> pa.Table:
        """A second try keeps the order of the fields that the first inferred."""
        known = self._kept_as_text if inferred is None else pa.schema(map(_with_times_as_text, inferred))
        return arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(explicit_schema=known),
        )

    def _objects(self, block: bytes, number: int) -> Iterator[dict[str, object]]:
        def line_number(at: int) -> int:
            return at + sum(len(earlier.splitlines()) for earlier in islice(self.file.blocks(BLOCK_BYTES), number))

        for at, line in enumerate(block.splitlines(), 1):
            if not (text := self.file.decoded(line).removeprefix("\ufeff")).strip():
                continue
            try:
                found = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise broken(self.file.name, line_number(at), error) from None
            if not isinstance(found, dict):
                raise SimauditError(
                    f"{self.file.name}: line {line_number(at)} is not a JSON object. Mend or remove it."
                )
            yield found


def _with_times_as_text(field: pa.Field) -> pa.Field:
    if isinstance(field.type, pa.StructType):
        return field.with_type(pa.struct([_with_times_as_text(child) for child in field.type]))
    return field.with_type(pa.string()) if pa.types.is_timestamp(field.type) else field


def _times_as_text(fields: pa.Schema | pa.StructType) -> list[pa.Field]:
    """Only the fields that hold times, at any depth."""
    found: list[pa.Field] = []
    field: pa.Field
    for field in fields:
        if isinstance(field.type, pa.StructType) and (children := _times_as_text(field.type)):
            found.append(field.with_type(pa.struct(children)))
        elif pa.types.is_timestamp(field.type):
            found.append(pa.field(field.name, pa.string()))
    return found


def _may_have_lost_digits(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(cells.type) and (pc.max(pc.abs(cells)).as_py() or 0) >= EXACT_INTEGERS
