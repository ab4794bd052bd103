"""Text with many values may be names or addresses, so a baseline stores digests of it and not the text."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from hashlib import blake2b

import pyarrow as pa

from simaudit.profiles.profile import Profile
from simaudit.table import TEXT, Column

MOST_PLAIN_CATEGORIES = 50
_DIGEST = re.compile(r"#[0-9a-f]{16}")


def digest(label: str) -> str:
    """A digest is its own digest, so it sorts the same whether or not its text is known."""
    return label if _DIGEST.fullmatch(label) else "#" + blake2b(label.encode(), digest_size=8).hexdigest()


def _relabelled(profile: Profile, renames: dict[str, Callable[[str], str]]) -> Profile:
    columns, sample = dict(profile.columns), list(profile.sample.columns)
    for at, column in enumerate(sample):
        if rename := renames.get(column.name):
            codes, labels = column.categories
            renamed = pa.array([*map(rename, labels.to_pylist()), None], pa.string())
            sample[at] = Column(column.name, TEXT, renamed.take(codes % len(renamed)))
            counts = columns[column.name].counts
            counts = counts and {rename(label): count for label, count in counts.items()}
            columns[column.name] = replace(columns[column.name], counts=counts, is_masked=True)
    return replace(profile, columns=columns, sample=replace(profile.sample, columns=sample))


def masked(profile: Profile) -> Profile:
    names = [c.name for c in profile.sample.of_kind(TEXT) if not profile.columns[c.name].is_free_text]
    return _relabelled(profile, {name: digest for name in names if len(profile.counts(name)) > MOST_PLAIN_CATEGORIES})


def unmasked(profile: Profile, labels_of: Callable[[str], Iterable[str]]) -> Profile:
    """The profile with the text back in place of each digest that matches one of another table's labels."""

    def restoring(name: str) -> Callable[[str], str]:
        known = {digest(label): label for label in labels_of(name)}
        return lambda stored: known.get(stored, stored)

    return _relabelled(profile, {name: restoring(name) for name, column in profile.columns.items() if column.is_masked})
