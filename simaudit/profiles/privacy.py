"""What may be stored of a profile: nothing that fewer than five rows share, and nothing of ids or free text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import pyarrow as pa

from simaudit.cells.spelling import NO_UNIT, Aspect
from simaudit.profiles.clock import describes_rows
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.profiles.repeats import chance_of_match, share_if_independent
from simaudit.stats.randomness import random_stream
from simaudit.stats.ranks import quantiles
from simaudit.table import CATEGORY, MEASURE, Column, Kind, Table

FEWEST_SHARING = 5  # rows; the usual least cell of published statistics
OTHER_UNIT = "in another unit"
_LONG_NUMBER = 10**6  # from here on, a whole number may be someone's account
_FEW_BINNED = 4 * FEWEST_SHARING  # values; from here on no bin holds half of them
_DIGEST = re.compile(r"#[0-9a-f]{16}")


@lru_cache(maxsize=2**16)  # batch after batch has the same categories
def digest(label: str) -> str:
    """A digest is its own digest, so it sorts the same whether or not its text is known."""
    return label if is_digest(label) else "#" + blake2b(label.encode(), digest_size=8).hexdigest()


def is_digest(label: str) -> bool:
    return _DIGEST.fullmatch(label) is not None


def coarsened(values: np.ndarray) -> np.ndarray:
    """Each number that fewer than five rows hold joins its neighbours, at a point between two of them."""
    is_present = ~np.isnan(values)
    distinct, position, counts = np.unique(values[is_present], return_inverse=True, return_counts=True)
    is_rare = counts < FEWEST_SHARING
    rare, stand_ins = distinct[is_rare], distinct.copy()
    if counts[is_rare].sum() >= FEWEST_SHARING:
        starts = _bin_starts(counts[is_rare])
        sizes = np.diff(starts, append=len(rare))
        middles = starts + sizes // 2
        stand_ins[is_rare] = np.repeat(rare[middles - 1] / 2 + rare[middles] / 2, sizes)
    elif not is_rare.all():
        common = distinct[~is_rare]
        stand_ins[is_rare] = common[np.abs(common - rare[:, None]).argmin(axis=1)]
    else:
        stand_ins[:] = np.nan
    coarse = values.copy()
    coarse[is_present] = stand_ins[position]
    return coarse


def _bin_starts(counts: np.ndarray) -> np.ndarray:
    """Cut values with these counts into runs of five rows or more."""
    if counts.max() == 1:
        return np.arange(0, len(counts) - FEWEST_SHARING + 1, FEWEST_SHARING)
    starts, held = [0], 0
    for at, count in enumerate(counts.tolist(), 1):
        held += count
        if held >= FEWEST_SHARING:
            starts.append(at)
            held = 0
    return np.array(starts[:-1])  # the rest joins the last run


def blurred(
    column: ColumnProfile, values: list[float], rounding: Callable[[np.ndarray], np.ndarray] = np.floor
) -> list[float]:
    """Extremes or quantiles of a column. Long whole numbers are cut to about a thousandth of its range."""
    if column.kind is not Kind.NUMBER or column.low is None or column.high is None:
        return values
    if max(-column.low, column.high) < _LONG_NUMBER:
        return values
    exact, sizes = np.array(values), np.abs(values)
    is_long = sizes >= _LONG_NUMBER
    if set(column.forms.get(Aspect.DECIMALS, ())) - {"whole"}:
        is_long &= exact % 1 == 0  # a card number may stray among amounts
    # One such stray widens the range, but must not wipe out the other values.
    steps = 10 ** np.maximum(1, np.floor(np.log10(np.clip(sizes, 1, max(1, column.high / 2 - column.low / 2)))) - 2)
    with np.errstate(over="ignore"):
        return np.where(is_long, np.nan_to_num(rounding(exact / steps) * steps), exact).tolist()


def storable_forms(counts: Counter[str], aspect: Aspect) -> Counter[str]:
    """Only units are the user's own text."""
    kept = Counter[str]()
    for form, count in counts.items():
        is_rare_text = aspect is Aspect.UNIT and form != NO_UNIT and count < FEWEST_SHARING
        kept[OTHER_UNIT if is_rare_text else form] += count
    return kept


def _storable_column(profile: Profile, name: str) -> ColumnProfile:
    column = profile.columns[name]
    column = replace(column, forms={aspect: storable_forms(counts, aspect) for aspect, counts in column.forms.items()})
    if column.is_category:
        counts = profile.counts(name)
        sizes = Counter(counts.values())
        column.is_masked = not column.has_few_values
        stored = digest if column.is_masked else str
        column.counts = {stored(label): count for label, count in counts.items() if count >= FEWEST_SHARING}
        column.rare = [sizes[size] for size in range(1, FEWEST_SHARING)] if len(column.counts) < len(counts) else []
    elif column.low is not None and column.high is not None:
        if column.present < FEWEST_SHARING:
            column.low = column.high = None
        elif column.kind is Kind.TIME and describes_rows(column, []):
            coarse = coarsened(profile.ordered(name))
            column.low, column.high = (None, None) if np.isnan(coarse).all() else (coarse[0], coarse[-1])
        else:
            (low,), (high,) = blurred(column, [column.low]), blurred(column, [column.high], np.ceil)
            column.low, column.high = low, high
    return column


