"""Repeats in a key, and repeated rows beyond the chance matches that a table of that size would have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.judging.measurement import CannotRun, Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.profile import Profile
from simaudit.profiles.repeats import chance_of_match, share_if_independent
from simaudit.results import FAIL, WARN
from simaudit.stats.two_sample import fisher_rise
from simaudit.table import CODE, COUNTER, Kind
from simaudit.wording import counted, percent

_ADVICE = "Check for a repeated load or a join."
_NEGLIGIBLE = 0.001  # of the rows, expected to repeat by chance
_SATURATED = 0.98  # with this share of rows repeating, a second load could hardly add to it


def _share_in_fewer_rows(profile: Profile, rows: int) -> float:
    """The expected share of repeats in a random choice of this many of the table's rows."""
    if rows >= profile.rows or not profile.repeated_share:
        return profile.repeated_share
    sizes, groups = np.array(list(profile.repeats.copies.items())).T
    chosen = rows / profile.rows
    distinct = groups @ (1 - (1 - chosen) ** sizes) * (1 - profile.repeated_share) * profile.rows / groups.sum()
    return max(0.0, 1 - float(distinct) / rows)


def matches_by_chance(profile: Profile, rows: int) -> bool:
    """Whether independent columns like this table's would repeat rows in a table of this many."""
    return chance_of_match(profile) * rows / 2 > _NEGLIGIBLE


def _keys(profile: Profile) -> list["Key"]:
    ids = [column for column in profile.columns.values() if column.kind is Kind.ID]
    unique = [column for column in ids if column.repeats == 0 and column.present > 1 and column.meaning.reason != CODE]
    # The table's own key is the chosen one, or one named id, or a counter, or else the leftmost.
    own = min(unique, key=lambda c: (c.name.lower() != "id", c.meaning.reason != COUNTER), default=None)
    own_names = profile.key or (own and (own.name,))
    keys = [Key((c.name,), c.repeats or 0, c.present, (c.name,) == own_names) for c in ids if c.present]
    return keys if profile.key_repeats is None else [Key(profile.key, profile.key_repeats, profile.rows, True), *keys]


@dataclass
class Key(Measurement):
    names: tuple[str, ...]
    repeats: int
    rows: int
    is_own: bool

    def __post_init__(self) -> None:
        self.key = self.names

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        if self.repeats and not reference.repeats and reference.rows > 1:
            # A further id may refer to another table, and have been unique by luck.
            by_luck = (self.rows**2 / (self.rows**2 + reference.rows**2)) ** self.repeats
            severity = FAIL if reference.is_own or by_luck <= scope.settings.alpha / 10 else WARN
            message = partial(str, f"The key was unique and now has {counted(self.repeats, 'repeat')}. {_ADVICE}")
            yield Change(
                "key",
                self.names,
                self.repeats / self.rows,
                message,
                0,
                self.repeats,
                severity=severity,
                has_floor=False,
            )

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        series = Series("duplicates", "Share of rows that repeat the key", self.names, Scale.SHARE)
        known = past.values(series)
        # One batch can be unique by luck, but hardly several.
        was_unique = len(known) > 2 and not known.any()
        band = (0.0, 0.0) if was_unique else None
        yield Reading(series, self.repeats / self.rows, band=band, is_judged=was_unique, test="key", advice=_ADVICE)


@dataclass
class RepeatedRows(Measurement):
    profile: Profile

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        known, now = reference.profile, self.profile
        if set(known.repeats.hashed) != set(now.repeats.hashed):
            raise CannotRun(
                "the tables' columns differ from those that repeats were counted on, so only keys were checked"
            )
        before, after = known.repeated_share, now.repeated_share
        if min(before, after) > _SATURATED and not any(key.repeats == 0 for key in _keys(known)):
            raise CannotRun(
                "there is no key, and the other columns vary so little that nearly every row repeats by chance"
            )
        if not after:
            return
        rows = min(known.rows, now.rows)
        if now.rows <= known.rows:
            # Chance matches thin out in a smaller table. Repeats that the source itself makes need not.
            beyond_chance = max(0.0, before - share_if_independent(known))
            expected = min(before, _share_in_fewer_rows(known, rows) + beyond_chance)
            compared = expected, after
        elif not before and not matches_by_chance(known, now.rows):
            expected, compared = 0.0, (0.0, after)
        else:
            compared = before, _share_in_fewer_rows(now, rows)
            # Chance matches grow at most in proportion to the rows.
            expected = min(before * now.rows / known.rows, after - (compared[1] - before))
        message = (
            f"Repeated rows, ids and times aside: {percent(before)} → {percent(after)}, where "
            f"{percent(expected)} is expected at this size. {_ADVICE}"
        )
        chance = partial(fisher_rise, round(compared[0] * rows), rows, round(compared[1] * rows), rows)
        yield Change(self._test(), (), after - expected, partial(str, message), expected, after, chance)

    def _test(self) -> str:
        return "repeats or chance matches" if matches_by_chance(self.profile, self.profile.rows) else "repeats"

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        series = Series("duplicates", "Share of repeated rows, ids and times aside", (), Scale.SHARE)
        share, floor = self.profile.repeated_share, scope.floor("duplicates", ())
        test = self._test() if share > floor else ""
        yield Reading(series, share, floor, self.profile.rows, direction=1, test=test, advice=_ADVICE)


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    yield from _keys(profile)
    if profile.repeats.hashed:
        yield RepeatedRows(profile)
