"""Write the reference week and the clean week as daily files, and the two nights that follow them."""

import numpy as np
import pandas as pd
from make_orders import FOLDER, orders


def main() -> None:
    weeks = pd.concat(pd.read_csv(FOLDER / f"orders_{name}.csv", dtype=str) for name in ("reference", "clean"))
    (FOLDER / "daily").mkdir(exist_ok=True)
    for day, rows in weeks.groupby(weeks["placed_at"].str[:10]):
        rows.to_csv(FOLDER / "daily" / f"orders_{day}.csv", index=False)

    week = orders(np.random.default_rng(2), 2)
    monday, tuesday = (week[week["placed_at"].dt.day_of_week == weekday] for weekday in (0, 1))
    monday.to_csv(FOLDER / "orders_monday.csv", index=False)
    tuesday.assign(price=(tuesday["price"] * 100).round()).to_csv(FOLDER / "orders_tuesday.csv", index=False)


if __name__ == "__main__":
    main()