def _relabelled(column: Column, rename: Callable[[str], str | None]) -> Column:
    codes, labels = column.categories
    renamed = pa.array([*map(rename, labels.to_pylist()), None], pa.string())
    return Column(column.name, CATEGORY, renamed.take(codes % len(renamed)))


def for_baseline(profile: Profile) -> Profile:
    columns = {name: _storable_column(profile, name) for name in profile.columns}

    def storable(sampled: Column) -> Column:
        if sampled.kind is Kind.NUMBER:
            return Column(sampled.name, MEASURE, coarsened(sampled.cells))
        column = columns[sampled.name]
        stored, known = digest if column.is_masked else str, column.counts or {}
        return _relabelled(sampled, lambda label: stored(label) if stored(label) in known else None)

    repeats = replace(
        profile.repeats, chance_of_match=chance_of_match(profile), share_if_independent=share_if_independent(profile)
    )
    sample = replace(profile.sample, columns=[storable(column) for column in profile.sample.columns])
    return replace(profile, columns=columns, sample=sample, repeats=repeats, gaps={}, local_times={})


def for_history(profile: Profile) -> Profile:
    """The outline: no rows, and only enough of each column to tell it from the others."""
    columns = {name: _storable_column(profile, name) for name in profile.columns}
    for name, column in columns.items():
        if column.is_masked:
            column.counts = None
        elif not column.is_category and len(ordered := profile.ordered(name)) >= 2 * FEWEST_SHARING:
            # Halfway between two deciles is seldom anyone's value.
            steps = quantiles(ordered, [step / 10 + 0.05 for step in range(10)])
            column.deciles = blurred(profile.columns[name], (steps[1:] / 2 + steps[:-1] / 2).tolist())
    return Profile(profile.name, profile.rows, columns, Table(profile.name, 0, []), digest=profile.digest)


def unbinned(profile: Profile) -> Profile:
    """A baseline puts a handful of different values in a bin or two. Spread out, those do not pass for a constant."""
    spread = [_spread(sampled, profile.columns[sampled.name], at) for at, sampled in enumerate(profile.sample.columns)]
    if all(new is old for new, old in zip(spread, profile.sample.columns, strict=True)):
        return profile
    return replace(profile, sample=replace(profile.sample, columns=spread))


def _spread(sampled: Column, column: ColumnProfile, seed: int) -> Column:
    if column.low is None or column.high is None or column.commonest is None or column.commonest > 0.5:
        return sampled
    rows = np.flatnonzero(~np.isnan(sampled.cells))
    if not 0 < len(rows) < _FEW_BINNED:
        return sampled
    points, counts = np.unique(sampled.cells[rows], return_counts=True)
    if counts.min() < FEWEST_SHARING or round(column.commonest * len(rows)) >= FEWEST_SHARING:
        return sampled  # the ties are real
    middles, ranks = counts.cumsum() - (counts + 1) / 2, np.arange(len(rows))
    values = np.interp(ranks, [0, *middles, ranks[-1]], [column.low, *points, column.high])
    rows = random_stream(seed).permutation(rows)  # or else all the columns would rise together
    cells, are_whole = sampled.cells.copy(), set(column.forms.get(Aspect.DECIMALS, ())) == {"whole"}
    cells[rows[np.argsort(cells[rows], kind="stable")]] = np.rint(values) if are_whole else values
    return Column(sampled.name, MEASURE, cells)


def unmasked(profile: Profile, labels_of: Callable[[str], Iterable[str]]) -> Profile:
    """The profile with the text back in place of each digest that matches one of another table's labels."""
    columns, sample = dict(profile.columns), list(profile.sample.columns)
    for at, sampled in enumerate(sample):
        if (column := columns[sampled.name]).is_masked:
            known = {digest(label): label for label in labels_of(column.name)}
            sample[at] = _relabelled(sampled, lambda stored, known=known: known.get(stored, stored))  # type: ignore[misc]
            counts = column.counts and {known.get(stored, stored): count for stored, count in column.counts.items()}
            columns[column.name] = replace(column, counts=counts)
    is_changed = any(column.is_masked for column in columns.values())
    return replace(profile, columns=columns, sample=replace(profile.sample, columns=sample)) if is_changed else profile
