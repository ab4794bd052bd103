"""Six rules on a table of 19 columns, whole process, against pandera on pandas and on Polars.

The peers run in this Python, or in the one that PEER_PYTHON names. Usage: rules.py [ROWS ...]
"""

import os
import sys

import numpy as np
import pandas as pd
from timing import OUT, SIMAUDIT, duration, header, process, row, saved

_SIZES = (1_000, 1_000_000, 10_000_000)
_REGIONS = ["north", "south", "east", "west"]
_RULES = f"""
rules = [
    {{ column = "region", required = true, values = {_REGIONS} }},
    {{ column = "depot", required = true, pattern = "[A-Z]{{3}}" }},
    {{ column = "van", min_length = 5, max_length = 6 }},
    {{ column = "distance", required = true, min = 0 }},
    {{ column = "hour", required = true, min = 0, max = 23 }},
    {{ column = "delay", min = -100, max = 2000 }},
]
"""
# The peers too read only the six columns.
_PEER = """
import sys, {library} as library, pandera.{library} as pa
columns = dict(
    region=pa.Column(checks=pa.Check.isin({regions})),
    depot=pa.Column(checks=pa.Check.str_matches("^[A-Z]{{3}}$")),
    van=pa.Column(checks=pa.Check.str_length(5, 6), nullable=True),
    distance=pa.Column(checks=pa.Check.ge(0)),
    hour=pa.Column(checks=pa.Check.in_range(0, 23)),
    delay=pa.Column(checks=pa.Check.in_range(-100, 2000), nullable=True),
)
path, names = sys.argv[1], list(columns)
table = {read_csv} if path.endswith(".csv") else library.read_parquet(path, columns=names)
pa.DataFrameSchema(columns).validate(table, lazy=True)
"""
_READ_CSV = {
    "pandas": 'library.read_csv(path, usecols=names, engine="pyarrow")',
    "polars": "library.read_csv(path, columns=names)",
}


def _deliveries(rows):
    random = np.random.default_rng(rows)

    def drawn(words):
        return pd.Categorical.from_codes(random.integers(0, len(words), rows), words)

    letters = "ABCDE"
    table = pd.DataFrame(
        {
            "region": drawn(_REGIONS),
            "depot": drawn([a + b + c for a in letters for b in letters for c in letters]),
            "van": drawn([f"V{number}X" for number in range(500, 4_500)]),
            "distance": random.integers(20, 5_000, rows),
            "hour": random.integers(0, 24, rows),
            "delay": np.where(random.random(rows) < 0.03, np.nan, random.integers(-40, 400, rows)),
            "sent_at": pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(0, 8_760, rows), "h"),
        }
    )
    table = table.astype({"region": "str", "depot": "str", "van": "str", "sent_at": "datetime64[s]"})
    return table.assign(**{f"count{at}": random.integers(0, 2_400, rows, np.int16) for at in range(12)})


def main(sizes=_SIZES):
    OUT.mkdir(exist_ok=True)
    (settings := OUT / "rules.toml").write_text(_RULES)
    python = os.environ.get("PEER_PYTHON", sys.executable)
    peers = [_PEER.format(library=library, regions=_REGIONS, read_csv=read) for library, read in _READ_CSV.items()]
    header("check", "Rows", "File", "simaudit", "Peak MiB", "pandas", "Polars", "Their least MiB", "× faster peer")
    for rows in sizes:
        for suffix in (".csv", ".parquet"):
            path = saved(f"deliveries-{rows}{suffix}", lambda rows=rows: _deliveries(rows))
            commands = [(SIMAUDIT, "check", path, "--config", settings), *((python, "-c", p, path) for p in peers)]
            # In turns, so that a busy moment slows all three alike.
            rounds = [[process(*command) for command in commands] for _ in range(5 if rows < 10**7 else 2)]
            (ours, peak), *theirs = map(min, zip(*rounds, strict=True))
            row(
                f"{rows:,}",
                suffix[1:],
                duration(ours),
                f"{peak:,.0f}",
                *(duration(seconds) for seconds, _ in theirs),
                f"{min(memory for _, memory in theirs):,.0f}",
                f"{min(theirs)[0] / ours:.1f}×",
            )


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or _SIZES)
