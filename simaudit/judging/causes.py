"""From deviations to findings: one cause makes few findings, and they name it where the data shows it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from simaudit.judging.deviation import OF_VALUES, Deviation, graded
from simaudit.judging.measurement import Scope
from simaudit.judging.naming import with_segments, with_shared_gaps, with_swaps
from simaudit.profiles.profile import Profile
from simaudit.wording import counted, listing

# Of a check's deviations for one column, the test that says it best comes first.
_BEST_FIRST = (
    *("garbling", "unit", "Unreadable cells", "case", "zeros", "shape", "length", "decimals"),
    *("Placeholder or far-off dates", "Times far apart from the rest", "constant", "far", "negative", "mix"),
)
_OF_TEXT = ("garbling", "case", "zeros", "shape", "length")


def explain(deviations: Sequence[Deviation], before: Profile, now: Profile, scope: Scope) -> list[Deviation]:
    """`before` is the reference, or the outline of the last good batch."""
    found = [replace(d, finding=graded(d.finding, scope.settings)) for d in deviations if scope.settings.is_on(d.check)]
    # A reference's joint test leaves out the columns that changed, tolerated or not. A history's similarity cannot.
    if any(d.check != "joint" and (d.fails or d.check in OF_VALUES) for d in deviations):
        found = [d for d in found if d.check != "joint" or d.series is None]
    found = _causes_among(_best_of_each(with_swaps(found, before, now)))
    found = _by_hub(_without_echoes(with_segments(with_shared_gaps(found), now, scope)))
    structural = ("schema", "rows", "volume", "freshness")
    return sorted(
        found, key=lambda d: (not d.fails, d.check not in structural and d.test != "key", d.check == "joint", -d.effect)
    )


def _causes_among(found: list[Deviation]) -> list[Deviation]:
    causes = [d for d in found if not any(_accounts_for(cause, d) for cause in _near(found, d))]
    # Deviations can account for each other in a ring, and a column that failed must still do so.
    for deviation in sorted(found, key=lambda d: (not d.fails, d.test != "constant")):
        if deviation not in causes and not any(_near(causes, deviation)):
            causes.append(deviation)
    return causes


def _near(found: list[Deviation], deviation: Deviation) -> Iterator[Deviation]:
    """The others in its column, that are as grave. A failure is never put down to what only warns."""
    for other in found:
        if other.column == deviation.column and other is not deviation and (other.fails or not deviation.fails):
            yield other


def _best_of_each(found: list[Deviation]) -> list[Deviation]:
    def rank(deviation: Deviation) -> tuple[bool, int, bool, float]:
        test = deviation.test
        return (
            not deviation.fails,
            _BEST_FIRST.index(test) if test in _BEST_FIRST else len(_BEST_FIRST),
            deviation.series is None or deviation.series.name != "Median",  # it gives the truest factor
            -deviation.effect,
        )

    best: dict[object, Deviation] = {}
    for deviation in sorted(found, key=rank):
        finding = deviation.finding
        is_one_of_several = deviation.check in (*OF_VALUES, "joint", "segment")
        best.setdefault(
            (finding.check, finding.columns, finding.segment) if is_one_of_several else deviation, deviation
        )
    return list(best.values())


def _accounts_for(cause: Deviation, effect: Deviation) -> bool:
    """Whether one deviation only repeats another of the same column."""
    is_as_large = cause.effect >= 0.8 * effect.effect
    if cause.check == "schema":
        return cause.test == "unreadable" and effect.check in OF_VALUES
    if cause.check == "format" and cause.fails:
        if cause.test in ("unit", "Unreadable cells") and effect.check == "nulls":
            return is_as_large
        if cause.test in _OF_TEXT and effect.test != "constant":
            return effect.check in ("distribution", "range", "segment") and (is_as_large or effect.test != "new")
    if cause.check == "range" and effect.check == "format":  # a unit 100 times smaller has two decimals fewer
        return cause.test == "far" and effect.test == "decimals" and cause.effect > 0.5
    if cause.check == "distribution" and effect.check == "format":
        return cause.test == "constant" and cause.fails and effect.test in ("decimals", "padding", *_OF_TEXT[1:])
    if cause.series and cause.check == "distribution" and effect.check == "range":
        return cause.test == "shape" and effect.test in ("far", "wild") and effect.effect > 0.5
    if cause.check == "freshness":
        return effect.check == "time"
    if cause.test == "Placeholder or far-off dates":
        return effect.check in ("rows", "freshness")
    # Categories that come or go change the mix by their own share, which is no second cause.
    is_arrival = cause.test == "vanished" or (cause.check, cause.test) == ("range", "new")
    return is_arrival and effect.check == "distribution" and effect.effect < cause.effect + 0.05


def _without_echoes(found: list[Deviation]) -> list[Deviation]:
    """A column that changed drags its correlations, and the share of chance matches, along with it."""
    failing = [d for d in found if d.fails and d.check in (*OF_VALUES, "segment", "schema")]
    culprits = {name for d in failing for name in d.finding.columns}
    has_other_rows = any(d.fails and (d.check == "volume" or d.test == "vanished") for d in found)

    def is_echo(deviation: Deviation) -> bool:
        if deviation.check == "relationship":
            return has_other_rows or not culprits.isdisjoint(deviation.finding.columns)
        if deviation.test == "total":
            return has_other_rows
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
