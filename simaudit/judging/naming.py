"""Names a cause where the data shows one: a swap, rows that lack several columns, or a segment."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from simaudit.judging.deviation import OF_VALUES, Deviation
from simaudit.judging.measurement import Scope
from simaudit.profiles.likeness import distance
from simaudit.profiles.profile import Profile
from simaudit.profiles.segments import segment_codes
from simaudit.results import FAIL, Finding, Segment
from simaudit.wording import listing, quoted

SWAP = "swap"
_MOST_SWAPS_TRIED = 40  # changed columns; every pair of them is compared
_MOST_SEGMENTS_LISTED = 3

_SAME_ROWS, _NEARLY_ALL = 0.9, 0.95  # short of all, since a few rows had the fault before, for reasons of their own
_THINNED = 0.25  # of a column's values; after a smaller loss, a change in the rest is still worth naming
_LARGEST_SEGMENT = 0.6  # of the rows; to name a larger one tells little
_FEWEST_ROWS = 5  # fewer share some category or other by chance
_BY_CHANCE = 1e-4  # small, because every category of several columns gets a try


def with_swaps(found: list[Deviation], before: Profile, now: Profile) -> list[Deviation]:
    for reversal in [d for d in found if d.test == SWAP and d.fails]:
        if reversal in found:
            found = _as_swap(found, *reversal.finding.columns)
    names = {d.column for d in found if d.fails and (d.check in OF_VALUES or d.test in ("kind", "unreadable"))}
    changed = [name for name in now.columns if name in names and name in before.columns][:_MOST_SWAPS_TRIED]
    own = {name: distance(before, name, now, name) for name in changed}
    for one, other in combinations(changed, 2):
        crossed = distance(before, one, now, other), distance(before, other, now, one)
        pair = {one, other}
        if pair <= names and max(crossed) < min(0.4, 0.4 * min(own[one], own[other])):
            names -= pair
            found = _as_swap(found, one, other)
    return found


def _as_swap(found: list[Deviation], one: str, other: str) -> list[Deviation]:
    message = f"{one} and {other} seem to have swapped their values. Check the order of the columns."
    finding = Finding("schema", FAIL, (one, other), None, None, message, None, [one, other], [other, one])
    return [Deviation(finding, SWAP), *(d for d in found if {one, other}.isdisjoint(d.finding.columns))]


def _are_same_rows(first: np.ndarray, second: np.ndarray) -> bool:
    """A join that fails takes all its columns, though some were often missing anyway. All rows hold any rows."""
    is_within = np.count_nonzero(first & second) >= _SAME_ROWS * min(first.sum(), second.sum())
    return bool(is_within and first.all() == second.all())


def with_shared_gaps(found: list[Deviation]) -> list[Deviation]:
    """Columns that go missing on the same rows make one finding."""
    gappy = [(d, rows) for d in found if d.check == "nulls" and d.faulty_rows and (rows := d.faulty_rows()) is not None]
    gappy.sort(key=lambda pair: -pair[0].effect)
    while gappy:
        first, rows = gappy.pop(0)
        together = [other for other, its in gappy if other.fails == first.fails and _are_same_rows(rows, its)]
        if together:
            names = [other.column for other in together]
            message = f"{first.finding.message} The same rows lack {listing(names)}."
            merged = first.amended(columns=(first.column, *names), message=message)
            found = [merged if d is first else d for d in found if d not in together]
            gappy = [pair for pair in gappy if pair[0] not in together]
    # What is left of a column that lost many values is no fair sample of it.
    thinned = {
        name for d in found if d.check == "nulls" and d.fails and d.effect >= _THINNED for name in d.finding.columns
    }
    return [d for d in found if d.column not in thinned or d.check != "distribution" or d.test == "constant"]


def _holding_segment(rows: np.ndarray | None, now: Profile, by: Iterable[str]) -> Segment | None:
    """The smallest segment that holds nearly all of these rows, if that is unlikely by chance."""
    best, smallest = None, _LARGEST_SEGMENT
    if rows is None or rows.sum() < _FEWEST_ROWS:
        return None
    for name in by:
        codes, labels = segment_codes(now, name)
        inside = np.bincount(codes[rows] + 1, minlength=2)[1:]
        at = int(inside.argmax())
        share = float(np.mean(codes == at))
        if inside[at] >= _NEARLY_ALL * np.count_nonzero(rows) and share < smallest and share ** inside[at] < _BY_CHANCE:
            best, smallest = Segment(name, labels[at]), share
    return best


def with_segments(found: list[Deviation], now: Profile, scope: Scope) -> list[Deviation]:
    """A segment's deviation stands alone only where its column as a whole has none."""
    of_segments = [d for d in found if d.check == "segment" and d.test != "vanished"]
    kept = []
    for deviation in found:
        if deviation.check in OF_VALUES and deviation.finding.segment is None:
            is_of_nulls = deviation.check == "nulls"
            own = [d for d in of_segments if d.column == deviation.column and (d.test == "nulls") == is_of_nulls]
            if (likeliest := _likeliest(own)) and _is_widespread(likeliest[0]):
                kept.append(deviation)
                continue
            by = [
                name
                for name in scope.segmenting
                if name not in deviation.finding.columns and name in now.sample.by_name
            ]
            segment = _holding_segment(deviation.faulty_rows(), now, by) if deviation.faulty_rows else None
            if deviation.series and deviation.check in ("distribution", "range") and len(likeliest) == 1:
                # The segment's own median says it better than a percentile of the whole.
                kept += [] if likeliest[0] in kept else likeliest
                continue
            if segment := segment or (likeliest[0].finding.segment if len(likeliest) == 1 else None):
                message = (
                    f"{deviation.finding.message} It is confined to where {segment.column} is {quoted(segment.value)}."
                )
                deviation = deviation.amended(segment=segment, message=message)
        if deviation not in of_segments:
            kept.append(deviation)
    failing = (d for d in kept if d in of_segments or (d.fails and d.check in (*OF_VALUES, "schema")))
    explained = {name for deviation in failing for name in deviation.finding.columns}
    for name in dict.fromkeys(d.column for d in of_segments if d.column not in explained):
        likeliest = _likeliest([d for d in of_segments if d.column == name])[:_MOST_SEGMENTS_LISTED]
        if _is_widespread(likeliest[0]):
            message = f"{likeliest[0].finding.message} The other rows moved too, so check the whole column."
            likeliest = [likeliest[0].amended(segment=None, message=message)]
        kept += likeliest
    return kept


def _is_widespread(deviation: Deviation) -> bool:
    return deviation.rest_moved is not None and deviation.rest_moved()


def _likeliest(deviations: list[Deviation]) -> list[Deviation]:
    """Those of the one segment column that shows the change most clearly, largest first."""
    ranked = sorted(deviations, key=lambda deviation: -deviation.effect)
    by = [deviation.finding.segment.column for deviation in ranked if deviation.finding.segment]
    return [deviation for deviation, name in zip(ranked, by, strict=True) if name == by[0]]
