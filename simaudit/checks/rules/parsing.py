"""Turns [[rules]] into rules, and refuses a bad one before any table is read."""

import datetime
import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from simaudit.cells.times import DAY, HOUR
from simaudit.checks.rules.bounds import span_of
from simaudit.checks.rules.rule import INTEGER, RULE, Bound, Reference, Rule
from simaudit.checks.rules.sql import RowCondition
from simaudit.errors import SimauditError, require, require_choice
from simaudit.results import FAIL, Severity
from simaudit.settings import Settings, is_number
from simaudit.table import Kind
from simaudit.wording import quoted

_OF_ANY_RULE = ("name", "tolerate", "severity")
_OF_A_COLUMN = (
    "required",
    "kind",
    "min",
    "max",
    "values",
    "pattern",
    "min_length",
    "max_length",
    "references",
    "fresh",
    "unique",
)
_KEYS = ("column", *_OF_A_COLUMN, "rows", "sql", *_OF_ANY_RULE)
_KINDS = {"number": Kind.NUMBER, INTEGER: Kind.NUMBER, "time": Kind.TIME, "text": Kind.TEXT, "id": Kind.TEXT}
_SECONDS = {"s": 1, "m": 60, "h": HOUR, "d": DAY, "w": 7 * DAY}
_DURATION_PART = r"(\d+(?:\.\d+)?) ?(s|m|h|d|w|(?:sec|second|min|minute|hour|day|week)s?) ?"

Entry = Mapping[str, Any]


def parse_rules(settings: Settings) -> list[Rule]:
    rules = []
    for number, entry in enumerate(settings.rules, 1):
        called = entry.get("name") or entry.get("column")
        place = f"{settings.origin}, rule {number}" + (f" ({called})" if isinstance(called, str) else "")
        try:
            rules.append(_rule(entry, place, settings))
        except SimauditError as error:
            raise SimauditError(f"{place}: {error}") from None
    return rules


def _require_form(is_valid: object, entry: Entry, key: str, example: str) -> None:
    require(is_valid, f"{key} cannot be {quoted(entry[key])}. Write it as in {key} = {example}.")


def _rule(entry: Entry, place: str, settings: Settings) -> Rule:
    for key in entry:
        require_choice("key", key, _KEYS)
    if "name" in entry:
        _require_form(isinstance(entry["name"], str) and entry["name"], entry, "name", '"prices are positive"')
    if "tolerate" in entry:
        is_share = is_number(entry["tolerate"]) and 0 <= entry["tolerate"] <= 1
        require(is_share, "tolerate must be a share of rows from 0 to 1; write 5% as 0.05.")
    severity = entry.get("severity", settings.severity.get(RULE, FAIL))
    require_choice("severity", severity, [level.value for level in Severity])
    usual_name, fields = _subject({key: value for key, value in entry.items() if key not in _OF_ANY_RULE}, settings)
    return Rule(
        name=entry.get("name", usual_name),
        place=place,
        is_named="name" in entry,
        severity=Severity(severity),
        tolerate=entry.get("tolerate", 0),
        **fields,
    )


def _subject(entry: Entry, settings: Settings) -> tuple[str, dict[str, Any]]:
    """The rule's name if the user gives none, and its fields."""
    subject = next((key for key in ("column", "rows", "sql", "unique") if key in entry), None)
    require(subject, 'It is about nothing. Add column = "NAME", or one of unique, rows and sql.')
    for key in entry:
        fits = key == subject or (subject == "column" and key in _OF_A_COLUMN)
        require(fits, f"{key} does not go with {subject}. Give each its own [[rules]].")
    if subject == "column":
        return _of_column(entry, settings.folder)
    if subject == "rows":
        return _of_rows(entry)
    if subject == "sql":
        _require_form(isinstance(entry["sql"], str), entry, "sql", '"shipped_at >= placed_at"')
        condition = RowCondition(entry["sql"])
        return " ".join(entry["sql"].split()), {"sql": condition, "columns": condition.columns}
    key_columns = [entry["unique"]] if isinstance(entry["unique"], str) else entry["unique"]
    are_names = _is_list(key_columns) and all(isinstance(name, str) for name in key_columns)
    _require_form(are_names, entry, "unique", '["order_id", "line"]')
    return f"{', '.join(key_columns)}: unique", {"unique": True, "columns": tuple(key_columns)}


def _is_list(given: object) -> bool:
    return isinstance(given, list | tuple) and len(given) > 0


def _is_count(given: Any) -> bool:
    return is_number(given) and given >= 0 and float(given).is_integer()


def _require_order(low: float | None, high: float | None, low_key: str, high_key: str) -> None:
    is_in_order = low is None or high is None or low <= high
    require(is_in_order, f"{low_key} is above {high_key}, so nothing could pass. Swap them.")


def _inner_table(entry: Entry, key: str, keys: tuple[str, ...], example: str) -> Entry:
    # The value is not shown, as it may be an address with a password.
    require(isinstance(entry[key], Mapping) and entry[key], f"Write {key} as in {key} = {example}.")
    for inner in entry[key]:
        require_choice(f"key of {key}", inner, keys)
    return entry[key]


