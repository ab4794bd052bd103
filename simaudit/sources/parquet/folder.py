"""A folder of Parquet files as one table: which files, and which columns."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from simaudit.errors import SimauditError, require
from simaudit.sources.parquet.part import Part

_NOT_DATA = {".md", ".txt", ".json", ".crc", ".yaml", ".yml", ".log"}
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
# Such a table keeps the files of deleted rows, and only its log tells which they are.
_LOGS = {"Delta": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}


def _refuse_logged_table(folder: Path, name: str) -> None:
    for kind, log in _LOGS.items():
        require(
            not any(folder.glob(log)),
            f"{name} holds files of a table in the {kind} format, which may include rows that were deleted. "
            "Export the table's current version as Parquet, and name that.",
        )


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _raise(error: OSError) -> None:
    raise error


def find_files(folder: Path, name: str) -> list[Path]:
    above = folder.resolve()
    while "=" in above.name or above.name == "data":  # a partition, or where Iceberg keeps its files
        above = above.parent
        _refuse_logged_table(above, name)
    files = []
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        _refuse_logged_table(Path(parent), name)
        folders[:] = [child for child in folders if not _is_hidden(child)]
        files += [Path(parent, child) for child in names if not _is_hidden(child)]
    files = sorted((file for file in files if file.suffix.lower() not in _NOT_DATA), key=str)
    require(files, f"{name} is a folder with no Parquet files. Name a file in it.")
    return files


def partition_keys(file: Path, folder: Path) -> dict[str, str | None]:
    pairs = (level.split("=", 1) for level in file.relative_to(folder).parent.parts if "=" in level)
    return {unquote(key): None if value == _NULL_KEY else unquote(value) for key, value in pairs}


def common_schema(parts: Sequence[Part], name: str) -> pa.Schema:
    """Every column that any file or folder name holds, in a type that suits them all."""
    schemas = [part.schema() for part in parts]
    holders: dict[str, list[tuple[Part, pa.DataType]]] = defaultdict(list)
    for part, schema in zip(parts, schemas, strict=True):
        require(len(set(schema.names)) == len(schema), f"{part.path} repeats a column name. Read that file alone.")
        for field in schema:
            holders[field.name].append((part, field.type))
    types = {column: _common_type(column, held, name) for column, held in holders.items()}
    keys = {key: pa.string() for part in parts for key in part.keys if key not in types}
    return pa.schema([*types.items(), *keys.items()]).with_metadata(schemas[0].metadata or {})


def _common_type(column: str, held: Sequence[tuple[Part, pa.DataType]], name: str) -> pa.DataType:
    if len({kind for _, kind in held}) == 1:
        return held[0][1]
    # A writer has to make up the type of a column with no values.
    held = [(part, kind) for part, kind in held if not part.is_empty(column)] or held[:1]
    examples = {kind.value_type if isinstance(kind, pa.DictionaryType) else kind: part for part, kind in held}
    with suppress(pa.ArrowException):
        schemas = [pa.schema([(column, kind)]) for kind in examples]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    found = " and ".join(f"{kind} in {part.path}" for kind, part in list(examples.items())[:3])
    raise SimauditError(f"{name}: column {column} is {found}. Write the files with one type, or read each alone.")


def conformed(table: pa.Table, part: Part, schema: pa.Schema) -> pa.Table:
    """A part's rows with the columns of the whole folder."""
    present, columns = set(table.column_names), []
    for field in schema:
        if field.name in present:
            cells = table[field.name]
        else:
            cells = pa.chunked_array([pa.repeat(pa.scalar(part.keys.get(field.name), pa.string()), table.num_rows)])
        if cells.type != field.type and cells.null_count == len(cells):
            cells = pa.chunked_array([pa.nulls(len(cells), field.type)])
        try:
            columns.append(cells if cells.type == field.type else cells.cast(field.type))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise SimauditError(
                f"{part.path}: column {field.name} does not fit the type {field.type} of the other files ({error}). "
                "Write the files with one type, or read each alone."
            ) from None
    return pa.Table.from_arrays(columns, schema=schema)
