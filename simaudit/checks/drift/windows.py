"""For rows in time order: how much the reference's own windows differ from the rest of it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.checks.drift.signals import CannotRun, Comparison, Signal
from simaudit.errors import require, unknown
from simaudit.profiles.profile import Profile
from simaudit.settings import Settings
from simaudit.sources.options import find_name
from simaudit.stats.ranks import sorted_present
from simaudit.table import TIME
from simaudit.wording import amount

FEWEST_WINDOWS = 8
_MOST_WINDOWS = 64
_MOST_PROFILED = 6_000  # columns times windows
_REST_ROWS = 10_000


@dataclass(frozen=True)
class Windows:
    column: str
    seconds: float
    rows: list[np.ndarray]  # of the reference's sample
    usual_rows: int  # in a window of the whole reference

    def describe(self) -> str:
        units = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))
        unit, length = next((pair for pair in units if self.seconds >= 2 * pair[1]), units[-1])
        return (
            f"Rows are in time order ({self.column}), so each floor was raised to cover the changes among "
            f"{len(self.rows)} windows of {amount(self.seconds / length, 3)} {unit} in the reference. "
            "--no-time turns this off."
        )


def check_time_column(reference: Profile, settings: Settings) -> str | None:
    """The reference's name for the column that the user said holds the time, if they said."""
    if not isinstance(settings.time, str):
        return None
    name = find_name(settings.time, reference.columns)
    if name is None:
        raise unknown("column", settings.time, reference.columns)
    require(
        reference.columns[name].kind == TIME, f"Column {name} of the reference holds no dates or times. Check --time."
    )
    return name


def find_windows(tables: Comparison) -> Windows | None:
    wanted, columns = check_time_column(tables.reference, tables.settings), tables.reference.columns
    names = [
        name for name in tables.shared if tables.settings.time and columns[name].kind == TIME and wanted in (None, name)
    ]
    found = next(filter(None, (_windows_of(tables, name) for name in names)), None)
    if found is None and wanted:
        tables.current.remarks.note(
            "Floors were not raised: "
            f"the reference does not span {FEWEST_WINDOWS} windows of {wanted} as long as this table."
        )
    return found


def _windows_of(tables: Comparison, name: str) -> Windows | None:
    now = tables.current.columns[name]
    if now.low is None or now.high is None or name not in tables.reference.sample.by_name:
        return None
    times = tables.reference.sample.by_name[name].cells
    distinct = np.unique(sorted_present(times))
    if len(distinct) < FEWEST_WINDOWS:
        return None
    # Seven dates span six days, plus the one that the last date stands for.
    length = now.high - now.low + float(np.median(np.diff(distinct)))
    # Counting back from the end gives the latest rows, which matter most, a whole window.
    numbers = np.nan_to_num((distinct[-1] - times) // length, nan=-1)
    order = np.argsort(numbers, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
    groups = [rows for rows in groups if numbers[rows[0]] >= 0]
    usual = np.median([len(rows) for rows in groups])
    full = [rows for rows in groups if len(rows) >= max(2, usual / 2)]
    if len(full) < FEWEST_WINDOWS:
        return None
    return Windows(name, length, _spread_out(full, _MOST_WINDOWS), round(usual * tables.reference.rows / len(times)))


def _spread_out(windows: list[np.ndarray], most: int) -> list[np.ndarray]:
    return [windows[at] for at in np.unique(np.linspace(0, len(windows) - 1, most).round().astype(int))]


def _largest_usual(effects: list[float]) -> float:
    """One or two windows far beyond all others were incidents, which must not excuse the next one."""
    first, second, third = sorted([*effects, 0.0, 0.0, 0.0], reverse=True)[:3]
    if second > max(0.5, 3 * third):
        return third
    return second if first > max(0.2, 3 * second) else first


def raised_floors(
    tables: Comparison,
    windows: Windows,
    signals: Sequence[Signal],
    names: Collection[str],
    measure: Callable[[Comparison], Iterable[Signal]],
) -> dict[Signal, float]:
    """For each signal, the largest effect that the reference's own history makes unremarkable."""
    reference, count = tables.reference, min(len(windows.rows), max(2 * FEWEST_WINDOWS, _MOST_PROFILED // len(names)))
    effects: dict[object, list[float]] = {signal.key: [] for signal in signals}
    measured = dict.fromkeys((signal.key for signal in signals), 0)
    thinned = np.arange(0, reference.sample.rows, -(-reference.sample.rows // _REST_ROWS))
    for rows in _spread_out(windows.rows, count):
        rest = reference.part(np.setdiff1d(thinned, rows, assume_unique=True), names)
        pair = Comparison(rest, reference.part(rows, names), list(rest.columns), tables.settings, tables.seed)
        try:
            seen = [signal for signal in measure(pair) if signal.key in measured]
        except CannotRun:
            continue
        largest: dict[object, float] = {}
        for signal in seen:
            measured[signal.key] += 1
            # Noise in a thinly sampled window is no reason to raise a floor.
            could_count = signal.effect > sorted([*effects[signal.key], 0, 0, 0])[-3]
            if could_count and (signal.check == "joint" or signal.raw_p * count <= 0.5):
                largest[signal.key] = max(signal.effect, largest.get(signal.key, 0))
        for key, effect in largest.items():
            effects[key].append(effect)
    # The fewer the windows, the further the next one may go beyond them.
    margin = 1.25 + 4 / count
    floors = {}
    for signal in signals:
        is_usually_measured, seen_effects = measured[signal.key] >= count / 2, effects[signal.key]
        if signal.check == "relationship":
            # Where one of the two is usually constant within a window, like the month in a week, anything goes.
            effect, most = max(seen_effects, default=0) if is_usually_measured else 2.0, 2.0
        else:
            effect, most = _largest_usual(seen_effects) if is_usually_measured else max(seen_effects, default=0), 1.0
        floors[signal] = min(margin * effect, (effect + most) / 2)
    return floors
