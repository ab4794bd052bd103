"""The paper's method: exact scores for a few rows, and a network's predictions for all."""

from dataclasses import dataclass, field

import numpy as np

from simaudit.errors import require, require_choice
from simaudit.similarity.engine.reductions import cross_sums
from simaudit.similarity.engine.repeated_rows import distinct_rows, some_of
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.estimators.estimate import Estimate
from simaudit.similarity.estimators.network import Training, train
from simaudit.similarity.measures.encoded_rows import Rows
from simaudit.stats.randomness import random_stream

BP_INPUTS = ("similarity", "values")
FEWEST_TRAINING_ROWS = 100  # a tenth of a small table is too few to fit and to hold some out
_TRAINING = 22  # its random stream, apart from the one that sampled the space's rows


@dataclass(frozen=True)
class BpOptions:
    input: str = "similarity"
    train_share: float = 0.1
    training: Training = field(default_factory=Training)

    def __post_init__(self) -> None:
        require_choice("--bp-input", self.input, BP_INPUTS)
        require(0 < self.train_share <= 1, "--train-share must be above 0 and at most 1.")

    def training_rows(self, rows: int) -> int:
        return max(round(self.train_share * rows), min(FEWEST_TRAINING_ROWS, rows // 2), 2)


def _product_sums(a: Rows, b: Rows) -> tuple[np.ndarray, np.ndarray]:
    """As `cross_sums`, for a measure that is a plain product of the two rows, and so can sum either side first."""
    assert a.left is not None and b.right is not None
    return (b.right @ b.copies()) @ a.left, (a.left @ a.copies()) @ b.right


def bp(space: Space, seed: int, options: BpOptions, most_training_rows: int | None = None) -> Estimate:
    count, measure = len(space), space.measure
    random = random_stream(seed, _TRAINING)
    size = min(options.training_rows(count), most_training_rows or count)
    chosen = np.sort(random.choice(count, size, replace=False))
    rows, places = distinct_rows(space, count * size)
    training, training_places = some_of(rows, places[chosen])
    sums_of = _product_sums if measure.closed_sums and rows.left is not None else cross_sums
    of_training, with_training = sums_of(training, rows)
    labels = (of_training[training_places] - measure.identity) / (count - 1)
    if options.input == "values":
        inputs = space.values.T
    else:
        if not measure.symmetric:
            with_training = sums_of(rows, training)[0]
        with_training = with_training[places]
        inputs = with_training / size
        inputs[chosen] = (with_training[chosen] - measure.identity) / (size - 1)
        inputs = inputs[:, None]
    scores = train(inputs[chosen], labels, options.training, random)(inputs)
    lowest = 0 if measure.range.startswith("0") else -1
    scores = np.clip(scores, lowest, 1 if measure.direction == "similarity" else None)
    return Estimate(float(scores.mean()), scores)
