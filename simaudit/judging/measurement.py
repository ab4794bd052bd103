"""What a check yields. A measurement is of one table; a judge holds it against a reference's or against its past."""

from abc import ABC
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, Segment, Severity
from simaudit.settings import Settings
from simaudit.table import Kind

_NO_SETTINGS = Settings()
RARE = "rare"  # the floor of a share that tripled
FaultyRows = Callable[[], np.ndarray | None]  # among the sampled ones
RestMoved = Callable[[], bool]  # whether the rows outside a segment moved as it did


class CannotRun(Exception):
    """A check should have run, and could not. The message says why."""


@dataclass(eq=False)
class Scope:
    """What the checks of one run look at."""

    names: Sequence[str]  # the columns that are as their expectation has them
    settings: Settings
    floors: Mapping[str, float]  # the defaults
    seed: int = 0
    moving: Collection[str] = ()  # the columns that follow the clock
    describing: Collection[str] = ()  # the times that describe their rows
    segmenting: Sequence[str] = ()  # the columns whose values are segments
    # Filled in by the judge as it goes, for the later checks.
    changed: set[str] = field(default_factory=set)  # columns with a change of their own, tolerated or not
    changed_checks: set[str] = field(default_factory=set)

    def floor(self, name: str, columns: Sequence[str], usual: float | None = None, is_rare: bool = False) -> float:
        own = self.settings.own(name, columns)
        floor = own if own is not None else self.floors[name] if usual is None else usual
        if not is_rare:
            return floor
        # Someone who sets a floor expects smaller changes to pass, unless they set the rare floor too.
        rare = self.settings.own(RARE, columns)
        return floor if own is not None and rare is None else min(floor, self.floors[RARE] if rare is None else rare)

    def least_floor(
        self, name: str, columns: Sequence[str], usual: float | None = None, is_rare: bool = False
    ) -> float:
        """A change under this is none at all. Between it and a higher floor that the user set, it is tolerated."""
        by_default = Scope(self.names, _NO_SETTINGS, self.floors).floor(name, columns, usual, is_rare)
        return min(by_default, self.floor(name, columns, usual, is_rare))

    def numbers(self, profile: Profile) -> list[str]:
        """The measures that have values and are expected to stay as they are."""
        measures = (name for name in self.names if profile.columns[name].kind is Kind.NUMBER)
        return [name for name in measures if name not in self.moving and len(profile.ordered(name))]

    def categories(self, profile: Profile) -> list[str]:
        columns = (profile.columns[name] for name in self.names if name not in self.moving)
        return [column.name for column in columns if column.is_category and column.present]


@dataclass(eq=False)
class Change:
    """A difference from the reference. It becomes a finding if it is both large enough and significant."""

    test: str
    columns: tuple[str, ...]
    effect: float
    describe: Callable[[], str]
    expected: Any = None
    observed: Any = None
    chance: Callable[[], float] | None = None  # lazy, as most effects are under their floor; None where it is certain
    tests: float = 1  # how many such tests the measurement makes
    floor_name: str = ""  # where it is not the check's
    usual_floor: float | None = None  # in place of the default
    has_floor: bool = True
    is_rare: bool = False  # a share that tripled or fell to a third
    severity: Severity = FAIL
    segment: Segment | None = None
    faulty_rows: FaultyRows | None = None
    rest_moved: RestMoved | None = None

    @cached_property
    def raw_p(self) -> float:
        return self.chance() if self.chance else 0.0


class Scale(StrEnum):
    SHARE = "share"
    COUNT = "count"
    AMOUNT = "amount"
    SCORE = "score"  # a correlation or a similarity
    SECONDS = "seconds"
    MOMENT = "moment"


class Series(NamedTuple):
    """What a reading is of. Histories store these, so the words are part of their format."""

    check: str
    name: str
    columns: tuple[str, ...]
    scale: Scale
    label: str = ""  # a category or a form
    segment: tuple[str, str] | None = None


@dataclass(eq=False, slots=True)
class Reading:
    """One number of a batch, to be judged against the same number of the batches before."""

    series: Series
    value: float
    floor: float = 0.0  # the least distance from the expected value that matters
    rows: int = 0  # that a share is of; a share must also be significant
    doubt: tuple[float, float] = (0.0, 0.0)  # how far below and above the value sampling could put it
    direction: int = 0  # 1 if only a rise matters, -1 if only a fall
    margin: float | None = None  # with this, the band is the past range, wider by so much on the series' scale
    band: tuple[float, float] | None = None  # where the measurement works out its own
    was_zero: bool = False  # where it is new, it was 0 in the earlier batches that had its like under another label
    is_judged: bool = True
    is_from_first: bool = False  # judged from the second batch on
    test: str = ""
    advice: str = ""
    faulty_rows: FaultyRows | None = None
    rest_moved: RestMoved | None = None


class Memory(Protocol):
    """What a measurement may ask of the batches before its own."""

    start: float | None  # the time that the batch is said to cover, in seconds since 1970
    interval: float  # the usual seconds from one batch to the next

    def values(self, series: Series) -> np.ndarray:
        """Those that were learned from, oldest first."""

    def labels(self, series: Series) -> Collection[str]:
        """Of the series that differ from this one only in their label."""

    def seen(self, series: Series) -> tuple[list[str], np.ndarray]:
        """Such labels, learned or not, with a row of their values for each batch that measured any."""

    def columns(self, series: Series) -> Collection[tuple[str, ...]]:
        """Of the series that have this one's check and name."""

    def first_range(self, column: str) -> tuple[float, float] | None:
        """From the lowest to the highest value of the first batch in which they differed."""

    def categories(self, column: str) -> Collection[str]:
        """The digests of those that have been learned."""

    def offer_categories(self, column: str, digests: Sequence[str]) -> None:
        """To be learned if the column passes."""


class Measurement(ABC):  # noqa: B024  (each of the two methods is optional)
    """Subclasses hold one table's data. Those with equal keys are of the same thing."""

    key: tuple[str, ...] = ()

    def changes(self, reference: Self, scope: Scope) -> Iterator[Change]:
        return iter(())

    def readings(self, past: Memory, scope: Scope) -> Iterator[Reading]:
        return iter(())


Measure = Callable[[Profile, Scope], Iterable[Measurement]]
