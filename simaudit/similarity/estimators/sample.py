"""Dataset similarity from random pairs, with a 95% interval."""

from collections.abc import Callable

import numpy as np

from simaudit.runtime import in_order, report_progress
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.estimators.estimate import Estimate
from simaudit.stats.randomness import random_stream

FEWEST_PAIRS = 100_000  # so that rare, far pairs show in the variance that ends the sampling
MOST_PAIRS = 20_000_000  # this and the next bound the time of a tolerance that is out of reach
_MOST_CELLS = 1_000_000_000
# Wider than 1.96, so that the interval covers at least 95% although the sampling decides when to stop.
_Z = 2.15
# The random streams, apart from each other and from the one that sampled the space's rows.
_PAIRS, _SHARED_ROWS = 20, 21


def _evaluator(space: Space) -> tuple[Callable[[np.ndarray, np.ndarray], np.ndarray], int]:
    """A function from pairs to values, and how many pairs it should get at once."""
    if len(space) <= FEWEST_PAIRS:
        return space.encode().paired, int(np.clip(40_000_000 // len(space.values), 100, 20_000))
    space.points  # noqa: B018  (transform once, before the threads start)

    def of_drawn_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        order = np.arange(len(first))
        return space.encode(only=np.concatenate((first, second))).paired(order, order + len(first))

    return of_drawn_rows, int(np.clip(250_000 // len(space.values), 100, 20_000))


def _others(random: np.random.Generator, first: np.ndarray, count: int) -> np.ndarray:
    return (first + random.integers(1, count, len(first))) % count


def sample(space: Space, seed: int, tolerance: float, population: int | None = None) -> Estimate:
    """`population` is the number of rows that the space's own were sampled from, if they were."""
    evaluate, batch = _evaluator(space)
    count, is_bounded = len(space), space.measure.direction == "similarity"
    most = max(FEWEST_PAIRS, min(MOST_PAIRS, _MOST_CELLS // len(space.values)))

    def draw(number: int) -> tuple[float, float]:
        random = random_stream(seed, _PAIRS, number)
        first = random.integers(count, size=batch)
        values = evaluate(first, _others(random, first, count))
        return values.mean(), values.var()

    between_rows = (
        _row_sampling_variance(evaluate, count, batch, seed) * (1 - count / (population or count)) if population else 0
    )
    moments: list[tuple[float, float]] = []
    wanted = FEWEST_PAIRS
    while True:
        batches = -(-wanted // batch)
        for moment in in_order(draw, range(len(moments), batches)):
            moments.append(moment)
            report_progress("Sampling pairs", len(moments) / batches)
        means, variances = np.array(moments).T
        pairs, mean, variance = len(moments) * batch, float(means.mean()), variances.mean() + means.var()
        # The last term covers pairs so rare that none was drawn.
        margin = _Z * float(np.sqrt(variance / pairs + between_rows + is_bounded * 2 / pairs**2))
        allowed = tolerance * (1 if is_bounded else abs(mean))
        if margin <= allowed or pairs >= most or variance / pairs < between_rows / 10:
            break
        room = max((allowed / _Z) ** 2 - between_rows, between_rows / 11, 1e-300)
        wanted = int(min(most, max(1.1 * pairs, 1.02 * variance / room)))
    note = ""
    if margin > allowed:
        note = f"{space.measure.name}: sampling stopped after {pairs:,} pairs at ±{margin:.2g}, short of --tolerance."
    interval = (mean - margin, min(mean + margin, 1.0)) if is_bounded else (max(mean - margin, 0.0), mean + margin)
    return Estimate(mean, interval=interval, note=note)


def _row_sampling_variance(
    evaluate: Callable[[np.ndarray, np.ndarray], np.ndarray], count: int, batch: int, seed: int
) -> float:
    """How much the mean varies with the rows drawn: four times the covariance of pairs that share a row, over n."""
    random = random_stream(seed, _SHARED_ROWS)
    drawn = []
    for _ in range(-(-20_000 // batch)):
        first = random.integers(count, size=batch)
        partners = [_others(random, first, count) for _ in range(2)]
        drawn.append([(evaluate(first, other) + evaluate(other, first)) / 2 for other in partners])
    return max(0.0, 4 * float(np.cov(np.hstack(drawn))[0, 1]) / count)
