"""audit."""

import time as clock
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Unpack

from simaudit.api.drift import drift_of
from simaudit.api.gating import open_with_reference
from simaudit.api.issue_file import IssueFile, IssuesWanted
from simaudit.api.job import CommonOptions, input_of, start_job
from simaudit.api.preparation import Preparation, heat_map_of
from simaudit.checks.audit.examples import example_rows
from simaudit.checks.audit.subject import LISTED, Subject
from simaudit.checks.cells.wrong import CELL_CHECKS
from simaudit.checks.duplicates.groups import check_threshold
from simaudit.checks.registry import checks_of, names_switched_on
from simaudit.checks.rules.freshness import Now
from simaudit.checks.rules.rulebook import Rulebook
from simaudit.checks.rules.tallying import Manner
from simaudit.columns.loading import read_table, require_rows
from simaudit.columns.pairing import named_like
from simaudit.errors import SimauditError, require
from simaudit.judging.check import Command
from simaudit.judging.deviation import graded
from simaudit.judging.limits import judge_against_limits
from simaudit.profiles.building import build_profile
from simaudit.remarks import Remarks
from simaudit.results import AuditResult, Finding, HeatMap, MethodValue, NotRun
from simaudit.results.findings import failures_first, none_fail
from simaudit.similarity.estimators.methods import Methods
from simaudit.similarity.measures.catalog import resolve
from simaudit.sources.opening import Data, open_source
from simaudit.table import Kind, Table

_MOST_HISTOGRAMS = 200  # keeps the report of a very wide table small enough to open
# An audit is read at a glance: past what NumPy does in a moment, ±0.001 by sampling serves as well as exact.
_AFFORDABLE_WORK = 1.5e6
# Checks that share their work are timed together.
_STEP_OF = {"redundant": "redundant", "repeats": "repeats", "near-repeats": "repeats", "outliers": "outliers"}
_STEP_OF |= dict.fromkeys(CELL_CHECKS, "cells")
# The worst findings are those with the most rows to fix. These come after, as what they point at may well be right.
_MAYBE_RIGHT = ("near-repeats", "outliers", "empty", "constant", "missing", "redundant")


@dataclass
class _Steps:
    seconds: dict[str, float] = field(default_factory=dict)
    not_run: list[NotRun] = field(default_factory=list)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        started = clock.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + clock.perf_counter() - started

    @contextmanager
    def tried(self, check: str, step: str) -> Iterator[None]:
        """A check that cannot run is reported by name, and the audit goes on."""
        with self.timed(step):
            try:
                yield
            except SimauditError as reason:
                self.not_run.append(NotRun(check, str(reason).rstrip(".")))


def audit(
    data: Data,
    *,
    reference: Data | None = None,
    threshold: float = 0.99,
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    issues: IssuesWanted = None,
    **keywords: Unpack[CommonOptions],
) -> AuditResult:
    """Find a table's wrong cells, repeats and outliers, run its rules, and judge its drift from `reference`.

    `issues` is a file to write the cells to fix to. False keeps none.
    """
    with start_job(keywords, seed) as job:
        check_threshold(threshold)
        job, steps = job.as_gate(floor, alpha=alpha, time=time, by=by), _Steps()
        rulebook = Rulebook(job.settings)
        issue_file = IssueFile(issues, [data, reference, job.settings.origin, *rulebook.referenced])
        known = drift = None
        with steps.timed("reading"):
            if reference is None:
                source = open_source(data, job.options)
                remarks = job.check_names(source.names)
            else:
                known, source, job = open_with_reference(reference, data, job)
            # Unreadable cells are a finding here, and need not be said twice.
            table = read_table(source, job.options, known.meanings() if known else None, warns_of_unreadable=False)
        if known is None:
            require_rows(table.name, table.rows)
        else:
            table = named_like(list(known.columns), table)
            with steps.timed("drift"):
                drift = drift_of(known, build_profile([table], seed, hashed=set(known.repeats.hashed)), job)
            remarks = Remarks(drift.notes[len(drift.warnings) :], drift.warnings)
        subject = Subject(table, known, job.settings, threshold, seed)
        require(
            subject.columns, "Every column is left out, so there is nothing to audit. Review --exclude and --columns."
        )
        with steps.timed("rules") if rulebook.rules else nullcontext():
            ruling = rulebook.judge(source, job.options, Manner(Now.by_the_wall_clock(), issue_file.is_wanted))
        findings = [*ruling.findings, *(() if drift is None else drift.findings), *_findings(subject, steps)]
        to_fix = [*ruling.issues, *(wrong.issues() for wrong in subject.wrong_cells)]
        duplicates, outliers, of_searches = subject.searched()
        values, heat_map, of_similarity = _similarity(table, seed, steps)
        described = subject.described if table.rows else []
        return AuditResult(
            passed=none_fail(findings),
            findings=failures_first(findings),
            checks=(*names_switched_on(Command.AUDIT, job.settings), *(() if drift is None else drift.checks)),
            not_run=(*(() if drift is None else drift.not_run), *steps.not_run),
            input=input_of(table, subject.columns),
            profile=tuple(summary for summary, _ in described),
            results=values,
            groups=duplicates.groups(LISTED) if duplicates else (),
            outliers=outliers.listed if outliers else (),
            drift=drift,
            seconds=steps.seconds,
            examples=example_rows(findings, subject),
            distributions=tuple(drawn for _, drawn in described[:_MOST_HISTOGRAMS] if drawn),
            heat_map=heat_map,
            issue_table=issue_file.finish(to_fix, source, subject.labels if to_fix and issue_file.is_wanted else None),
            referenced=rulebook.referenced,
            **job.fields_of(table.remarks + remarks + rulebook.remarks + of_searches + of_similarity),
        )


def _findings(subject: Subject, steps: _Steps) -> list[Finding]:
    settings, findings = subject.settings, list[Finding]()
    for check in checks_of(Command.AUDIT):
        if check.inspect and settings.is_on(check.name):
            with steps.tried(check.name, _STEP_OF.get(check.name, "columns")):
                require(subject.table.rows, "the table has no rows")
                findings += judge_against_limits(check.name, check.takes_limit, check.inspect(subject), settings)
    findings.sort(key=lambda finding: (finding.check in _MAYBE_RIGHT, -(finding.count or 0), finding.count is None))
    return [graded(finding, settings) for finding in findings]


def _similarity(table: Table, seed: int, steps: _Steps) -> tuple[tuple[MethodValue, ...], HeatMap | None, Remarks]:
    if table.rows and table.of_kind(Kind.NUMBER):
        with steps.tried("similarity", "similarity"):
            preparation = Preparation(resolve(None), takes_scale=False)
            numeric, _, remarks = preparation.numeric(table)
            spaces = [preparation.space(numeric, measure) for measure in preparation.measures]
            runs = [Methods(seed, affordable=_AFFORDABLE_WORK).run(space, "auto") for space in spaces]
            values = tuple(replace(value, scores=None) for value, _ in runs)
            remarks = sum((said for _, said in runs), remarks)
            # Among an audit's notes, "filled" or "left out" would seem to be about all its checks.
            notes = tuple(f"For similarity: {note}" for note in remarks.notes)
            return values, heat_map_of(numeric, spaces[-1]), replace(remarks, notes=notes)
    return (), None, Remarks()
