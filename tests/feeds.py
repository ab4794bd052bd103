"""Made-up feeds for the tests of monitor."""

from pathlib import Path

import numpy as np
import pandas as pd

import simaudit

START = pd.Timestamp("2026-01-05")  # a Monday
HISTORY = "feed.history"


def date(number):
    return START + pd.Timedelta(days=number)


def orders(number, rows=None, seed=0, start=None, hours=(8, 20)):
    """One day's orders: fewer at weekends, and in working hours."""
    random, day = np.random.default_rng([seed, number % 10_000]), date(number) if start is None else start
    rows = random.poisson(200 if day.weekday() >= 5 else 500) if rows is None else rows
    items = 1 + random.poisson(2, rows)
    seconds = np.sort(random.triangular(hours[0], sum(hours) / 2, hours[1], rows) * 3600).astype(int)
    return pd.DataFrame(
        {
            "order_id": 100_000 + 5_000 * number + np.arange(rows),
            "placed_at": day + pd.to_timedelta(seconds, unit="s"),
            "shop": random.choice(["north", "south", "east", "west"], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "items": items,
            "price": (items * random.lognormal(2.6, 0.2, rows)).round(2),
            "distance": random.gamma(4, 60, rows).round(1),
            "note": [f"left at door {number}-{row}" for row in range(rows)],
        }
    )


def deliver(frame, number, history=HISTORY, **options):
    path = Path(f"orders_{date(number):%Y-%m-%d}.csv")
    frame.to_csv(path, index=False)
    return simaudit.monitor(path, history=history, **options)


def fill(days, make=orders, history=HISTORY, every="day", **options):
    return simaudit.monitor(pd.concat(map(make, days)), history=history, every=every, **options)


def failures(result):
    return {(finding.check, *finding.columns) for finding in result.findings if finding.severity == "fail"}


def failed_labels(result):
    return [batch.label for batch in result.batches if not batch.passed]
