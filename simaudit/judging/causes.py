"""From deviations to findings: one cause makes few findings, and they name it where the data shows it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from simaudit.judging.measurement import FaultyRows, Scope, Series
from simaudit.profiles.likeness import distance
from simaudit.profiles.profile import Profile
from simaudit.profiles.segments import segment_codes
from simaudit.results import FAIL, Finding, Segment, Severity
from simaudit.settings import Settings
from simaudit.wording import counted, listing, quoted

_OF_VALUES = ("distribution", "range", "format", "time", "nulls")
# Of a check's deviations for one column, the test that says it best comes first.
_BEST_FIRST = (
    *("garbling", "unit", "Unreadable cells", "case", "zeros", "shape", "length", "decimals"),
    *("Placeholder or far-off dates", "constant", "far", "negative", "mix"),
)
_OF_TEXT = ("garbling", "case", "zeros", "shape", "length")
_MOST_SWAPS_TRIED = 40
_MOST_SEGMENTS_LISTED = 3


@dataclass(frozen=True, eq=False)
class Deviation:
    finding: Finding
    test: str
    faulty_rows: FaultyRows | None = None
    series: Series | None = None  # for one from a history

    @property
    def check(self) -> str:
        return self.finding.check

    @property
    def column(self) -> str:
        return self.finding.columns[0] if self.finding.columns else ""

    @property
    def effect(self) -> float:
        return self.finding.effect or 0.0

    @property
    def fails(self) -> bool:
        return self.finding.severity is FAIL

    def amended(self, **changes: object) -> "Deviation":
        return replace(self, finding=replace(self.finding, **changes))  # type: ignore[arg-type]


def graded(finding: Finding, settings: Settings) -> Finding:
    return replace(finding, severity=Severity(settings.severity.get(finding.check, finding.severity)))


def explain(deviations: Sequence[Deviation], before: Profile, now: Profile, scope: Scope) -> list[Deviation]:
    """`before` is the reference, or the outline of the last good batch."""
    found = [replace(d, finding=graded(d.finding, scope.settings)) for d in deviations if scope.settings.is_on(d.check)]
    # A reference's joint test leaves out the columns that changed, tolerated or not. A history's similarity cannot.
    if any(d.check != "joint" and (d.fails or d.check in _OF_VALUES) for d in deviations):
        found = [d for d in found if d.check != "joint" or d.series is None]
    found = _best_of_each(_with_swaps(found, before, now))
    found = [
        deviation
        for deviation in found
        if not any(_accounts_for(cause, deviation) for cause in _near(found, deviation))
    ]
    found = _by_hub(_without_echoes(_with_segments(_with_shared_gaps(found), now, scope)))
    structural = ("schema", "rows", "volume", "freshness")
    return sorted(
        found, key=lambda d: (not d.fails, d.check not in structural and d.test != "key", d.check == "joint", -d.effect)
    )


def _near(found: list[Deviation], deviation: Deviation) -> Iterator[Deviation]:
    """The others in its column, that are as grave. A failure is never put down to what only warns."""
    for other in found:
        if other.column == deviation.column and other is not deviation and (other.fails or not deviation.fails):
            yield other


def _best_of_each(found: list[Deviation]) -> list[Deviation]:
    def rank(deviation: Deviation) -> tuple[bool, int, float]:
        test = deviation.test
        return (
            not deviation.fails,
            _BEST_FIRST.index(test) if test in _BEST_FIRST else len(_BEST_FIRST),
            -deviation.effect,
        )

    best: dict[object, Deviation] = {}
    for deviation in sorted(found, key=rank):
        finding = deviation.finding
        is_one_of_several = deviation.check in (*_OF_VALUES, "joint", "segment")
        best.setdefault(
            (finding.check, finding.columns, finding.segment) if is_one_of_several else deviation, deviation
        )
    return list(best.values())


def _accounts_for(cause: Deviation, effect: Deviation) -> bool:
    """Whether one deviation only repeats another of the same column."""
    is_as_large = cause.effect >= 0.8 * effect.effect
    if cause.check == "schema":
        return cause.test == "unreadable" and effect.check in _OF_VALUES
    if cause.check == "format" and cause.fails:
        if cause.test in ("unit", "Unreadable cells") and effect.check == "nulls":
            return is_as_large
        if cause.test in _OF_TEXT and effect.test != "constant":
            return effect.check in ("distribution", "range", "segment") and (is_as_large or effect.test != "new")
    if cause.check == "range" and effect.check == "format":  # a unit 100 times smaller has two decimals fewer
        return cause.test == "far" and effect.test == "decimals" and cause.effect > 0.5
    if cause.check == "distribution" and effect.check == "format":
        return cause.test == "constant" and cause.fails and effect.test in ("decimals", *_OF_TEXT[1:])
    if cause.series and cause.check == "distribution" and effect.check == "range":
        return cause.test == "shape" and effect.test in ("far", "wild") and effect.effect > 0.5
    if cause.check == "freshness":
        return effect.check == "time"
    if cause.test == "Placeholder or far-off dates":
        return effect.check in ("rows", "freshness")
    # Categories that come or go change the mix by their own share, which is no second cause.
    is_arrival = cause.test == "vanished" or (cause.check, cause.test) == ("range", "new")
    return is_arrival and effect.check == "distribution" and effect.effect < cause.effect + 0.05


def _with_swaps(found: list[Deviation], before: Profile, now: Profile) -> list[Deviation]:
    names = {d.column for d in found if d.fails and (d.check in _OF_VALUES or d.test in ("kind", "unreadable"))}
    changed = [name for name in now.columns if name in names and name in before.columns][:_MOST_SWAPS_TRIED]
    own = {name: distance(before, name, now, name) for name in changed}
    for one, other in combinations(changed, 2):
        crossed = distance(before, one, now, other), distance(before, other, now, one)
        pair = {one, other}
        if pair <= names and max(crossed) < min(0.4, 0.4 * min(own[one], own[other])):
            names -= pair
            message = f"{one} and {other} seem to have swapped their values. Check the order of the columns."
            finding = Finding("schema", FAIL, (one, other), None, None, message, None, [one, other], [other, one])
            found = [Deviation(finding, "swap"), *(d for d in found if pair.isdisjoint(d.finding.columns))]
    return found


def _are_same_rows(first: np.ndarray, second: np.ndarray) -> bool:
    """A join that fails takes all its columns, though some were often missing anyway. All rows hold any rows."""
    is_within = np.count_nonzero(first & second) >= 0.9 * min(first.sum(), second.sum())
    return bool(is_within and first.all() == second.all())


def _with_shared_gaps(found: list[Deviation]) -> list[Deviation]:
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
    thinned = {name for d in found if d.check == "nulls" and d.fails and d.effect >= 0.25 for name in d.finding.columns}
    return [d for d in found if d.column not in thinned or d.check != "distribution" or d.test == "constant"]


def _holding_segment(rows: np.ndarray | None, now: Profile, by: Iterable[str]) -> Segment | None:
    """The smallest segment that holds nearly all of these rows, if that is unlikely by chance."""
    best, smallest = None, 0.6
    if rows is None or rows.sum() < 5:
        return None
    for name in by:
        codes, labels = segment_codes(now, name)
        inside = np.bincount(codes[rows] + 1, minlength=2)[1:]
        at = int(inside.argmax())
        share = float(np.mean(codes == at))
        if inside[at] >= 0.95 * np.count_nonzero(rows) and share < smallest and share ** inside[at] < 1e-4:
            best, smallest = Segment(name, labels[at]), share
    return best


def _with_segments(found: list[Deviation], now: Profile, scope: Scope) -> list[Deviation]:
    """A segment's deviation stands alone only where its column as a whole has none."""
    of_segments = [d for d in found if d.check == "segment" and d.test != "vanished"]
    kept = []
    for deviation in found:
        if deviation.check in _OF_VALUES and deviation.finding.segment is None:
            is_of_nulls = deviation.check == "nulls"
            own = [d for d in of_segments if d.column == deviation.column and (d.test == "nulls") == is_of_nulls]
            by = [
                name
                for name in scope.segmenting
                if name not in deviation.finding.columns and name in now.sample.by_name
            ]
            segment = _holding_segment(deviation.faulty_rows(), now, by) if deviation.faulty_rows else None
            likeliest = _likeliest(own)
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
    failing = (d for d in kept if d in of_segments or (d.fails and d.check in (*_OF_VALUES, "schema")))
    explained = {name for deviation in failing for name in deviation.finding.columns}
    for name in dict.fromkeys(d.column for d in of_segments if d.column not in explained):
        kept += _likeliest([d for d in of_segments if d.column == name])[:_MOST_SEGMENTS_LISTED]
    return kept


