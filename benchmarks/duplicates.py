"""Planted near-duplicates, against pandas' exact search and SciPy's k-d tree."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from timing import SIMAUDIT, best, duration, header, normal_table, process, row, saved, shape

import simaudit

_PLANTED = 1_000
_REACH = 1 - 4 / np.pi * np.arctan(0.99)


def _planted(rows):
    values, random = normal_table(rows, 20).to_numpy().copy(), np.random.default_rng(1)
    sources, copies = random.choice(rows, (2, _PLANTED), replace=False)
    values[copies] = values[sources] + random.uniform(-1, 1, (_PLANTED, 20)) * 1.3 * _REACH
    pairs = {tuple(sorted(pair)) for pair in zip(sources + 1, copies + 1, strict=True)}
    return pd.DataFrame(values).add_prefix("c"), pairs


def _kd_tree(frame):
    return KDTree(frame / (frame.quantile(0.75) - frame.quantile(0.25))).query_pairs(_REACH, p=np.inf)


def main():
    header("duplicates", "Table", "Found", "simaudit", "Peak MiB", "Peer", "Its time", "× peer")
    for rows, name, peer in (
        (50_000, "SciPy's k-d tree", _kd_tree),
        (1_000_000, "DataFrame.duplicated (exact only)", pd.DataFrame.duplicated),
    ):
        frame, pairs = _planted(rows)
        found = len(pairs & {group.rows for group in simaudit.find_duplicates(frame).groups})
        ours, theirs = best(lambda frame=frame: simaudit.find_duplicates(frame)), best(lambda f=frame, p=peer: p(f), 3)
        peak = process(SIMAUDIT, "duplicates", saved(f"planted-{rows}.csv", lambda frame=frame: frame))[1]
        row(
            shape(rows, 20),
            f"{found:,} of {_PLANTED:,}",
            duration(ours),
            f"{peak:,.0f}",
            name,
            duration(theirs),
            f"{theirs / ours:.1f}×",
        )
