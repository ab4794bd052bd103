"""audit."""

import time as clock
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from simaudit.api.common import Preparation, heat_map_of, input_of, job, said
from simaudit.api.drift import (
    PAIR_LABELS,
    drift_of,
    kinds_of,
    named_like,
    names_in,
    reference_profile,
    with_settings,
)
from simaudit.api.rows import outlier_columns
from simaudit.checks import columns as of_columns
from simaudit.checks.drift.gate import with_severities
from simaudit.checks.duplicates.groups import find_groups
from simaudit.checks.outliers import scoring as outliers
from simaudit.columns.loading import mutable_remarks, open_pair, read_table, require_rows
from simaudit.errors import SimauditError, require
from simaudit.profiles.profile import Profile
from simaudit.results import FAIL, AuditResult, DuplicateGroup, Finding, HeatMap, MethodValue, NotRun, Outlier
from simaudit.runtime import each
from simaudit.settings import AUDIT_CHECKS, OFF, Config, Settings, load_settings
from simaudit.similarity.estimators.methods import Methods
from simaudit.similarity.measures.catalog import resolve
from simaudit.sources.opening import Data, open_source
from simaudit.table import EXCLUDED, NUMBER, Column, Table, unreadable_warning
from simaudit.wording import counted, listing, percent

_LISTED = 20
_MOST_HISTOGRAMS = 200
# An audit is read at a glance: past what NumPy does in a moment, ±0.001 by sampling serves as well as exact.
_AFFORDABLE_WORK = 1.5e6