def _likeliest(deviations: list[Deviation]) -> list[Deviation]:
    """Those of the one segment column that shows the change most clearly, largest first."""
    ranked = sorted(deviations, key=lambda deviation: -deviation.effect)
    by = [deviation.finding.segment.column for deviation in ranked if deviation.finding.segment]
    return [deviation for deviation, name in zip(ranked, by, strict=True) if name == by[0]]


def _without_echoes(found: list[Deviation]) -> list[Deviation]:
    """A column that changed drags its correlations, and the share of chance matches, along with it."""
    failing = [d for d in found if d.fails and d.check in (*_OF_VALUES, "segment", "schema")]
    culprits = {name for d in failing for name in d.finding.columns}
    has_other_rows = any(d.fails and (d.check == "volume" or d.test == "vanished") for d in found)

    def is_echo(deviation: Deviation) -> bool:
        if deviation.check == "relationship":
            return has_other_rows or not culprits.isdisjoint(deviation.finding.columns)
        return deviation.test == "repeats or chance matches" and bool(culprits)

    return [deviation for deviation in found if not is_echo(deviation)]


def _by_hub(found: list[Deviation]) -> list[Deviation]:
    """One finding for each column that several changed pairs have in common."""
    pairs, kept = [d for d in found if d.check == "relationship"], [d for d in found if d.check != "relationship"]
    while pairs:
        hub = Counter(name for d in pairs for name in d.finding.columns).most_common(1)[0][0]
        own = sorted((d for d in pairs if hub in d.finding.columns), key=lambda d: -d.effect)
        pairs = [d for d in pairs if d not in own]
        partners = list(dict.fromkeys(name for d in own for name in d.finding.columns if name != hub))
        columns, advice = own[0].finding.columns, "Check for a flipped sign or misaligned rows."
        if len(partners) > 1:
            others = counted(len(partners) - 1, "other column")
            columns, advice = (
                (hub, *partners),
                f"That of {hub} also changed with {others} ({listing(partners[1:], 3)}). Check {hub} first.",
            )
        kept.append(own[0].amended(columns=columns, message=f"{own[0].finding.message} {advice}"))
    return kept
