"""Matches the columns that the user names with those of a table."""

from collections.abc import Iterable, Mapping, Sequence

from simaudit.columns.deciding import Hints
from simaudit.errors import unknown
from simaudit.sources.options import ReadOptions, find_name, match_names
from simaudit.sources.source import Source
from simaudit.table import Kind, Meaning


def _look_up(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str | None]:
    """A name that is no column's may be several joined by commas."""
    found = {}
    for item in wanted:
        for part in [item] if find_name(item, names) else item.split(","):
            found[part] = find_name(part, names)
    return found


def present(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    return [name for name in _look_up(wanted, names).values() if name is not None]


def check_names(options: ReadOptions, names: Sequence[str]) -> None:
    for name, found in _look_up([*options.columns, *options.exclude, *options.id, *options.kind], names).items():
        if found is None:
            raise unknown("column", name, names)


def left_out(options: ReadOptions, names: Sequence[str]) -> dict[str, Meaning]:
    chosen = set(present(options.columns, names))
    unchosen = {name: Meaning.excluded("not in --columns") for name in names if options.columns and name not in chosen}
    ignored = [name for name in present(options.ignore, names) if name not in chosen]
    return unchosen | dict.fromkeys([*ignored, *present(options.exclude, names)], Meaning.excluded("excluded"))


def hints_for(source: Source, options: ReadOptions, expected: Mapping[str, Meaning]) -> list[Hints]:
    names = source.names
    chosen = set(present(options.columns, names))
    expected = {here: expected[name] for name, here in match_names(list(expected), names).items()}
    declared = {
        name: Kind(kind)
        for wanted, kind in (*options.usual_kind.items(), *options.kind.items())
        for name in present([wanted], names)
    }
    key = present(options.id, names)
    # The parts of a longer key, such as a day and a shop, keep their own kinds.
    declared |= dict.fromkeys(key if len(key) == 1 else (), Kind.ID)
    return [
        Hints(name, source.style, options.na, declared.get(name), name in chosen, expected.get(name), options.day_first)
        for name in names
    ]
