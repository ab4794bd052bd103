"""Finds the table in a JSON document, which has to be parsed whole."""

import json
import re
from typing import Any

from simaudit.errors import SimauditError

_VALUE_START = re.compile(r"\S")


def broken(name: str, line: int, error: ValueError | RecursionError) -> SimauditError:
    cause = (
        f"{error.msg.removesuffix(' at')} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return SimauditError(f"{name}: line {line} is not valid JSON ({cause}). Mend the line, or export the file again.")


def _values(text: str, name: str) -> list[Any]:
    """Tools such as jq write several in a row."""
    decoder, values, end = json.JSONDecoder(), [], 0
    while start := _VALUE_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise broken(name, getattr(error, "lineno", 1), error) from None
        values.append(value)
    return values


def _are_all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def objects_in(text: str, name: str) -> tuple[list[dict[str, Any]], str]:
    """One object for each row, and where they were found."""
    values = _values(text, name)
    if _are_all(values, list):
        values = [item for value in values for item in value]
    elif len(values) == 1 and isinstance(values[0], dict):
        return _objects_within(values[0], name)
    if not _are_all(values, dict):
        raise _no_table(name)
    return values, "a list of objects"


def _objects_within(document: dict[str, Any], name: str) -> tuple[list[dict[str, Any]], str]:
    lists = [key for key, value in document.items() if value and _are_all(value, dict)]
    if len(lists) == 1 and lists != ["errors"]:  # which is how a web service says no
        return document[lists[0]], f"the list '{lists[0]}'"
    names, rows, parts = document.get("columns"), document.get("data"), list(document.values())
    if _are_all(names, str) and rows and _are_all(rows, list) and {len(row) for row in rows} == {len(names or ())}:
        return [dict(zip(names or (), row, strict=True)) for row in rows], "columns and data"
    if not lists and _are_all(parts, list) and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)], "a list for each column"
    if parts and _are_all(parts, dict):  # as pandas writes a frame, by row or by column
        if all(map(str.isdigit, document)):
            return parts, "an object for each row"
        if all(map(str.isdigit, parts[0])) and all(part.keys() == parts[0].keys() for part in parts):
            return [{key: part[row] for key, part in document.items()} for row in parts[0]], "an object for each column"
    raise _no_table(name)


def _no_table(name: str) -> SimauditError:
    return SimauditError(
        f"{name} is JSON, but not one list of objects. "
        "Check the download that wrote it, or write an object on each line."
    )