def _of_rows(entry: Entry) -> tuple[str, dict[str, Any]]:
    limits = _inner_table(entry, "rows", ("min", "max"), "{ min = 1000 }")
    _require_form(all(map(_is_count, limits.values())), entry, "rows", "{ min = 1000 }")
    _require_order(limits.get("min"), limits.get("max"), "min", "max")
    name = "rows: " + ", ".join(f"{key} {count}" for key, count in limits.items())
    return name, {"rows": (limits.get("min"), limits.get("max"))}


def _of_column(entry: Entry, folder: Path) -> tuple[str, dict[str, Any]]:
    _require_form(isinstance(entry["column"], str), entry, "column", '"price"')
    fields = {key: entry[key] for key in _OF_A_COLUMN if key in entry}
    require(fields, f"It asks nothing of the column. Add one of: {', '.join(_OF_A_COLUMN)}.")
    for key in fields.keys() & {"required", "unique"}:
        _require_form(isinstance(entry[key], bool), entry, key, "true")
    for key in fields.keys() & {"min_length", "max_length"}:
        _require_form(_is_count(entry[key]), entry, key, "5")
    _require_order(entry.get("min_length"), entry.get("max_length"), "min_length", "max_length")
    for key in fields.keys() & {"min", "max"}:
        fields[key] = _bound(entry, key)
    if "kind" in entry:
        require_choice("kind", entry["kind"], _KINDS)
    if "values" in entry:
        fields["values"] = _values(entry)
    if "pattern" in entry:
        fields["pattern"] = _whole_cell_pattern(entry)
    if "fresh" in entry:
        fields["fresh"] = _seconds(entry)
    if "references" in entry:
        fields["references"] = _reference(entry, folder)
    read_as = _read_as(fields)
    if "min" in fields and "max" in fields:
        _require_order(span_of(fields["min"]).first, span_of(fields["max"]).last, "min", "max")
    asked = [
        key if key in ("required", "unique", "values", "pattern", "references") else f"{key} {entry[key]}"
        for key in fields
        if entry[key] is not False
    ]
    name = f"{entry['column']}: {', '.join(asked) or 'exists'}"
    return name, {**fields, "columns": (entry["column"],), "read_as": read_as}


def _read_as(fields: Entry) -> Kind | None:
    kinds = {key: Kind.NUMBER if is_number(fields[key]) else Kind.TIME for key in ("min", "max") if key in fields}
    if "fresh" in fields:
        kinds["fresh"] = Kind.TIME
    if "kind" in fields:
        kinds["kind"] = _KINDS[fields["kind"]]
    wants = ", ".join(f"{key} is for {kind}" for key, kind in kinds.items())
    require(len(set(kinds.values())) <= 1, f"Its keys disagree on the column's kind: {wants}. Correct one of them.")
    return next((kind for kind in kinds.values() if kind is not Kind.TEXT), None)


def _bound(entry: Entry, key: str) -> Bound:
    given = entry[key]
    if isinstance(given, str) and "-" in given:
        for parse in (datetime.datetime.fromisoformat, datetime.date.fromisoformat):  # a plain date wins
            with suppress(ValueError):
                given = parse(entry[key])
    is_valid = isinstance(given, datetime.date) or (is_number(given) and not math.isnan(given))
    _require_form(is_valid, entry, key, f"0 or {key} = 2026-01-31")
    return given


def _values(entry: Entry) -> tuple[object, ...]:
    given = entry["values"]
    is_valid = _is_list(given) and all(isinstance(value, str | int | float | datetime.date) for value in given)
    _require_form(is_valid, entry, "values", '["open", "paid"]')
    return tuple(str(value) if isinstance(value, datetime.date) else value for value in given)


def _whole_cell_pattern(entry: Entry) -> str:
    _require_form(isinstance(entry["pattern"], str), entry, "pattern", "'[A-Z]{2}[0-9]+'")
    anchored = rf"\A(?:{entry['pattern']})\z"
    try:
        for pattern in (entry["pattern"], anchored):  # alone too, or `a)|(b` would slip out of its brackets
            pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        reason = str(error).removeprefix("Invalid regular expression: ")
        raise SimauditError(
            f"The pattern is not valid ({reason}). Write it in RE2's syntax, with no look-around or back-reference."
        ) from None
    return anchored


def _seconds(entry: Entry) -> float:
    given = entry["fresh"]
    is_valid = isinstance(given, str) and re.fullmatch(f"(?:{_DURATION_PART})+", given)
    _require_form(is_valid, entry, "fresh", '"24h", with s, m, h, d or w')
    seconds = sum(float(count) * _SECONDS[unit[0]] for count, unit in re.findall(_DURATION_PART, given))
    require(seconds > 0, 'fresh must be longer than 0, as in fresh = "24h".')
    return seconds


def _reference(entry: Entry, folder: Path) -> Reference:
    example = '{ table = "customers.csv", column = "id" }'
    given = _inner_table(entry, "references", ("table", "column"), example)
    column = given.get("column", entry["column"])
    require("table" in given and isinstance(column, str), f"Write references as in references = {example}.")
    table = given["table"]
    if isinstance(table, str | os.PathLike):
        written = os.path.expanduser(table)  # noqa: PTH111  (Path would rewrite the slashes of an address or a query)
        require(written not in ("", "-"), f"references needs a table's path, as in references = {example}.")
        is_as_written = "://" in written or folder == Path()
        table = written if is_as_written else os.path.join(folder, written)  # noqa: PTH118
    return Reference(table, column)
