"""Text that is cut short, or has grown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from simaudit.cells.spelling import Aspect
from simaudit.judging.measurement import Change, Measurement, Memory, Reading, Scale, Scope, Series
from simaudit.profiles.profile import ColumnProfile
from simaudit.stats.two_sample import fisher_rise
from simaudit.table import COUNTER, Kind
from simaudit.wording import counted, percent

_ADVICE = "Check for a field that is too narrow, or another format."


@dataclass
class Lengths(Measurement):
    column: ColumnProfile
    counts: Counter[str]

    def __post_init__(self) -> None:
        self.key, self.cells = (self.column.name,), self.counts.total()
        self.lengths, self.sizes = np.array(sorted((int(length), count) for length, count in self.counts.items())).T
        self.shortest, self.longest = int(self.lengths[0]), int(self.lengths[-1])
        self.is_id = self.column.kind is Kind.ID
        self.has_few_values = self.column.has_few_values
        # A new category or two bring their own lengths.
        self.usual_floor = 0.5 if self.has_few_values else None if self.is_id else 0.05

    def _within(self, low: float, high: float) -> int:
        return int(self.sizes[(self.lengths >= low) & (self.lengths <= high)].sum())

    def _allowed(self, shortest: float, longest: float) -> tuple[float, float]:
        """A counter may start over, other ids grow a digit at a time, and prose varies."""
        if self.column.meaning.reason == COUNTER:
            return 0, longest + 4
        if self.is_id:
            return shortest, longest + 1
        return (shortest, longest) if shortest == longest else (0.8 * shortest - 1, 1.25 * longest + 1)

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        def change(message: str, hits: tuple[int, int], sides: tuple[Lengths, Lengths], floor: float | None) -> Change:
            effect = hits[1] / sides[1].cells - hits[0] / sides[0].cells
            chance = partial(fisher_rise, hits[0], sides[0].cells, hits[1], sides[1].cells)
            was, now = ([side.shortest, side.longest] for side in (reference, self))
            return Change(
                Aspect.LENGTH,
                self.key,
                effect,
                partial(str, f"{message} {_ADVICE}"),
                was,
                now,
                chance,
                2,
                usual_floor=floor,
            )

        was, now = (_span(side) for side in (reference, self))
        if outside := self.cells - self._within(*reference._allowed(reference.shortest, reference.longest)):
            message = f"{percent(outside / self.cells)} of cells have a new length: {was} → {now}."
            yield change(message, (0, outside), (reference, self), reference.usual_floor)
        longer, piled = reference._within(self.longest + 1, np.inf), int(self.sizes[-1])
        # Cutting piles the long cells up at one length. Ids may be shorter because they are older.
        piled_before = reference._within(self.longest, self.longest)
        if longer and not self.is_id and piled / self.cells >= (piled_before + longer / 2) / reference.cells:
            most, share = counted(self.longest, "character"), percent(longer / reference.cells)
            message = f"No cell is now over {most}, where {share} were."
            yield change(message, (0, longer), (self, reference), reference.usual_floor)

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        ends = [Series("format", name, self.key, Scale.AMOUNT) for name in ("Shortest cell", "Longest cell")]
        shortest, longest = map(past.values, ends)
        yield from (
            Reading(series, end, is_judged=False)
            for series, end in zip(ends, (self.shortest, self.longest), strict=True)
        )
        if not len(shortest) or not len(longest):
            return
        outside = self.cells - self._within(*self._allowed(shortest.min(), longest.max()))
        is_cut = not self.is_id and self.longest < longest.min() and len(self.lengths) > 1
        shares = {
            "Share of cells with a new length": outside,
            "Share of cells that stop at a new, lower length": is_cut * self.sizes[-1],
        }
        for (name, hits), usual in zip(
            shares.items(), (self.usual_floor, max(0.2, self.usual_floor or 0)), strict=True
        ):
            yield Reading(
                Series("format", name, self.key, Scale.SHARE),
                hits / self.cells,
                scope.floor("format", self.key, usual),
                self.cells,
                direction=1,
                margin=np.log(3),
                was_zero=True,
                is_from_first=True,
                test=Aspect.LENGTH,
                advice=f"Lengths are now {_span(self)}. {_ADVICE}",
            )


def _span(side: Lengths) -> str:
    return (f"{side.shortest} to " if side.shortest < side.longest else "") + counted(side.longest, "character")
