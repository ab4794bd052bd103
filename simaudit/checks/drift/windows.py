"""For rows in time order: how much the reference's own windows differ from the rest of it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from simaudit.checks.drift.signals import CannotRun, Comparison, Signal
from simaudit.errors import require, unknown
from simaudit.phrases import amount
from simaudit.tables.options import find_name
from simaudit.tables.scaling import sorted_present
from simaudit.tables.table import TIME

FEWEST_WINDOWS = 8
_MOST_WINDOWS = 64
_REST_ROWS = 10_000


@dataclass(frozen=True)
class Windows:
    column: str
    seconds: float
    rows: list[np.ndarray]  # of the reference's sample

    def describe(self) -> str:
        units = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))
        unit, length = next((pair for pair in units if self.seconds >= 2 * pair[1]), units[-1])
        return (
            f"Rows are in time order ({self.column}), so each floor was raised to cover the changes among "
            f"{len(self.rows)} windows of {amount(self.seconds / length, 3)} {unit} in the reference. "
            "--no-time turns this off."
        )


def find_windows(tables: Comparison) -> Windows | None:
    wanted, columns = tables.settings.time, tables.reference.columns
    names = [name for name in tables.shared if columns[name].kind == TIME] if wanted else []
    if isinstance(wanted, str):
        name = find_name(wanted, columns)
        if name is None:
            raise unknown("column", wanted, columns)
        require(columns[name].kind == TIME, f"Column {name} of the reference holds no dates or times. Check --time.")
        names = [name] if name in names else []
    found = next(filter(None, (_windows_of(tables, name) for name in names)), None)
    if found is None and isinstance(wanted, str):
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
    chosen = np.unique(np.linspace(0, len(full) - 1, _MOST_WINDOWS).round().astype(int))
    return Windows(name, length, [full[at] for at in chosen])


def raised_floors(
    tables: Comparison,
    windows: Windows,
    signals: Sequence[Signal],
    names: Collection[str],
    measure: Callable[[Comparison], Iterable[Signal]],
) -> dict[Signal, float]:
    """For each signal, the largest effect that the reference's own history makes unremarkable."""
    reference, count = tables.reference, len(windows.rows)
    effects: dict[object, float] = {}
    measured = dict.fromkeys((signal.key for signal in signals), 0)
    thinned = np.arange(0, reference.sample.rows, -(-reference.sample.rows // _REST_ROWS))
    for rows in windows.rows:
        rest = reference.part(np.setdiff1d(thinned, rows, assume_unique=True), names)
        pair = Comparison(rest, reference.part(rows, names), list(rest.columns), tables.settings, tables.seed)
        try:
            seen = [signal for signal in measure(pair) if signal.key in measured]
        except CannotRun:
            continue
        for signal in seen:
            measured[signal.key] += 1
            # Noise in a thinly sampled window is no reason to raise a floor.
            if signal.effect > effects.get(signal.key, 0) and (signal.check == "joint" or signal.raw_p * count <= 0.5):
                effects[signal.key] = signal.effect
    # The fewer the windows, the further the next one may go beyond them.
    margin = 1.25 + 4 / count
    floors = {}
    for signal in signals:
        effect, most = effects.get(signal.key, 0.0), 2.0 if signal.check == "relationship" else 1.0
        floors[signal] = min(margin * effect, (effect + most) / 2)
        if signal.check == "relationship" and measured[signal.key] < count / 2:
            floors[signal] = most  # one of the two is usually constant within a window, like the month in a week
    return floors
