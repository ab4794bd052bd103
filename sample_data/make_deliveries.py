"""Write a made-up feed of parcel deliveries: ten weeks with quiet weekends, and one depot's scale set to grams."""

from pathlib import Path

import numpy as np
import pandas as pd

DAYS = pd.date_range("2026-01-05", "2026-03-12")
INCIDENT = pd.Timestamp("2026-03-10")


def deliveries(random: np.random.Generator, day: pd.Timestamp, first_id: int) -> pd.DataFrame:
    rows = random.poisson(50 if day.weekday() >= 5 else 120)
    minutes = np.sort(random.normal(13 * 60, 150, rows).clip(7 * 60, 20 * 60).astype(int))
    depot = random.choice(["Leeds", "Bristol", "Glasgow"], rows, p=[0.45, 0.35, 0.2])
    weight = random.lognormal(0.6, 0.6, rows).round(2)
    fee = (3 + 0.8 * weight + random.normal(0, 0.2, rows)).round(2)
    return pd.DataFrame(
        {
            "parcel_id": first_id + np.arange(rows),
            "delivered_at": (day + pd.to_timedelta(minutes, unit="min")).strftime("%Y-%m-%d %H:%M"),
            "depot": depot,
            "weight_kg": np.where((depot == "Glasgow") & (day >= INCIDENT), (1000 * weight).round(), weight),
            "fee": fee,
        }
    )


def main() -> None:
    random, days = np.random.default_rng(7), []
    for day in DAYS:
        days.append(deliveries(random, day, 500_001 + sum(map(len, days))))
    pd.concat(days).to_csv(Path(__file__).with_name("deliveries.csv"), index=False)


if __name__ == "__main__":
    main()
