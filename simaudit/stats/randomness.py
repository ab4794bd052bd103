"""Seeded random numbers that are independent of any that made the user's data."""

import numpy as np

# default_rng(0) and default_rng([0, 0]) are one stream. Data drawn from it would be sampled by its own values.
_OWN_STREAM = int.from_bytes(b"simaudit")


def random_stream(seed: int, *purpose: int) -> "np.random.Generator":  # quoted, or --help would load numpy.random
    """`purpose` keeps apart the streams that one run draws from one seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_OWN_STREAM, *purpose)))
