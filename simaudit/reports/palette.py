"""The colours of heat maps."""

import numpy as np

# Dark blue through teal to yellow. Lightness rises throughout, so it reads without colour vision.
_STOPS = np.array([(30, 24, 84), (44, 96, 146), (38, 158, 140), (140, 208, 96), (250, 232, 80)])


def levels(values: np.ndarray) -> np.ndarray:
    span = np.ptp(values)
    return (values - values.min()) / span if span else np.ones(values.shape)


def colours(shades: np.ndarray) -> list[str]:
    channels = [np.interp(shades, np.linspace(0, 1, len(_STOPS)), stops).astype(int) for stops in _STOPS.T]
    return [f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue in zip(*channels, strict=True)]
