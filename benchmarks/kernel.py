"""Exact cot1 and cot2 against the faster of torch.pdist and SciPy's pdist."""

from functools import partial

import numpy as np
import pandas as pd
from peers import PEERS, mean_of, minmax
from timing import best, duration, header, normal_table, row, shape

import simaudit

NARROW = [(5_003, 4), (10_241, 9), (7_001, 20)]
WIDE = [(5_119, 101), (5_001, 513), (5_000, 2_000)]


def vibration(random, size):
    """Windows of eight noisy, pulsing tones of different loudness, as a 14-bit converter would record them."""
    rows, columns = size
    machine = np.arange(rows)[:, None] * 8 // rows
    ticks = random.integers(100_000, size=(rows, 1)) + np.arange(columns)
    pulses = np.exp(-(ticks % (70 + 13 * machine)) / 20) * random.lognormal(0, 0.3, size)
    signal = 1.4**machine * (pulses * np.sin(ticks * (1.3 + 0.1 * machine)) + 0.15 * random.standard_normal(size))
    return (signal / np.abs(signal).max() * 2**13).round() / 1_000


def correlated(random, size):
    """Three hidden causes drive every column, which is the hardest case for cot1's bound."""
    rows, columns = size
    return random.standard_normal((rows, 3)) @ random.standard_normal((3, columns)) + 0.3 * random.standard_normal(size)


VALUES = {
    "normal": lambda random, size: random.standard_normal(size),
    "normal, 2 decimals": lambda random, size: random.standard_normal(size).round(2),
    "uniform": lambda random, size: random.random(size),
    "skewed": lambda random, size: random.lognormal(size=size),
    "vibration": vibration,
    "correlated": correlated,
}


def _cells(frame, metric):
    ours = partial(simaudit.dataset_similarity, frame, metric=metric, method="traverse")
    wanted = ours().results[0].value

    def run(peer):
        assert abs(mean_of(peer(minmax(frame))) - wanted) < 1e-5, "the peer computes something else"

    theirs = min(
        best(partial(run, peer), 3, 1)
        for name, peer in PEERS[metric].items()
        if frame.shape[1] < 100 or name != "SciPy"  # SciPy is several times behind from 100 columns on
    )
    seconds = best(ours)
    return duration(seconds), f"{theirs / seconds:.1f}×"


def main():
    header("traverse, whole Python call", "Table", "Values", "cot1", "× peer", "cot2", "× peer")
    for size in NARROW + WIDE:
        for name in VALUES if size in WIDE else ("normal", "normal, 2 decimals"):
            frame = pd.DataFrame(VALUES[name](np.random.default_rng([0, *size]), size)).add_prefix("c")
            row(shape(*size), name, *_cells(frame, "cot1"), *_cells(frame, "cot2"))
    frame = normal_table(1_000_000, 20)
    header("cos on 1,000,000 × 20", "simaudit", "NumPy's scaling alone")

    def scale():
        values = frame.to_numpy()
        return (values - values.min(axis=0)) / (values.max(axis=0) - values.min(axis=0))

    row(duration(best(lambda: simaudit.dataset_similarity(frame, metric="cos"))), duration(best(scale)))
