"""What the drift checks look at, and what they yield."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from simaudit.profiles.profile import Profile
from simaudit.settings import FLOORS, Settings
from simaudit.stats.ranks import sorted_present
from simaudit.stats.two_sample import fisher
from simaudit.table import NUMBER, TEXT
from simaudit.wording import percent

# How the run's false-alarm rate is shared out. Checks whose floor does most of the work need little of it.
ALPHA_SHARES = {
    "nulls": 0.05,
    "distribution": 0.55,
    "range": 0.1,
    "relationship": 0.05,
    "duplicates": 0.05,
    "joint": 0.2,
}
NO_VALUES = "no number or category column has values in both tables"


class CannotRun(Exception):
    """A check has nothing to work on. The message says why."""


@dataclass(eq=False)
class Signal:
    """One measured change. It becomes a finding if it is both large enough and significant."""

    check: str
    test: str
    columns: tuple[str, ...]
    effect: float
    test_p: Callable[[], float]  # lazy, because most effects are under their floor
    tests: float  # how many such tests share the check's part of alpha
    describe: Callable[[], str]
    floor_name: str = ""
    is_rare: bool = False  # a share that tripled or fell to a third
    usual_floor: float | None = None  # in place of the check's default
    only_warns: bool = False

    @property
    def key(self) -> tuple[str, str, tuple[str, ...]]:
        return self.check, self.test, self.columns

    @cached_property
    def raw_p(self) -> float:
        return self.test_p()

    @property
    def p_value(self) -> float:
        """Adjusted for every test of the run, so it compares directly with alpha."""
        return min(1.0, self.raw_p * self.tests / ALPHA_SHARES[self.check])

    def floor(self, settings: Settings | None = None) -> float:
        name = self.floor_name or self.check
        own = settings.own(name, self.columns) if settings else None
        floor = own if own is not None else FLOORS[name] if self.usual_floor is None else self.usual_floor
        rare = settings.own("rare", self.columns) if settings else None
        # Someone who sets a floor expects smaller changes to pass, unless they set the rare floor too.
        if self.is_rare and (own is None or rare is not None):
            return min(floor, FLOORS["rare"] if rare is None else rare)
        return floor

    def reaches(self, floor: float) -> bool:
        return self.effect > 0 and self.effect >= floor * (1 - 1e-9)


def share_signal(
    check: str, test: str, column: str, counts: tuple[int, int, int, int], tests: float, what: str, advice: str = ""
) -> Signal:
    """`counts` are the hits and rows of the reference, then those of the current table."""
    before, after = counts[0] / counts[1], counts[2] / counts[3]
    return Signal(
        check,
        test,
        (column,),
        abs(after - before),
        partial(fisher, *counts),
        tests,
        lambda: f"{what} {percent(before)} → {percent(after)}.{' ' + advice if advice else ''}",
        is_rare=any(max(pair) >= 3 * min(pair) * (1 - 1e-9) for pair in ((before, after), (1 - before, 1 - after))),
    )


@dataclass(eq=False)
class Comparison:
    """Two profiles, and the columns that both have as the same kind."""

    reference: Profile
    current: Profile
    shared: list[str]
    settings: Settings
    seed: int = 0
    _values: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    _ordered: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def _with_values(self, kind: str) -> list[str]:
        sides = self.reference, self.current
        return [
            name
            for name in self.shared
            if all(side.columns[name].kind == kind and name in side.sample.by_name for side in sides)
            and not self.reference.columns[name].is_free_text
            and not any(side.sample.by_name[name].missing.all() for side in sides)
        ]

    @cached_property
    def numbers(self) -> list[str]:
        return self._with_values(NUMBER)

    @cached_property
    def texts(self) -> list[str]:
        return self._with_values(TEXT)

    @property
    def width(self) -> int:
        return len(self.numbers) + len(self.texts)

    def require_values(self) -> None:
        if not self.width:
            raise CannotRun(NO_VALUES)

    def values(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The sampled numbers, rounded so that 0.1 from a CSV ties with 0.1 from a float32 column."""
        if name not in self._values:
            sides = [profile.sample.by_name[name].cells for profile in (self.reference, self.current)]
            if _survives_rounding(sides):
                sides = [side.astype(np.float32).astype(np.float64) for side in sides]
            self._values[name] = sides[0], sides[1]
        return self._values[name]

    def ordered(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        if name not in self._ordered:
            before, after = self.values(name)
            self._ordered[name] = sorted_present(before), sorted_present(after)
        return self._ordered[name]

    def categories(self, name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
        before, after = self.reference.counts(name), self.current.counts(name)
        labels = sorted(before.keys() | after.keys())
        first, second = (np.array([side.get(label, 0) for label in labels]) for side in (before, after))
        return labels, first, second


def _survives_rounding(sides: list[np.ndarray]) -> bool:
    """Whether float32 keeps the column's shape: not for large offsets with small differences, as in 1e9 + x."""
    extremes = [abs(reduce.reduce(side)) for side in sides for reduce in (np.fmin, np.fmax)]
    if not 1e-20 < max(extremes) < 1e30:
        return False
    glance = np.unique(np.concatenate([side[:: max(1, len(side) // 100)] for side in sides]))
    glance = glance[~np.isnan(glance)]
    if len(glance) < 2:
        return True
    middle = glance[len(glance) // 4 : len(glance) - len(glance) // 4]
    spread, magnitude = middle[-1] - middle[0], np.abs(middle).max()
    is_one_small_value = len(glance) == 2 and magnitude < 2**20
    return bool(spread > 1e-4 * magnitude or is_one_small_value)
