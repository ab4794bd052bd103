"""Makes 0.1 from a text file tie with 0.1 from a float32 column."""

import numpy as np


def comparable(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sorted samples, in float32 where that keeps their shape: not for small differences on 1e9, say."""
    largest = max(abs(end) for side in (before, after) for end in (side[0], side[-1]))
    if not 1e-20 < largest < 1e30:
        return before, after
    glance = np.unique(np.concatenate([side[:: max(1, len(side) // 100)] for side in (before, after)]))
    middle = glance[len(glance) // 4 : len(glance) - len(glance) // 4]
    spread, magnitude = middle[-1] - middle[0], np.abs(middle).max()
    is_one_small_value = len(glance) == 2 and magnitude < 2**20
    if len(glance) < 2 or spread > 1e-4 * magnitude or is_one_small_value:
        return before.astype(np.float32).astype(np.float64), after.astype(np.float32).astype(np.float64)
    return before, after
