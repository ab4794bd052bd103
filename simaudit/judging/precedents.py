"""When a reading outside its band still passes: it is like an accepted batch, or like the same day of past months."""

from collections.abc import Iterator

import numpy as np

from simaudit.cells.times import DAY, HOUR
from simaudit.judging.bands import FEWEST_BATCHES
from simaudit.judging.forecast import SHORTEST_DAY, weekdays
from simaudit.judging.past import Past, Status

# A storm may last two or three days. A change that is still there after that is the new normal.
BATCHES_TO_CONFIRM = 3
_SIGHTINGS = 3  # of an odd reading on the same day of past months, which make it a pattern
_ACCEPTED_SIGHTINGS = 2  # a change that was accepted once is a one-off, and loosens nothing


def accepted_precedent(past: Past, place: int) -> tuple[int, int] | None:
    """The accepted batch since which this series has learned nothing, and how many later ones were like it."""
    alike = 0
    for at in reversed(range(len(past.batches))):
        if past.is_learned[at, place]:
            break
        if past.batches[at].is_accepted and past.status[at, place] != Status.LIKE_ACCEPTED:
            return None if np.isnan(past.raw[at, place] + past.expected[at, place]) else (at, alike)
        alike += int(past.status[at, place] == Status.LIKE_ACCEPTED)
    return None


def accepted_extent(past: Past, place: int, direction: float) -> float | None:
    """How far the series has gone that way in two separate accepted episodes. What is accepted twice is no one-off."""
    is_accepted = np.array([batch.is_accepted for batch in past.batches]) & (past.status[:, place] == Status.FAILED)
    episodes = np.cumsum(past.is_learned[:, place])[is_accepted]
    moves = direction * (past.raw[is_accepted, place] - past.expected[is_accepted, place])
    # A new level has moved the expectation since, so what led up to it no longer counts.
    is_since = np.cumsum(past.status[::-1, place] == Status.NEW_LEVEL)[::-1][is_accepted] == 0
    largest = sorted(moves[is_since & (episodes == episode)].max(initial=0) for episode in np.unique(episodes))
    return float(largest[-2]) if len(largest) >= _ACCEPTED_SIGHTINGS else None


def _calendar_places(times: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    """Which batches share a kind of day with the last, and whether such a day needs accepting to count."""
    days = (times // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    first, last = months.astype("datetime64[D]"), (months + 1).astype("datetime64[D]") - 1
    for end in (last, np.busday_offset(last, 0, "backward"), np.busday_offset(first, 0, "forward")):
        if days[-1] == end[-1]:
            yield days == end, False
    yield days - first == days[-1] - first[-1], False
    # A job that breaks every Sunday is still broken.
    yield weekdays(times) == weekdays(times)[-1], True


def recurring_precedents(past: Past, place: int) -> Iterator[np.ndarray]:
    """The latest batches from the same day of the month or week, if each stood out alone."""
    if past.interval > 2 * DAY or not past.is_learned[-3:, place].any():
        return
    times = np.append(past.times, past.time)
    is_same_hour = (past.interval >= SHORTEST_DAY) | (times % DAY // HOUR == past.time % DAY // HOUR)
    for is_alike, needs_accepting in _calendar_places(times):
        earlier = np.flatnonzero((is_alike & is_same_hour)[:-1] & ~np.isnan(past.raw[:, place]))[-_SIGHTINGS:]
        # One from the first week was learned before anything could stand out.
        odd = earlier[~past.is_learned[earlier, place] | (earlier < FEWEST_BATCHES)]
        accepted = sum(past.batches[at].is_accepted for at in odd.tolist())
        if accepted >= _ACCEPTED_SIGHTINGS or (len(odd) >= _SIGHTINGS and not needs_accepting):
            yield odd
