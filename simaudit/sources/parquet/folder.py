"""The columns of a folder of Parquet files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.sources.parquet.part import Part
from simaudit.wording import name_key


class UnlikeFiles(Exception):
    """The files fit no one schema, so they have to be matched as files of any other format are."""


def common_schema(parts: Sequence[Part]) -> pa.Schema:
    """Every column that any file or folder name holds, in a type that suits them all."""
    schemas = [part.schema() for part in parts]
    are_alike = all(schema is schemas[0] for schema in schemas)  # then the first speaks for all
    holders: dict[str, list[tuple[Part, pa.DataType]]] = defaultdict(list)
    for part, schema in [(parts[0], schemas[0])] if are_alike else zip(parts, schemas, strict=True):
        require(len(set(schema.names)) == len(schema), f"{part.file.name} repeats a column name. Read that file alone.")
        for field in schema:
            holders[field.name].append((part, field.type))
    if len(set(map(name_key, holders))) < len(holders) and len({tuple(schema.names) for schema in schemas}) > 1:
        raise UnlikeFiles
    types = {column: _common_type(column, held) for column, held in holders.items()}
    keys = {key: pa.string() for part in parts for key in part.keys if key not in types}
    return pa.schema([*types.items(), *keys.items()]).with_metadata(schemas[0].metadata or {})


def _common_type(column: str, held: Sequence[tuple[Part, pa.DataType]]) -> pa.DataType:
    if len({kind for _, kind in held}) == 1:
        return held[0][1]
    # A writer has to make up the type of a column with no values.
    held = [(part, kind) for part, kind in held if not part.is_empty(column)] or held[:1]
    kinds = dict.fromkeys(kind.value_type if isinstance(kind, pa.DictionaryType) else kind for _, kind in held)
    with suppress(pa.ArrowException):
        schemas = [pa.schema([(column, kind)]) for kind in kinds]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    raise UnlikeFiles


def conformed(table: pa.Table, part: Part, schema: pa.Schema) -> pa.Table:
    """A part's rows with the columns of the whole folder."""
    if table.schema.equals(schema):
        return table.replace_schema_metadata(schema.metadata)
    present, columns = set(table.column_names), []
    for field in schema:
        if field.name in present:
            cells = table[field.name]
        else:
            cells = pa.chunked_array([pa.repeat(pa.scalar(part.keys.get(field.name), pa.string()), table.num_rows)])
        if cells.type != field.type and cells.null_count == len(cells):
            cells = pa.chunked_array([pa.nulls(len(cells), field.type)])  # type: ignore[call-overload]  # any type will do
        try:
            columns.append(cells if cells.type == field.type else cells.cast(field.type))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise SimauditError(
                f"{part.file.name}: column {field.name} does not fit the type {field.type} of the other files "
                f"({error}). Write the files with one type, or read each alone."
            ) from None
    return pa.Table.from_arrays(columns, schema=schema)
