"""Turns parsed JSON objects into columns. It is slow, but takes any mix of types."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa


def table_of(objects: Sequence[dict[str, Any]]) -> pa.Table:
    columns = list(_columns(objects, ""))
    if not columns:
        return pa.table({"": pa.nulls(len(objects))}).select([])  # empty objects still count as rows
    return pa.table([cells for _, cells in columns], names=[name for name, _ in columns])


def _columns(objects: Sequence[dict[str, Any]], prefix: str) -> Iterator[tuple[str, pa.Array]]:
    for key in dict.fromkeys(key for found in objects for key in found):
        values = [found.get(key) for found in objects]
        types = set(map(type, values)) - {type(None)}
        if dict in types:
            yield from _columns([value if isinstance(value, dict) else {} for value in values], f"{prefix}{key}.")
            values = [None if isinstance(value, dict) else value for value in values]
        if types != {dict}:
            yield prefix + key, _cells(values, types - {dict})


def _cells(values: Sequence[Any], types: set[type]) -> pa.Array:
    """As text where the types differ, or a whole number is too long for Arrow."""
    if len(types) < 2 or types == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    texts = (value if value is None or isinstance(value, str) else json.dumps(value) for value in values)
    # JSON can spell half of a character, which UTF-8 cannot.
    return pa.array([text and text.encode(errors="backslashreplace").decode() for text in texts], pa.string())