class _Audit:
    def __init__(self, table: Table, reference: Profile | None, settings: Settings, seed: int) -> None:
        self.table, self.reference, self.settings, self.seed = table, reference, settings, seed
        self.findings: list[Finding] = []
        self.not_run: list[NotRun] = []
        self.seconds: dict[str, float] = {}

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Time a step. One that cannot run is reported by name, and the audit goes on."""
        started = clock.perf_counter()
        try:
            yield
        except SimauditError as reason:
            self.not_run.append(NotRun(name, str(reason).rstrip(".")))
        self.seconds[name] = clock.perf_counter() - started

    def is_on(self, *checks: str) -> bool:
        return any(self.settings.severity.get(check) != OFF for check in checks)

    def grade(self, check: str, count: int, message: str, columns: tuple[str, ...] = ()) -> None:
        found = of_columns.graded(check, (), count / self.table.rows, message, self.settings)
        self.findings += [replace(finding, columns=columns) for finding in found]

    def share(self, count: int, noun: str) -> str:
        return f"{counted(count, noun)} ({percent(count / self.table.rows)} of rows)"

    def redundancy(self) -> None:
        numbers, most = self.table.of_kind(NUMBER), of_columns.MOST_PAIRED_COLUMNS
        require(len(numbers) <= most, f"it is limited to {most:,} number columns")
        if len(numbers) > 1:
            self.findings += of_columns.redundant_findings(numbers, of_columns.rank_correlations(numbers))

    def duplicates(self, threshold: float) -> tuple[DuplicateGroup, ...]:
        found = find_groups([self.table], threshold, self.table.remarks)
        if found.too_dense:
            self.not_run.append(NotRun("near-repeats", found.too_dense))
        exact = np.flatnonzero(found.is_exact_repeat)
        for check, rows, noun in (
            ("repeats", exact, "exact repeat"),
            ("near-repeats", np.setdiff1d(found.members, exact), "near repeat"),
        ):
            if len(rows):
                model = (found.first_copy if check == "repeats" else found.leader)[rows[0]]
                self.grade(
                    check, len(rows), f"{self.share(len(rows), noun)}, such as row {rows[0] + 1} (of row {model + 1})."
                )
        return found.groups(_LISTED)

    def outliers(self) -> tuple[Outlier, ...]:
        remarks = self.table.remarks
        columns, known = outlier_columns(self.table, self.reference, remarks)
        require(columns, "there is no number or category column to score")
        found = outliers.find(self.table, columns, known, self.seed, remarks, None, _LISTED)
        names = tuple(dict.fromkeys(outlier.columns[0] for outlier in found.listed))
        worst = listing((outlier.row for outlier in found.listed), 3, found.flagged)
        self.grade("outliers", found.flagged, f"{self.share(found.flagged, 'outlier')}, worst first: {worst}.", names)
        return found.listed

    def similarity(self) -> tuple[tuple[MethodValue, ...], HeatMap]:
        preparation, methods = Preparation(resolve(None)), Methods(self.seed, affordable=_AFFORDABLE_WORK)
        require(self.table.of_kind(NUMBER), "there is no number column")
        numeric, _ = preparation.numeric(self.table)
        spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
        values = tuple(replace(methods.run(space, "auto", self.table.remarks), scores=None) for space in spaces)
        return values, heat_map_of(numeric, spaces[-1])


def audit(
    data: Data,
    *,
    reference: Data | None = None,
    threshold: float = 0.99,
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    config: Config = None,
    seed: int = 0,
    **keywords: Any,
) -> AuditResult:
    """Profile a table and check its columns, repeats, outliers and similarity, and its drift from `reference`."""
    with job(keywords, seed) as options:
        require(0 < threshold <= 1, "--threshold must be above 0 and at most 1.")
        started = clock.perf_counter()
        settings, origin = load_settings(config, floor, alpha=alpha, time=time)
        first, source = (
            (None, open_source(data, options))
            if reference is None
            else open_pair(reference, data, options, PAIR_LABELS)
        )
        names = source.names + ([] if first is None else names_in(first))
        options = with_settings(options, settings, origin, names, mutable_remarks(source))
        known = None if first is None else reference_profile(first, options, settings, seed)
        table = read_table(source, options, None if known is None else kinds_of(known))
        if known is None:
            require_rows(table.name, table.rows)
        else:
            table = named_like(known, table)
        used = [column for column in table.columns if column.kind != EXCLUDED]
        require(used, "Every column is left out, so there is nothing to audit. Review --exclude and --columns.")

        run = _Audit(table, known, settings, seed)
        run.seconds["reading"] = clock.perf_counter() - started
        drift, parts = None, dict[str, Any](profile=(), results=(), groups=(), outliers=())
        if known is not None:
            before = clock.perf_counter()
            drift = drift_of(known, [table], settings, seed)
            run.seconds["drift"] = clock.perf_counter() - before
        if table.rows:
            parts = _check_table(run, used, threshold)
        else:
            run.not_run += [NotRun(check, "the table has no rows") for check in AUDIT_CHECKS]
        # These are findings here, and need not be said twice.
        mixed = {unreadable_warning(table.name, column.name, column.unreadable) for column in used}
        remarks = table.remarks if known is None else known.remarks + table.remarks
        remarks.warnings = [warning for warning in remarks.warnings if warning not in mixed]
        findings = with_severities([*(drift.findings if drift else ()), *run.findings], settings)
        return AuditResult(
            passed=all(finding.severity != FAIL for finding in findings),
            findings=tuple(findings),
            checks=(*filter(run.is_on, AUDIT_CHECKS), *(drift.checks if drift else ())),
            not_run=(*(drift.not_run if drift else ()), *(entry for entry in run.not_run if run.is_on(entry.check))),
            input=input_of(table, used),
            drift=drift,
            seconds=run.seconds,
            **parts,
            **said(remarks),
        )


def _check_table(run: _Audit, used: list[Column], threshold: float) -> dict[str, Any]:
    table = run.table
    parts: dict[str, Any] = {"results": (), "groups": (), "outliers": ()}
    with run.step("columns"):
        described = each(of_columns.summarise, used, table.rows * len(used))
        summaries = [summary for summary, _ in described]
        parts["profile"] = tuple(summaries)
        parts["distributions"] = tuple(drawn for _, drawn in described[:_MOST_HISTOGRAMS] if drawn)
        run.findings += of_columns.column_findings(table, summaries, run.settings)
        run.findings += of_columns.key_findings(table, summaries)
    if run.is_on("redundant"):
        with run.step("redundant"):
            run.redundancy()
    if run.is_on("repeats", "near-repeats"):
        with run.step("repeats"):
            parts["groups"] = run.duplicates(threshold)
    if run.is_on("outliers"):
        with run.step("outliers"):
            parts["outliers"] = run.outliers()
    with run.step("similarity"):
        parts["results"], parts["heat_map"] = run.similarity()
    return parts
