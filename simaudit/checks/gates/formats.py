"""Changes in how cells are spelled, and cells that cannot be read."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pyarrow as pa

from simaudit.cells.spelling import GARBLED, Aspect, text_forms
from simaudit.checks.gates.lengths import Lengths
from simaudit.checks.gates.size import VOLUME
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.judging.shares import Share
from simaudit.profiles.decimals import DECIMAL_FORMS
from simaudit.profiles.privacy import FEWEST_SHARING, storable_forms
from simaudit.profiles.profile import ColumnProfile, Profile
from simaudit.results import FAIL, WARN
from simaudit.stats.two_sample import fisher
from simaudit.table import Kind
from simaudit.wording import percent, quoted

RESPELLINGS = (Aspect.DATE_LAYOUT, Aspect.NOTATION, Aspect.PADDING)
_USUAL_ADVICE = "Check the export's format."
_ADVICE = {
    Aspect.GARBLING: "Check the encoding of each step before this file.",
    Aspect.UNIT: "Check for a change of unit or currency.",
    Aspect.ZEROS: "Check for a step that reads codes as numbers.",
    Aspect.DECIMALS: "Check for rounding or a change of type.",
    **dict.fromkeys(RESPELLINGS, "The values read the same, but other programs may stumble."),
}
# A form counts as come or gone when its odds move tenfold. Smaller moves follow the mix of values.
_TENFOLD = 10
_FEWEST_CELLS = 3  # in each table; then a unit or spelling that changed in every cell needs no test
_FEWEST_VALUES = 4  # different ones; a day's exchange rate may end in a zero on every row


def _odds_ratio(before: float, after: float) -> float:
    return after * (1 - before) / max(before * (1 - after), 1e-12)


@dataclass
class Forms(Measurement):
    """The share of a column's cells in each form of one aspect."""

    column: ColumnProfile
    aspect: Aspect
    counts: Counter[str]

    def __post_init__(self) -> None:
        self.key, self.cells = (self.column.name, self.aspect), self.counts.total()

    @cached_property
    def has_few_values(self) -> bool:
        return self.column.has_few_values

    def _usual_floor(self, form: str, has_risen: bool) -> float | None:
        """Forms also come and go with the values, so some must do so on a larger scale."""
        if self.aspect in RESPELLINGS or self.aspect is Aspect.UNIT or form == GARBLED:
            return None
        if self.aspect is Aspect.DECIMALS:
            return 0.5 if has_risen else 0.1
        if self.has_few_values and self.aspect in (Aspect.SHAPE, Aspect.GARBLING):
            return 0.5
        return 0.05 if self.aspect is Aspect.SHAPE and self.column.kind is Kind.TEXT else None

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        forms = sorted(reference.counts.keys() | self.counts.keys())
        if len(forms) < 2 and self.aspect is not Aspect.DECIMALS:
            return
        for form in forms:
            counts = reference.counts[form], reference.cells, self.counts[form], self.cells
            before, after = counts[0] / counts[1], counts[2] / counts[3]
            if before == after or _odds_ratio(min(before, after), max(before, after)) < _TENFOLD:
                continue
            # Where the categories are few, one that vanishes takes its form along, and leaves more to the others.
            if (
                (after < before or before > 0.05)
                and reference.has_few_values
                and self.aspect in (Aspect.CASE, Aspect.SHAPE, Aspect.GARBLING)
            ):
                continue
            if self._is_only_less_certain(forms):
                continue
            is_total = abs(after - before) == 1 and min(counts[1], counts[3]) >= _FEWEST_CELLS
            yield Change(
                self.aspect,
                (self.column.name,),
                abs(after - before),
                partial(self._describe, reference, form, before, after),
                {form: before},
                {form: after},
                None if is_total and self.aspect in (*RESPELLINGS, Aspect.UNIT) else partial(fisher, *counts),
                len(forms),
                usual_floor=reference._usual_floor(form, after > before),
                severity=WARN if self.aspect in RESPELLINGS and not self._has_lost_dates(reference) else FAIL,
            )

    def _has_lost_dates(self, reference: Self) -> bool:
        was_bare, is_bare = (all(form.startswith("as hh:mm") for form in side.counts) for side in (reference, self))
        return self.aspect is Aspect.DATE_LAYOUT and is_bare and not was_bare

    def _is_only_less_certain(self, forms: list[str]) -> bool:
        """Dates whose day and month were in doubt in one table have not changed their layout."""
        return (
            self.aspect is Aspect.DATE_LAYOUT
            and len({_any_order(other) for other in forms}) == 1
            and any("NN" in other for other in forms)
        )

    def _describe(self, reference: Self, form: str, before: float, after: float) -> str:
        advice = _ADVICE.get(self.aspect, _USUAL_ADVICE)
        advice = f"The dates are lost. {_USUAL_ADVICE}" if self._has_lost_dates(reference) else advice
        if self.aspect is Aspect.DECIMALS:
            return f"Values {form}: {percent(before)} → {percent(after)}. {advice}"
        gains = {
            other: self.counts[other] / self.cells - reference.counts[other] / reference.cells
            for other in {*self.counts, *reference.counts}
        }
        old, new = min(sorted(gains), key=gains.__getitem__), max(sorted(gains), key=gains.__getitem__)
        if self.aspect is Aspect.ZEROS:
            old, new = (old, new) if "without" in old else (new, old)
        if self.counts[new] == self.cells and reference.counts[old] == reference.cells:
            return f"Cells were {old}, and are now {new}{self._example(new)}. {advice}"
        shares = reference.counts[new] / reference.cells, self.counts[new] / self.cells
        return f"Cells {new}{self._example(new)}: {percent(shares[0])} → {percent(shares[1])}. {advice}"

    def _example(self, form: str) -> str:
        counts = self.column.counts or {}
        shared = (label for label, count in counts.items() if count >= FEWEST_SHARING)
        labels = sorted(shared, key=lambda label: (-counts[label], label))
        if not labels or (forms := text_forms(pa.array(labels), False).get(self.aspect)) is None:
            return ""
        found = (
            label for label, code in zip(labels, forms.codes, strict=True) if code >= 0 and forms.names[code] == form
        )
        return next((f", such as {quoted(label)}" for label in found), "")

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        name, counts = self.column.name, storable_forms(self.counts, self.aspect)
        what = "Share of values" if self.aspect is Aspect.DECIMALS else "Share of cells"
        series = Series("format", f"{what} ({self.key[1]})", (name,), Scale.SHARE)
        if self.aspect is Aspect.DATE_LAYOUT:  # the order of day and month shows only from the 13th on
            counts = sum((Counter({_any_order(form): count}) for form, count in counts.items()), Counter())
        labels = past.labels(series)
        # The floor is a share of all cells, also where few have letters. The first batches have not shown every form.
        is_early = len(past.values(VOLUME)) < FEWEST_BATCHES
        stretch = self.column.present / self.cells if self.aspect in (Aspect.CASE, Aspect.ZEROS) else 1
        stretch *= 3 if is_early and self.aspect in (Aspect.CASE, Aspect.ZEROS, Aspect.SHAPE) else 1
        for form in sorted({*counts, *labels}):
            own, share = Series(*series[:4], form), counts[form] / self.cells
            known = past.values(own)
            has_risen = not len(known) or share > known[-1]
            is_vanishing = (
                not has_risen and self.has_few_values and self.aspect in (Aspect.CASE, Aspect.SHAPE, Aspect.GARBLING)
            )
            yield Reading(
                own,
                share,
                scope.floor("format", (name,), self._usual_floor(form, has_risen)) * stretch,
                self.cells,
                margin=np.log(_TENFOLD),
                was_zero=True,
                is_judged=not is_vanishing,
                is_from_first=True,
                test=self.aspect,
                advice=_ADVICE.get(self.aspect, _USUAL_ADVICE),
            )


