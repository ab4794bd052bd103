"""monitor: one night against a long history, and a year cut into days against popmon."""

import os
import shutil
import sys

import numpy as np
import pandas as pd
from timing import OUT, SIMAUDIT, duration, header, normal_file, process, row, saved

import simaudit

_POPMON = """
import sys, pandas as pd, popmon
table = pd.read_parquet(sys.argv[1])
settings = popmon.Settings(time_axis="at", reference_type="rolling")
popmon.df_stability_metrics(table, settings=settings, time_width="1d")
"""


def trips(day, rows=1_000):
    """A day of fourteen numbers, four categories and a time."""
    random = np.random.default_rng(day)
    table = (
        pd.DataFrame(random.gamma(2, 100, (rows, 14)).round()).add_prefix("n").mask(random.random((rows, 14)) < 0.01)
    )
    for name, values in {"origin": 3, "carrier": 12, "destination": 100, "vehicle": 3_000}.items():
        table[name] = np.char.add(name[0].upper(), random.integers(values, size=rows).astype(str))
    seconds = np.sort(random.integers(5 * 3600, 23 * 3600, rows))
    return table.assign(at=pd.Timestamp("2015-01-01") + pd.to_timedelta(86_400 * day + seconds, unit="s"))


def _history(days):
    path = OUT / f"trips-{days}.history"
    if not path.exists():
        OUT.mkdir(exist_ok=True)
        simaudit.monitor(pd.concat(map(trips, range(days))), path, every="day", config={})
    return path


def main():
    pandas = process(sys.executable, "-c", "import pandas", repeats=7)[0]
    header("One night of 1,000 × 19", "History", "Its MB", "Time", "× import pandas")
    for days in (365, 3_650):
        history, today, times = _history(days), saved(f"trips-{days}.csv", lambda days=days: trips(days)), []
        for _ in range(7):
            copy = shutil.copy(history, OUT / "night.history")
            os.sync()  # or the run would wait for the copy to reach the disk
            times.append(process(SIMAUDIT, "monitor", today, "--history", copy, "--quiet")[0])
        row(f"{days:,} days", f"{history.stat().st_size / 1e6:.0f}", duration(min(times)), f"{min(times) / pandas:.2f}")

    table = saved("trips-140.parquet", lambda: pd.concat(map(trips, range(140)), ignore_index=True))
    ours = process(SIMAUDIT, "monitor", table, "--every", "day", repeats=2)[0]
    theirs = process(os.environ["POPMON_PYTHON"], "-c", _POPMON, table)[0]
    header("--every day on 140 days", "simaudit", "popmon", "× peer")
    row(duration(ours), duration(theirs), f"{theirs / ours:.1f}×")

    (OUT / "large.history").unlink(missing_ok=True)
    seconds, peak = process(SIMAUDIT, "monitor", normal_file(10_000_000, 20), "--history", OUT / "large.history")
    header("A batch of 10,000,000 × 20, from CSV", "Time", "Peak MiB")
    row(duration(seconds), f"{peak:,.0f}")
