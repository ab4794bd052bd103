"""The columns whose values cut a table into segments."""

from collections.abc import Collection, Sequence

import numpy as np

from simaudit.errors import require, unknown
from simaudit.profiles.profile import Profile
from simaudit.sources.options import find_name
from simaudit.table import Kind

_MOST_FOUND = 6  # each adds a test for every one of its values and every column
_MOST_CHOSEN_VALUES = 1_000


def segment_codes(profile: Profile, name: str) -> tuple[np.ndarray, list[str]]:
    """Each sampled row's segment (-1 for none), and their names."""
    column = profile.sample.by_name[name]
    if column.kind is not Kind.NUMBER:
        return column.categories[0], column.categories[1].to_pylist()
    values = np.unique(profile.ordered(name))
    return np.where(column.missing, -1, np.searchsorted(values, column.cells)), [f"{value:.15g}" for value in values]


def segment_counts(profile: Profile, name: str) -> dict[str, int]:
    if profile.columns[name].is_category:
        return profile.counts(name)
    values, counts = np.unique(profile.ordered(name), return_counts=True)
    return {f"{value:.15g}": int(count) for value, count in zip(values, counts, strict=True)}


def segmenting_columns(profile: Profile, names: Collection[str], wanted: Sequence[str]) -> list[str]:
    """Those that the user chose, or else the categories with few values."""
    if not wanted:
        columns = [profile.columns[name] for name in profile.columns if name in names]
        few = [c for c in columns if c.has_few_values and len(c.counts or ()) > 1]
        return [column.name for column in few[:_MOST_FOUND]]
    chosen = []
    for item in wanted:
        for part in [item] if find_name(item, profile.columns) else item.split(","):
            if (name := find_name(part, profile.columns)) is None:
                raise unknown("column", part, profile.columns)
            column = profile.columns[name]
            require(
                not column.present
                or (
                    (column.is_category or column.kind is Kind.NUMBER)
                    and len(segment_counts(profile, name)) <= _MOST_CHOSEN_VALUES
                ),
                f"--by takes a category with at most {_MOST_CHOSEN_VALUES:,} values, which column {name} is not. "
                f"If it is read as an id, pass --kind {name}=text.",
            )
            chosen.append(name)
    return [name for name in chosen if name in names]
