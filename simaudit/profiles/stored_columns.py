"""Column profiles as JSON, as baselines and histories hold them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from simaudit.cells.spelling import Aspect
from simaudit.profiles.profile import ColumnProfile
from simaudit.table import CellType, Kind, Meaning, Role

_NUMBER, _NOTHING = (int, float), type(None)
_PLAIN_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("present", "unreadable"), (int,)),
    **dict.fromkeys(("negatives", "repeats"), (int, _NOTHING)),
    **dict.fromkeys(("low", "high", "commonest"), (*_NUMBER, _NOTHING)),
    **dict.fromkeys(("is_masked", "rises"), (bool,)),
    **dict.fromkeys(("rare", "deciles", "calendar_parts", "hours"), (list,)),
    "name": (str,),
    "counts": (dict, _NOTHING),
    "zone_offset": _NUMBER,
}


def column_as_json(column: ColumnProfile) -> dict[str, Any]:
    meaning = column.meaning
    return {
        **{field.name: getattr(column, field.name) for field in fields(column) if field.name != "meaning"},
        "kind": meaning.kind,
        "type": meaning.type,
        "role": meaning.role,
        "reason": meaning.reason,
        "day_first": meaning.day_first,
    }


def column_from_json(stored: Mapping[str, Any]) -> ColumnProfile:
    """Raises KeyError, TypeError or ValueError for what no release wrote."""
    is_excluded = Kind(stored["kind"]) is Kind.EXCLUDED
    meaning = Meaning(
        CellType(stored["type"]), Role(stored["role"]), str(stored["reason"]), stored["day_first"], is_excluded
    )
    forms = {Aspect(aspect): Counter(dict(counts)) for aspect, counts in dict(stored["forms"]).items()}
    for key, types in _PLAIN_TYPES.items():
        if not isinstance(stored[key], types):
            raise TypeError(f"{key} of a column is {stored[key]!r}")
    column = ColumnProfile(meaning=meaning, forms=forms, **{key: stored[key] for key in _PLAIN_TYPES})
    counts = [column.present, column.unreadable, *column.rare, *(column.counts or {}).values()]
    counts += [count for of_aspect in forms.values() for count in of_aspect.values()]
    if any(not isinstance(count, int) or count < 0 for count in counts) or (column.low is None) != (
        column.high is None
    ):
        raise ValueError(f"the counts of column {column.name} are impossible")
    return column


def column_of_format_1(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A column of a version 1 baseline in today's keys. It knows nothing of spelling, so that is not compared."""
    kind, present, repeats = Kind(stored["kind"]), stored["present"], stored["repeats"]
    cell_type, role = {
        Kind.NUMBER: (CellType.NUMBER, Role.MEASURE),
        Kind.TIME: (CellType.TIME, Role.MEASURE),
        Kind.ID: (CellType.TEXT, Role.KEY),
        Kind.TEXT: (CellType.TEXT, Role.FREE_TEXT if stored["is_free_text"] else Role.CATEGORY),
    }.get(kind, (CellType.OTHER, Role.NONE))
    # At most all the repeats are of one value, and free text was over 90% distinct.
    commonest = 0.1 if stored["is_free_text"] else (repeats + 1) / present if repeats is not None and present else None
    negatives = 0 if kind is Kind.NUMBER and (stored["low"] or 0) >= 0 else None
    new = column_as_json(
        ColumnProfile(stored["name"], Meaning(cell_type, role), commonest=commonest, negatives=negatives)
    )
    return {**new, **stored}
