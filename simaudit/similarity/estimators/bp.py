"""The paper's method: exact scores for a few rows, and a network's predictions for all."""

from dataclasses import dataclass, field

import numpy as np

from simaudit.errors import require, require_choice
from simaudit.similarity.engine.reductions import cross_sums
from simaudit.similarity.engine.tiles import Space
from simaudit.similarity.estimators.estimate import Estimate
from simaudit.similarity.estimators.network import Training, train
from simaudit.stats.randomness import random_stream

BP_INPUTS = ("similarity", "values")
FEWEST_TRAINING_ROWS = 100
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


def bp(space: Space, seed: int, options: BpOptions, most_training_rows: int | None = None) -> Estimate:
    count, measure = len(space), space.measure
    random = random_stream(seed, _TRAINING)
    size = min(options.training_rows(count), most_training_rows or count)
    chosen = np.sort(random.choice(count, size, replace=False))
    rows = space.encode(count * size)
    training = rows.take(chosen)
    of_training, with_training = cross_sums(training, rows)
    labels = (of_training - measure.identity) / (count - 1)
    if options.input == "values":
        inputs = space.values.T
    else:
        if not measure.symmetric:
            with_training = cross_sums(rows, training)[0]
        inputs = with_training / size
        inputs[chosen] = (with_training[chosen] - measure.identity) / (size - 1)
        inputs = inputs[:, None]
    scores = train(inputs[chosen], labels, options.training, random)(inputs)
    lowest = 0 if measure.range.startswith("0") else -1
    scores = np.clip(scores, lowest, 1 if measure.direction == "similarity" else None)
    return Estimate(float(scores.mean()), scores)
