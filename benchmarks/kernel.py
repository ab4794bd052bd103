"""Exact cot1 and cot2 against the faster of torch.pdist and SciPy's pdist."""

from functools import partial

from peers import PEERS, mean_of, minmax
from timing import best, duration, header, normal_table, row, shape

import simaudit

SHAPES = [(5_003, 4), (10_241, 9), (7_001, 20), (5_119, 101), (5_001, 513), (5_000, 2_000)]


def main():
    header("traverse, whole Python call", "Table", "Ties", "cot1", "× peer", "cot2", "× peer")
    for rows, columns in SHAPES:
        for decimals in (None, 2):
            frame, cells = normal_table(rows, columns, decimals=decimals), []
            for metric in ("cot1", "cot2"):
                ours = partial(simaudit.dataset_similarity, frame, metric=metric, method="traverse")
                ours()
                theirs = min(
                    best(lambda peer=peer, frame=frame: mean_of(peer(minmax(frame))), 3)
                    for name, peer in PEERS[metric].items()
                    if columns < 500 or name != "SciPy"  # SciPy is several times behind from 100 columns on
                )
                seconds = best(ours)
                cells += [duration(seconds), f"{theirs / seconds:.0f}×"]
            row(shape(rows, columns), "yes" if decimals else "no", *cells)
    frame = normal_table(1_000_000, 20)
    header("cos on 1,000,000 × 20", "simaudit", "NumPy's scaling alone")

    def scale():
        values = frame.to_numpy()
        return (values - values.min(axis=0)) / (values.max(axis=0) - values.min(axis=0))

    row(duration(best(lambda: simaudit.dataset_similarity(frame, metric="cos"))), duration(best(scale)))
