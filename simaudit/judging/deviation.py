"""What a judge finds, before its cause is sought."""

from dataclasses import dataclass, replace

from simaudit.judging.measurement import FaultyRows, RestMoved, Series
from simaudit.results import FAIL, Finding, Severity
from simaudit.settings import Settings

OF_VALUES = ("distribution", "range", "format", "time", "nulls")


@dataclass(frozen=True, eq=False)
class Deviation:
    finding: Finding
    test: str
    faulty_rows: FaultyRows | None = None
    series: Series | None = None  # for one from a history
    rest_moved: RestMoved | None = None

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
