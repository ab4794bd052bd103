"""The record of one check."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from simaudit.judging.limits import Fault
from simaudit.judging.measurement import Measure


class Command(StrEnum):
    DRIFT = "drift"
    MONITOR = "monitor"
    AUDIT = "audit"
    CHECK = "check"


@dataclass(frozen=True)
class Check:
    name: str
    commands: tuple[Command, ...]
    measure: Measure | None = None  # for a gate: from a profile
    inspect: Callable[[Any], Iterable[Fault]] | None = None  # for an audit: from the table itself
    floors: Mapping[str, float] = field(default_factory=dict)
    alpha_share: float = 1.0  # of the run's false-alarm rate; a check whose floor does most of the work needs little
    takes_limit: bool = False
    is_per_column: bool = False  # its floors or limit can be set for single columns
    is_structural: bool = False  # it needs no values, so it runs on an empty table and against an outline
    needs_every_row: bool = False  # so it cannot be measured on windows of a sample
