"""One judged batch, and the JSON that its findings and outline are stored as."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simaudit.cells.times import spelled_time
from simaudit.judging.past import PastBatch
from simaudit.profiles.profile import Profile
from simaudit.profiles.stored_columns import column_as_json, column_from_json
from simaudit.results import Finding, Segment, Severity, Verdict, as_plain
from simaudit.table import Table


@dataclass(eq=False, kw_only=True)
class Batch(PastBatch):
    label: str
    is_dated: bool  # its time was given, and not taken from its rows or the wall clock
    rows: int
    digest: int
    passed: bool
    recorded_at: float
    details: str  # JSON, read only when wanted
    number: int | None = field(default=None)

    @property
    def title(self) -> str:
        """Tells apart the batches of a feed whose file is always called the same."""
        day = spelled_time(self.time)
        digits = "".join(filter(str.isdigit, self.label))
        return self.label if day[:4] in digits else f"{self.label} of {day[:16]}"

    @property
    def is_misdated(self) -> bool:
        """Its rows were not those that were due."""
        return not self.passed and any(
            found.check == "freshness" and found.severity is Severity.FAIL for found in self.findings
        )

    @cached_property
    def _details(self) -> dict[str, Any]:
        return json.loads(self.details)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(map(finding_from_json, self._details["findings"]))

    @property
    def charted(self) -> list[int | None]:
        """For each finding, the number of the series that it is about."""
        return self._details["charted"]

    @property
    def new_categories(self) -> dict[str, list[str]]:
        return self._details["new_categories"]

    @cached_property
    def outline(self) -> Profile:
        columns = {column.name: column for column in map(column_from_json, self._details["columns"])}
        return Profile(self.label, self.rows, columns, Table(self.label, 0, []))

    def verdict(self) -> Verdict:
        return Verdict(
            self.label, spelled_time(self.time), self.rows, self.passed, self.findings, self.is_accepted, self.title
        )


def finding_from_json(stored: dict[str, Any]) -> Finding:
    segment = stored["segment"] and Segment(**stored["segment"])
    typed = {"severity": Severity(stored["severity"]), "columns": tuple(stored["columns"]), "segment": segment}
    stored = stored | typed | {"rows": tuple(stored.get("rows", ()))}
    return Finding(**stored)


def details_as_json(
    findings: list[Finding], charted: list[int | None], outline: Profile, new_categories: dict[str, list[str]]
) -> str:
    columns = [column_as_json(column) for column in outline.columns.values()]
    details = {"findings": as_plain(findings), "charted": charted, "new_categories": new_categories, "columns": columns}
    return json.dumps(details, separators=(",", ":"))
