"""The share of repeated rows, beyond the chance matches that a table of that size would have."""

from collections.abc import Iterator

import numpy as np

from simaudit.cells.hashing import fingerprints, hash_rows
from simaudit.checks.drift.signals import CannotRun, Comparison, Signal
from simaudit.checks.drift.structure import unique_keys
from simaudit.profiles.profile import Profile
from simaudit.stats.two_sample import fisher_rise
from simaudit.wording import percent

_NEGLIGIBLE = 0.001
_SATURATED = 0.98


def _share_in_fewer_rows(profile: Profile, rows: int) -> float:
    """The expected share of repeats in a random choice of this many of the table's rows."""
    if rows >= profile.rows:
        return profile.repeated_share
    sizes, groups = np.array(list(profile.copies.items())).T
    chosen = rows / profile.rows
    distinct = groups @ (1 - (1 - chosen) ** sizes) * (1 - profile.repeated_share) * profile.rows / groups.sum()
    return max(0.0, 1 - float(distinct) / rows) if profile.repeated_share else 0.0


def _sampled_words(profile: Profile) -> dict[str, np.ndarray] | None:
    """None where there is free text, in which rows do not match by chance."""
    if any(profile.columns[name].is_free_text for name in profile.hashed):
        return None
    return {
        name: fingerprints(profile.sample.by_name[name].cells)
        for name in profile.hashed
        if name in profile.sample.by_name
    }


def _share_if_independent(profile: Profile, seed: int) -> float:
    """The share of repeats left when each column is shuffled on its own."""
    if (words := _sampled_words(profile)) is None:
        return 0.0
    random = np.random.default_rng(seed)
    hashes = hash_rows([(name, random.permutation(column)) for name, column in words.items()], profile.sample.rows)
    return 1 - len(np.unique(hashes)) / len(hashes)


def matches_by_chance(profile: Profile, rows: int) -> bool:
    """Whether independent columns like this table's would repeat rows in a table of this many."""
    if (words := _sampled_words(profile)) is None:
        return False
    chance = 1.0
    for column in words.values():
        chance *= float(np.square(np.unique(column, return_counts=True)[1] / len(column)).sum())
    return chance * rows / 2 > _NEGLIGIBLE


def repeats(tables: Comparison) -> Iterator[Signal]:
    reference, current = tables.reference, tables.current
    if not reference.hashed:
        raise CannotRun("the reference has only id and time columns, so only its keys were checked")
    if set(reference.hashed) != set(current.hashed):
        raise CannotRun("the tables' columns differ from those that repeats were counted on, so only keys were checked")
    before, after = reference.repeated_share, current.repeated_share
    if min(before, after) > _SATURATED and not unique_keys(reference):
        raise CannotRun("there is no key, and the other columns vary so little that nearly every row repeats by chance")
    if not after:
        return
    rows = min(reference.rows, current.rows)
    if current.rows <= reference.rows:
        # Chance matches thin out in a smaller table. Repeats that the source itself makes need not.
        beyond_chance = max(0.0, before - _share_if_independent(reference, tables.seed)) if before else 0.0
        expected = min(before, _share_in_fewer_rows(reference, rows) + beyond_chance)
        effect, compared = after - expected, (expected, after)
    elif not before and not matches_by_chance(reference, current.rows):
        expected, effect, compared = 0.0, after, (0.0, after)
    else:
        compared = before, _share_in_fewer_rows(current, rows)
        # Chance matches grow at most in proportion to the rows.
        expected = min(before * current.rows / reference.rows, after - (compared[1] - before))
        effect = after - expected

    def p_value() -> float:
        return fisher_rise(round(compared[0] * rows), rows, round(compared[1] * rows), rows)

    def describe() -> str:
        return (
            f"Repeated rows, ids and times aside: {percent(before)} → {percent(after)}, where "
            f"{percent(expected)} is expected at this size. Check for a repeated load or a join."
        )

    yield Signal("duplicates", "share", (), effect, p_value, 1, describe)
