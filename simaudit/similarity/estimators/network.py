"""A back-propagation network: one tanh hidden layer and a linear output, trained with Adam."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simaudit.errors import require

_STEPS_PER_EPOCH = 4  # few, as a step costs more in Python than in arithmetic
_PATIENCE = 25  # epochs, since the held-out error does not fall steadily


@dataclass(frozen=True)
class Training:
    hidden: int = 10
    learning_rate: float = 0.01
    goal: float = 1e-4  # mean squared error, on standardised scores
    epochs: int = 500

    def __post_init__(self) -> None:
        require(1 <= self.hidden <= 10_000, "--hidden must be from 1 to 10,000.")
        require(0 < self.learning_rate <= 10, "--learning-rate must be above 0 and at most 10.")
        require(self.goal >= 0, "--goal must be 0 or more.")
        require(self.epochs >= 1, "--epochs must be 1 or more.")


def _layers(weights: np.ndarray, hidden: int) -> tuple[np.ndarray, ...]:
    """Views of one flat vector, which lets Adam update all layers in one step."""
    return (
        weights[: -2 * hidden - 1].reshape(-1, hidden),
        weights[-2 * hidden - 1 : -hidden - 1],
        weights[-hidden - 1 : -1],
        weights[-1:],
    )


def _forward(layers: tuple[np.ndarray, ...], inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    into_hidden, hidden_bias, into_output, output_bias = layers
    hidden = np.tanh(inputs @ into_hidden + hidden_bias)
    return hidden, hidden @ into_output + output_bias


def train(
    inputs: np.ndarray, labels: np.ndarray, how: Training, random: np.random.Generator
) -> Callable[[np.ndarray], np.ndarray]:
    """Fit the labels, stopping early on a held-out fifth of the rows, and return the predictor."""
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread[spread <= 1e-12 * np.abs(centre)] = np.inf
    # Small inputs keep tanh nearly straight, so rows beyond the training rows' range are not flattened.
    spread *= 4 * np.sqrt(inputs.shape[1])
    x, y = (inputs - centre) / spread, (labels - labels.mean()) / (labels.std() or 1)
    order = random.permutation(len(y))
    held_out, fitted = order[: max(1, len(y) // 5)], order[len(y) // 5 :]
    batches = [(x[rows], y[rows]) for rows in np.array_split(fitted, min(_STEPS_PER_EPOCH, len(fitted)))]
    x_held, y_held = x[held_out], y[held_out]

    weights = random.normal(0, 0.3, (x.shape[1] + 2) * how.hidden + 1)
    gradient, momentum, energy = np.zeros((3, len(weights)))
    layers, slopes = _layers(weights, how.hidden), _layers(gradient, how.hidden)
    layers[1][:] = layers[3][:] = 0
    best, best_error, best_epoch, step = weights.copy(), np.inf, 0, 0
    for epoch in range(how.epochs):
        squared_error = 0.0
        for batch, wanted in batches:
            hidden, output = _forward(layers, batch)
            error = (output - wanted) / len(wanted)
            hidden_error = np.outer(error, layers[2]) * (1 - hidden * hidden)
            slopes[0][:], slopes[1][:] = batch.T @ hidden_error, hidden_error.sum(axis=0)
            slopes[2][:], slopes[3][:] = error @ hidden, error.sum()
            step += 1
            momentum += 0.1 * (gradient - momentum)
            energy += 0.001 * (gradient * gradient - energy)
            weights -= (
                how.learning_rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * momentum / (np.sqrt(energy) + 1e-8)
            )
            squared_error += error @ error * len(wanted) ** 2
        held_error = np.mean((_forward(layers, x_held)[1] - y_held) ** 2)
        if held_error < best_error:
            best_epoch = epoch if held_error < 0.99 * best_error else best_epoch
            best, best_error = weights.copy(), held_error
        if squared_error / len(fitted) <= how.goal or epoch - best_epoch >= _PATIENCE:
            break

    layers = _layers(best, how.hidden)
    layers[3][:] += np.mean(y - _forward(layers, x)[1])  # the mean is what matters, so leave no bias in it

    def predict(rows: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, 1 + len(rows) * (rows.shape[1] + how.hidden) // 1_000_000)
        outputs = np.concatenate([_forward(layers, (part - centre) / spread)[1] for part in parts])
        return outputs * labels.std() + labels.mean()

    return predict
