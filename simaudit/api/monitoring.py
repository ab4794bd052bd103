"""monitor and accept."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Unpack

import numpy as np

from simaudit.addresses import local_paths
from simaudit.api.arrivals import as_batches, of_files, of_windows
from simaudit.api.gating import input_of_profile
from simaudit.api.job import CommonOptions, Job, start_job
from simaudit.cells.times import spelled_time
from simaudit.checks.registry import checks_of, names_switched_on
from simaudit.checks.rules.rule import RULE
from simaudit.checks.rules.rulebook import Rulebook
from simaudit.errors import SimauditError, require, require_choice
from simaudit.history import dating
from simaudit.history.arrival import Arrival
from simaudit.history.batch import Batch
from simaudit.history.file import open_history
from simaudit.history.store import Store
from simaudit.history.timeline import episodes, span_of, traces
from simaudit.history.watch import Outcome, Watch
from simaudit.history.windows import LENGTHS
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.check import Command
from simaudit.remarks import Remarks, note, warning
from simaudit.results import FAIL, AcceptResult, MonitorResult
from simaudit.settings import Settings
from simaudit.sources.opening import Data, open_source
from simaudit.wording import counted, listing
from simaudit.writers.files import Destination, check_destination

_SHOWN_BEFORE = 60  # batches, in the timeline that leads up to a single new one
_ALL = 2**62  # as a limit on batches; it fits SQLite's integers


def monitor(
    data: Data | list[Data] | list[str] | list[Path] | None = None,
    history: Destination | None = None,
    record: bool = True,
    every: Literal["hour", "day", "week", "month"] | None = None,
    at: dating.At | None = None,
    *,
    alpha: float | None = None,
    floor: Mapping[str, float] | None = None,
    time: str | bool | None = None,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    **keywords: Unpack[CommonOptions],
) -> MonitorResult:
    """Whether each batch is like those before it: one table, a list of them, or one cut into windows by `every`.

    `history` is the file that remembers the batches. With no `data`, the result is its timeline so far.
    """
    tables: list[Data] = list(data) if isinstance(data, list | tuple) else [] if data is None else [data]
    with start_job(keywords, seed) as job:
        job = job.as_gate(floor, alpha=alpha, time=time, by=by)
        writes, path = record and bool(tables), None if history is None else Path(history).expanduser()
        if history is not None and writes:
            check_destination(history, None, tables)
        tables, of_listing = (tables, Remarks()) if every else as_batches(tables, job)
        _check_usage(len(tables), history, every, at)
        rulebook = Rulebook(job.settings if tables else Settings())
        first = open_source(tables[0], job.options) if tables else None
        files = [
            file for table in tables if isinstance(table, str | os.PathLike) for file in local_paths(os.fspath(table))
        ]
        if tables and not record and path is not None and not path.exists():
            path = None
        with open_history(path, str(history), writes or path is None, files if writes else None) as store:
            watch = Watch(
                store, checks_of(Command.MONITOR), job.settings, seed, writes or path is None, options=job.options
            )
            if first is None:
                return _timeline(store, job, str(history))
            sources = [first, *tables[1:]]
            if every:
                watch.fixed_interval = LENGTHS[every]
            arrivals = (
                of_windows(first, every, watch, job, rulebook) if every else of_files(sources, at, watch, job, rulebook)
            )
            return replace(_judged(arrivals, watch, job, history, of_listing), referenced=rulebook.referenced)


def _check_usage(tables: int, history: Destination | None, every: str | None, at: dating.At | None) -> None:
    require(tables or history is not None, "Name a table to judge, or a --history to show.")
    require(
        history is not None or every or tables > 1,
        "One table has nothing to be judged against. Keep a --history, or cut the table up with --every day.",
    )
    require(at is None or (tables == 1 and not every), "--at gives the time of one file. Name one, without --every.")
    if every is not None:
        require_choice("--every", every, LENGTHS)
        require(tables == 1, "--every cuts one table into batches. Name one.")


def _judged(
    arrivals: Iterator[Arrival], watch: Watch, job: Job, history: Destination | None, remarks: Remarks
) -> MonitorResult:
    outcomes = list[Outcome]()
    for arrival in arrivals:
        outcomes.append(replace(watch.judge(arrival), deviations=()))
        if not outcomes[-1].was_recorded_before or len(outcomes) == 1:
            remarks += Remarks(warnings=arrival.profile.remarks.warnings)
    new = [outcome for outcome in outcomes if not outcome.was_recorded_before]
    if not new and arrival.is_live:
        remarks += note("This batch is already recorded, so this is its verdict from then.")
    elif not new:
        remarks += warning("Every batch is already recorded. Check that new data arrived.")
    elif len(new) < len(outcomes):
        remarks += note(f"Passed over {counted(len(outcomes) - len(new), 'batch', 'batches')} recorded before.")
    batches, last = [outcome.batch for outcome in new or outcomes], (new or outcomes)[-1]
    if earlier_failures := [batch for batch in episodes(batches) if batch is not last.batch and not batch.is_accepted]:
        names = listing((span_of(batch) for batch in reversed(earlier_failures)), 8)
        remarks += warning(f"Earlier batches failed: {names}.")
    if last.learned_from < FEWEST_BATCHES:
        remarks += note(
            f"Learning: this is batch {last.learned_from + 1}. Until there are {FEWEST_BATCHES} to judge by, "
            "only the schema, formats and freshness are checked."
        )
    elif last.is_new_hour:
        remarks += note("Learning: no batch has yet come at this hour, so its volume and values were not judged.")
    if not watch.records:
        remarks += note("Nothing was recorded.")
    earlier = watch.store.up_to(batches[0].time, _SHOWN_BEFORE, batches[0].number) if len(batches) == 1 else []
    return MonitorResult(
        passed=last.batch.passed or last.batch.is_accepted,
        findings=() if last.batch.is_accepted else last.batch.findings,
        checks=names_switched_on(Command.MONITOR, job.settings),
        not_run=tuple(last.not_run),
        input=replace(input_of_profile(arrival.profile, arrival.profile), rows=last.batch.rows),
        batches=tuple(batch.verdict() for batch in batches),
        history=None if history is None else str(history),
        is_learning=last.learned_from < FEWEST_BATCHES,
        timeline=tuple(batch.verdict() for batch in (*earlier, *batches)),
        episodes=tuple(batch.verdict() for batch in episodes(batches)),
        traces=traces(watch.store, episodes(batches)),
        is_recorded=watch.records and history is not None,
        **job.fields_of(remarks + arrival.profile.remarks),
    )


def _timeline(store: Store, job: Job, history: str) -> MonitorResult:
    batches = store.up_to(np.inf, _ALL)
    require(batches, f"{history} holds no batches yet. Run simaudit monitor on a table first.")
    last, verdicts = batches[-1], tuple(batch.verdict() for batch in batches)
    return MonitorResult(
        passed=last.passed or last.is_accepted,
        findings=() if last.is_accepted else last.findings,
        checks=names_switched_on(Command.MONITOR, job.settings),
        input=replace(input_of_profile(last.outline, last.outline), location=str(Path(history).expanduser().resolve())),
        batches=verdicts,
        history=history,
        is_learning=len(batches) <= FEWEST_BATCHES,
        timeline=verdicts,
        episodes=tuple(batch.verdict() for batch in episodes(batches)),
        traces=traces(store, episodes(batches)),
        is_recorded=True,
        is_only_shown=True,
        **job.fields_of(Remarks()),
    )


def accept(history: Destination, batch: str | None = None) -> AcceptResult:
    """Say that a failing batch was as intended: the latest one, or that with the label or date `batch`."""
    with open_history(Path(history).expanduser(), str(history)) as store:
        found = _failing_batch(store, str(history), None if batch is None else str(batch))
        notes: tuple[str, ...] = ("It had been accepted before.",) if found.is_accepted else ()
        if any(finding.check == RULE and finding.severity is FAIL for finding in found.findings):
            notes += ("The rules stay as they are: the next batch that breaks one fails too. Edit it in the settings.",)
        store.accept(found)
        return AcceptResult(history=str(history), batch=found.verdict(), notes=notes)


def _failing_batch(store: Store, history: str, wanted: str | None) -> Batch:
    failed = list(store.failed())
    require(failed, f"No batch in {history} has failed, so there is nothing to accept.")
    for batch in failed:
        day = spelled_time(batch.time)
        if (
            wanted is None
            or wanted in (batch.label, batch.title, day, day[:10], day[:16])
            or dating.label_and_time(wanted)[0] == batch.label
        ):
            return batch
    raise SimauditError(
        f"No failing batch is called '{wanted}'. Choose from: {listing((b.title for b in failed), 10)}."
    )
