"""The reports of monitor and accept."""

import shlex
from collections.abc import Iterator

from simaudit import results as r
from simaudit.reports.alarms import columns_of
from simaudit.reports.blocks import ACCEPTED, PASS, Block, Command, Grid, Line, Strip, Traces, Verdict
from simaudit.reports.views.parts import and_more, findings_blocks, gate_blocks
from simaudit.wording import counted, shortened

_MOST_EPISODES = 20
_FINDINGS_OF_AN_EPISODE = 2


def _tone(batch: r.Verdict) -> str:
    if batch.passed:
        return r.WARN if batch.findings else PASS
    return ACCEPTED if batch.accepted else r.FAIL


def _episodes(title: str, batches: list[r.Verdict]) -> Iterator[Block]:
    rows = [
        (_tone(batch), batch.title, shortened(columns_of(finding), 60), shortened(finding.message, 600))
        for batch in batches[:_MOST_EPISODES]
        for finding in batch.findings[:_FINDINGS_OF_AN_EPISODE]
        if finding.severity is r.FAIL
    ]
    if rows:
        yield Grid(title, ("", "batch", "column", "finding"), rows, is_toned=True)
    yield from and_more(len(batches), _MOST_EPISODES, "episode")


def monitor_view(result: r.MonitorResult) -> Iterator[Block]:
    last = result.batches[-1]
    subject = f"{last.title} ({counted(last.rows, 'row')})"
    failed = sum(not batch.passed and not batch.accepted for batch in result.batches)
    if result.fails_the_run and result.passed:
        yield Verdict(
            "FAIL", r.FAIL, f"{failed:,} of {len(result.batches):,} batches failed. The last, {subject}, passed."
        )
        yield from findings_blocks(result)
    elif last.accepted and not result.findings:
        yield Verdict("PASS", ACCEPTED, f"{subject}: its change was accepted")
    else:
        yield from gate_blocks(
            result, subject + (", while learning" if result.is_learning else ", accepted" if last.accepted else "")
        )
    earlier = [batch for batch in result.episodes if batch != last or last.accepted]
    if len(result.timeline) > 1:
        yield Strip([(batch.title, _tone(batch)) for batch in result.timeline])
    if not result.findings:
        yield from _episodes("What failed", earlier)
    if result.traces:
        yield Traces("Over time", result.traces)
    unaccepted = next((batch for batch in result.episodes if not batch.accepted), None)
    if unaccepted and result.is_recorded:
        which = [] if unaccepted == last else ["--batch", unaccepted.title]
        yield Command(
            "If the change was intended:", shlex.join(["simaudit", "accept", "--history", str(result.history), *which])
        )
    if result.findings:
        yield from _episodes("Earlier failures", earlier)


def accept_view(result: r.AcceptResult) -> Iterator[Block]:
    yield Line(f"Accepted {result.batch.title} in {result.history}.")
    yield from _episodes("", [result.batch])
    yield Line(
        "If the next batches look like it, that is the new normal. If they look like the old ones, it was a one-off."
    )
