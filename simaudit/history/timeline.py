"""A history as a report shows it."""

from collections.abc import Sequence

import numpy as np

from simaudit.history.batch import Batch
from simaudit.history.store import Store
from simaudit.judging.past import Status
from simaudit.judging.sentences import shown_value, title_of
from simaudit.results import FAIL, Trace

_MOST_TRACES = 8
_TRACED_BEFORE, _TRACED_AFTER = 90, 30  # batches around the one that failed


def _start_of(batch: Batch) -> str:
    starts = (finding.since or batch.title for finding in batch.findings if finding.severity is FAIL)
    return min(starts, default=batch.title)


def span_of(batch: Batch) -> str:
    """Of the episode that ends with this batch."""
    return batch.title if _start_of(batch) == batch.title else f"{_start_of(batch)} to {batch.title}"


def episodes(batches: Sequence[Batch]) -> list[Batch]:
    """The last batch of each run of failures with one start, the latest first."""
    found = {_start_of(batch): batch for batch in batches if not batch.passed}
    return sorted(found.values(), key=lambda batch: -batch.time)


def traces(store: Store, failed: Sequence[Batch]) -> tuple[Trace, ...]:
    """What failed in these batches, over the time around it."""
    found: list[Trace] = []
    drawn: set[int] = set()
    for batch in failed:
        wanted = [
            (number, finding)
            for number, finding in zip(batch.charted, batch.findings, strict=True)
            if number is not None and number not in drawn and finding.severity is FAIL
        ]
        if not wanted or len(found) >= _MOST_TRACES:
            continue
        around = [*store.up_to(batch.time, _TRACED_BEFORE), *store.after(batch.time, _TRACED_AFTER)]
        if batch not in around:  # it was only judged
            around = sorted([*around, batch], key=lambda other: other.time)
        for number, finding in wanted[: _MOST_TRACES - len(found)]:
            drawn.add(number)
            series = store.catalog.series[number]
            points = [
                (other, own[0]) for other in around if len(own := other.readings[other.readings["series"] == number])
            ]
            readings = np.array([reading for _, reading in points])
            (value,) = batch.readings["value"][batch.readings["series"] == number]
            found.append(
                Trace(
                    batch.title,
                    finding.columns[0] if len(series.columns) == 1 else "",
                    title_of(series),
                    tuple(other.title for other, _ in points),
                    values=tuple(readings["value"].tolist()),
                    low=tuple(readings["low"].tolist()),
                    high=tuple(readings["high"].tolist()),
                    failed=tuple((readings["status"] == Status.FAILED).tolist()),
                    shown=tuple(shown_value(series.scale, found) for found in readings["value"].tolist()),
                    shown_failure=shown_value(series.scale, value),
                )
            )
    return tuple(found)
