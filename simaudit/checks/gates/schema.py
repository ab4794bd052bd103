"""The columns and their kinds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from simaudit.columns.deciding import are_few
from simaudit.judging.measurement import Change, Measurement, Scope
from simaudit.profiles.likeness import distance
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.results import FAIL, WARN, Severity
from simaudit.table import EMPTY, Kind
from simaudit.wording import listing

_MOST_LISTED_APART = 5  # more new or lost columns make one finding
_ALIKE = 0.3  # a distance; it lies above the 0.25 that any two time columns are apart
_MOST_PAIRS_TRIED = 10_000  # of a lost and a new column, each of which takes a comparison
_CELLS_FOR_A_KIND = 10  # fewer may all be numbers, or times, by chance


def is_nearly_empty(profile: Profile, name: str) -> bool:
    """Then its few cells may be numbers or dates by chance, as a note can be."""
    column = profile.columns[name]
    return column.present + column.unreadable < min(_CELLS_FOR_A_KIND, profile.rows / 10)


def keeps_kind(before: ColumnProfile, after: ColumnProfile) -> bool:
    if EMPTY in (before.meaning, after.meaning):
        return True
    had_unreadable = before.unreadable >= 0.05 * before.present
    return before.kind is after.kind and (
        not after.unreadable or are_few(after.unreadable, after.present) or had_unreadable
    )


def _absent(first: Profile, second: Profile) -> list[str]:
    names = [
        name
        for name, column in first.columns.items()
        if name not in second.columns and column.kind is not Kind.EXCLUDED
    ]
    # A trailing separator makes an empty column with no name, which is not part of the schema.
    return [name for name in names if first.columns[name].present or not name.startswith("Unnamed: ")]


def _renamed(before: Profile, gone: list[str], now: Profile, new: list[str]) -> dict[str, str]:
    if len(gone) * len(new) > _MOST_PAIRS_TRIED:
        return {}
    places = [{name: at for at, name in enumerate(side.columns)} for side in (before, now)]
    # Among columns that look alike, the one in the same place is the likeliest.
    ranked = sorted(
        (apart - _ALIKE * (places[0][old] == places[1][name]), old, name)
        for old in gone
        for name in new
        if (apart := distance(before, old, now, name)) < _ALIKE
    )
    found: dict[str, str] = {}
    for _, old, name in ranked:
        if old not in found and name not in found.values():
            found[old] = name
    return found


def _change(
    test: str, names: tuple[str, ...], message: str, expected: object, observed: object, severity: Severity = FAIL
) -> Change:
    return Change(test, names, 0, partial(str, message), expected, observed, severity=severity)


@dataclass
class Schema(Measurement):
    profile: Profile

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        before, now = reference.profile, self.profile
        gone, new = _absent(before, now), _absent(now, before)
        renamed = _renamed(before, gone, now, new) if len(gone) <= _MOST_LISTED_APART else {}
        for old, name in renamed.items():
            yield _change("renamed", (old, name), f"{old} seems to have been renamed to {name}.", old, name)
        gone, new = (
            [name for name in gone if name not in renamed],
            [name for name in new if name not in renamed.values()],
        )
        if len(gone) > _MOST_LISTED_APART:
            yield _change("gone", tuple(gone), f"{len(gone):,} columns are gone. Check the header.", gone, None)
        else:
            hint = f" Was it renamed to {listing(new, 3)}?" if new else ""
            yield from (_change("gone", (name,), f"The column is gone.{hint}", name, None) for name in gone)
        if len(new) > _MOST_LISTED_APART:
            yield _change("new", tuple(new), f"{len(new):,} columns are new.", None, new, WARN)
        else:
            yield from (_change("new", (name,), "The column is new.", None, name, WARN) for name in new)
        for name, was in before.columns.items():
            column = now.columns.get(name)
            if column and Kind.EXCLUDED not in (was.kind, column.kind) and not keeps_kind(was, column):
                is_by_chance = was.kind in (Kind.NUMBER, Kind.TIME) and is_nearly_empty(before, name)
                if is_by_chance and is_nearly_empty(now, name):
                    continue
                cells = column.unreadable + column.present
                state = f"{column.unreadable:,} of {cells:,} cells are unreadable"
                state = state if column.kind is was.kind else f"it holds {_CONTENTS[column.kind]}"
                message = f"It was a {was.kind} column, and now {state}. Check the export's format."
                test = "unreadable" if column.kind is was.kind else "kind"
                yield _change(test, (name,), message, was.kind, column.kind, WARN if is_by_chance else FAIL)


_CONTENTS = {Kind.NUMBER: "numbers", Kind.TEXT: "text", Kind.ID: "ids", Kind.TIME: "times", Kind.OTHER: "other values"}


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    yield Schema(profile)