def _any_order(layout: str) -> str:
    return layout if layout.startswith("as YYYY") or "Mon" in layout else layout.replace("DD", "NN").replace("MM", "NN")


def _decimal_steps(column: ColumnProfile, counts: Counter[str]) -> Iterator[Forms]:
    """Whether values have more than none, one or two decimals. Each is a pair of forms of its own."""
    with_more = cells = counts.total()
    for fewer, form in zip(
        DECIMAL_FORMS, ("with decimals", "with two decimals or more", DECIMAL_FORMS[-1]), strict=False
    ):
        with_more -= counts[fewer]
        step = Forms(column, Aspect.DECIMALS, Counter({form: with_more}))
        step.key, step.cells = (column.name, form), cells
        yield step


def _is_one_label(column: ColumnProfile) -> bool:
    """Such as the name of the run. It is one piece of evidence, however many rows repeat it."""
    return column.commonest == 1 or (column.counts is not None and len(column.counts) + sum(column.rare) == 1)


def _follows_the_calendar(column: ColumnProfile, aspect: Aspect, scope: Scope) -> bool:
    """Month 09 has a zero and März an accent, which the next month lacks."""
    is_label = aspect is Aspect.GARBLING and bool(column.calendar_parts)
    return column.name in scope.moving and (aspect is Aspect.ZEROS or is_label)


def measure(profile: Profile, scope: Scope) -> Iterator[Measurement]:
    for name in scope.names:
        column = profile.columns[name]
        for aspect, counts in column.forms.items():
            if not counts:
                continue
            if aspect is Aspect.LENGTH:
                if name not in scope.moving and not _is_one_label(column):
                    yield Lengths(column, counts)
            elif aspect is Aspect.DECIMALS:
                ordered = profile.ordered(name)
                if np.count_nonzero(ordered[1:] != ordered[:-1]) + 1 >= _FEWEST_VALUES:
                    yield from _decimal_steps(column, counts)
            elif not _follows_the_calendar(column, aspect, scope):
                yield Forms(column, aspect, counts)
        if column.kind in (Kind.NUMBER, Kind.TIME):
            cells, advice = column.present + column.unreadable, _USUAL_ADVICE
            yield Share("format", "Unreadable cells", name, column.unreadable, cells, advice, only_rises=True)
