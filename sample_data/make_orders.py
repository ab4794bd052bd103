"""Write the made-up order tables in this folder. Run it from anywhere: python sample_data/make_orders.py"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
ROWS = 1_000


def orders(random: np.random.Generator, week: int) -> pd.DataFrame:
    items = 1 + random.poisson(2.0, ROWS)
    distance = random.gamma(4, 60, ROWS)
    minutes = np.sort(random.integers(0, 7 * 24 * 60, ROWS))
    return pd.DataFrame(
        {
            "order_id": 10_000 + week * ROWS + np.arange(ROWS),
            "placed_at": pd.Timestamp("2026-03-02") + pd.to_timedelta(week * 7 * 24 * 60 + minutes, unit="min"),
            "region": random.choice(["north", "south", "east", "west"], ROWS, p=[0.4, 0.3, 0.2, 0.1]),
            "items": items,
            "price": (items * random.lognormal(2.6, 0.3, ROWS)).round(2),
            "weight_kg": (items * random.normal(0.8, 0.08, ROWS)).round(2),
            "distance_km": distance.round(1),
            "delivery_hours": (12 + distance / 12 + random.normal(0, 3, ROWS)).round(1),
        }
    )


def main() -> None:
    random = np.random.default_rng(1)
    reference, clean, drifted = (orders(random, week) for week in range(3))
    drifted["price"] = (drifted["price"] * 100).round()
    drifted.loc[random.random(ROWS) < 0.12, "weight_kg"] = np.nan
    drifted.loc[random.random(ROWS) < 0.04, "region"] = "abroad"

    messy = orders(random, 3)
    messy.loc[411, "weight_kg"] *= 100
    messy.loc[87, ["distance_km", "delivery_hours"]] = 60.0, 55.0
    copies = messy.iloc[[20, 21, 500]].copy()
    copies.loc[500, ["order_id", "region"]] = 99_001, str(messy.loc[500, "region"]).upper()
    messy = pd.concat([messy, copies]).assign(currency="EUR")

    for name, table in {"reference": reference, "clean": clean, "drifted": drifted, "messy": messy}.items():
        table.to_csv(FOLDER / f"orders_{name}.csv", index=False)
    reference.to_parquet(FOLDER / "orders_reference.parquet", index=False)


if __name__ == "__main__":
    main()
