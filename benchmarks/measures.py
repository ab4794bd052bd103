"""Every measure's mean and full matrix, beside its fastest peer."""

from functools import partial

import numpy as np
from peers import PEERS, matrix_of, mean_of, minmax
from timing import best, duration, header, normal_table, row, shape

import simaudit
from simaudit.similarity.measures.catalog import MEASURES


def _table(metric, columns):
    frame = normal_table(5_000, columns)
    return (frame > 0.5) * 1.0 if metric in ("smc", "jaccard") else frame if MEASURES[metric].scaled else np.exp(frame)


def _times(peer, frame, is_scaled, wanted):
    def values():
        return peer(minmax(frame) if is_scaled else np.ascontiguousarray(frame))

    assert np.isclose(mean_of(values()), wanted, rtol=1e-4, atol=1e-6), "the peer computes something else"
    return best(lambda: mean_of(values()), 3, 1), best(lambda: matrix_of(values()), 3, 1)


def main():
    for columns in (10, 500):
        header(
            f"Measures on {shape(5_000, columns)}",
            "Metric",
            "Mean",
            "× peer",
            "Matrix",
            "× peer",
            "Fastest peer (mean)",
        )
        for metric, peers in PEERS.items():
            frame = _table(metric, columns)
            mean = partial(simaudit.dataset_similarity, frame, metric=metric, method="traverse")
            wanted = mean().results[0].value
            ours = best(mean), best(partial(simaudit.matrix, frame, metric=metric))
            theirs = {
                name: _times(peer, frame, MEASURES[metric].scaled, wanted)
                for name, peer in peers.items()
                if columns < 500 or name != "SciPy" or metric in ("jaccard", "manhattan")  # elsewhere it is far behind
            }
            ratios = [min(times[at] for times in theirs.values()) / ours[at] for at in (0, 1)]
            fastest = min(theirs, key=theirs.get)
            row(metric, duration(ours[0]), f"{ratios[0]:.1f}×", duration(ours[1]), f"{ratios[1]:.1f}×", fastest)
