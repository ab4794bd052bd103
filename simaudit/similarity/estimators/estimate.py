"""What every method gives."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimate:
    value: float
    scores: np.ndarray | None = None  # each row's mean with the other rows
    interval: tuple[float, float] | None = None
    note: str = ""
