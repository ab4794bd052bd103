"""The checks that need no statistics: the columns, the row count and the keys."""

from collections.abc import Iterator

from simaudit.cells.times import spelled_time
from simaudit.checks.drift.windows import Windows
from simaudit.columns.kinds import are_few
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.results import FAIL, WARN, Finding
from simaudit.table import EMPTY_REASON, EXCLUDED, ID, TIME
from simaudit.wording import counted, listing, percent

FEWEST_ROWS = 30
_MOST_LISTED_APART = 5


def keeps_kind(before: ColumnProfile, after: ColumnProfile) -> bool:
    if EMPTY_REASON in (before.reason, after.reason):
        return True
    return before.kind == after.kind and (
        not after.unreadable or are_few(after.unreadable, after.present) or before.unreadable >= 0.05 * before.present
    )


def shared_columns(reference: Profile, current: Profile) -> list[str]:
    return [
        name
        for name, before in reference.columns.items()
        if (after := current.columns.get(name))
        and EXCLUDED not in (before.kind, after.kind)
        and keeps_kind(before, after)
    ]


def _finding(check: str, severity: str, columns: tuple[str, ...], message: str, effect: float | None = None) -> Finding:
    return Finding(check, severity, columns, effect, None, message)


def _absent(first: Profile, second: Profile) -> list[tuple[str, ...]]:
    """The columns that only the first has: one by one, or all together if they are many."""
    names = [name for name, column in first.columns.items() if name not in second.columns and column.kind != EXCLUDED]
    # A trailing separator makes an empty column with no name, which is not part of the schema.
    names = [name for name in names if first.columns[name].present or not name.startswith("Unnamed: ")]
    return [tuple(names)] if len(names) > _MOST_LISTED_APART else [(name,) for name in names]


def schema(reference: Profile, current: Profile) -> Iterator[Finding]:
    new = _absent(current, reference)
    hint = f" Was it renamed to {listing((name for names in new for name in names), 3)}?" if new else ""
    for names in _absent(reference, current):
        what = (
            f"The column is gone.{hint}" if len(names) == 1 else f"{len(names):,} columns are gone. Check the header."
        )
        yield _finding("schema", FAIL, names, what)
    for names in new:
        yield _finding(
            "schema", WARN, names, "The column is new." if len(names) == 1 else f"{len(names):,} columns are new."
        )
    for name, before in reference.columns.items():
        after = current.columns.get(name)
        if after and EXCLUDED not in (before.kind, after.kind) and not keeps_kind(before, after):
            cells = after.unreadable + after.present
            now = (
                f"{after.unreadable:,} of {cells:,} cells are unreadable"
                if after.kind == before.kind
                else f"it holds {after.kind}"
            )
            yield _finding(
                "schema", FAIL, (name,), f"It was a {before.kind} column, and now {now}. Check the export's format."
            )


def rows(reference: Profile, current: Profile, windows: Windows | None, is_history: bool) -> Iterator[Finding]:
    """A short table could be a truncated one, so only the user can say that the reference is a longer history."""
    before, after = windows.usual_rows if windows and is_history else reference.rows, current.rows
    hint = f" If the reference is a longer history, pass --time {windows.column}." if windows and not is_history else ""
    change, effect = f"{counted(before, 'row')} → {after:,}", abs(after / before - 1)
    if after == 0 or (after < FEWEST_ROWS and after < before / 2):
        yield _finding("rows", FAIL, (), f"{change}. Check that the export finished.{hint}", effect)
        return
    if min(before, after) < FEWEST_ROWS:
        yield _finding("rows", WARN, (), f"{change}: under {FEWEST_ROWS} are too few to judge any but gross changes.")
    if after <= before / 2 or after >= before * 2:
        yield _finding(
            "rows", WARN, (), f"{change}, ×{after / before:.2g}. Check for a partial or repeated load.{hint}", effect
        )
    if (reference.rows, reference.digest) == (after, current.digest):
        yield _finding("rows", WARN, (), "This is the same table as the reference. Check that new data arrived.")
        return
    latest = {
        name: (column.high, current.columns[name].high)
        for name, column in reference.columns.items()
        if column.kind == TIME and name in current.columns and current.columns[name].kind == TIME
    }
    known = {name: (old, new) for name, (old, new) in latest.items() if old is not None and new is not None}
    if known and all(new <= old for old, new in known.values()):
        name, (old, new) = max(known.items(), key=lambda item: item[1])
        message = (
            f"The latest time has not advanced: {spelled_time(old)} → {spelled_time(new)}. Check that new data arrived."
        )
        yield _finding("rows", WARN, (name,), message)


def unique_keys(profile: Profile) -> list[str]:
    """The table's own key first: one named id, or a counter, or else the leftmost."""
    unique = [c for c in profile.columns.values() if c.kind == ID and c.repeats == 0 and c.present > 1]
    return [c.name for c in sorted(unique, key=lambda c: c.name.lower() != "id" and c.reason == ID)]


def keys(reference: Profile, current: Profile, alpha: float) -> Iterator[Finding]:
    for place, name in enumerate(unique_keys(reference)):
        after = current.columns.get(name)
        if after and after.repeats:
            # A further id may refer to another table, and have been unique by luck.
            by_luck = (after.present**2 / (after.present**2 + reference.columns[name].present ** 2)) ** after.repeats
            message = (
                f"The key was unique and now has {counted(after.repeats, 'repeat')}. "
                "Check for a repeated load or a join."
            )
            severity = WARN if place and by_luck > alpha / 10 else FAIL
            yield _finding("duplicates", severity, (name,), message, after.repeats / current.rows)


def collapsed(reference: Profile, current: Profile) -> Iterator[Finding]:
    """Ids and free text are expected to move, but not to turn into one value."""
    for name, before in reference.columns.items():
        after = current.columns.get(name)
        if not after or after.kind != before.kind or min(before.present, after.present) < FEWEST_ROWS:
            continue
        if before.repeats and before.repeats < 0.9 * before.present and after.repeats == after.present - 1:
            yield _finding(
                "distribution", FAIL, (name,), "Every row now has the same id. Check for a stuck default.", 1
            )
        elif before.is_free_text and not after.is_free_text and (counts := current.counts(name)):
            share = max(counts.values()) / sum(counts.values())
            if share > 0.25:
                message = (
                    f"It was nearly all distinct, and one value now fills {percent(share)}. Check for a stuck default."
                )
                yield _finding("distribution", FAIL if share == 1 else WARN, (name,), message, share)
