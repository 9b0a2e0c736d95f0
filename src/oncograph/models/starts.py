"""First values of weights."""

import numpy as np

from oncograph.models.layers import Parameter
from oncograph.stats.outcome import Array

# The limits of a hidden layer's parameters, in every model that has one.
HIDDEN_RANGES: dict[str, tuple[float, float]] = {
    "hidden": (1, 8192),
    "dropout": (0, 0.99),
    "hidden_l2": (0, 1e9),
}


def wide_lr_scale(width: int) -> float:
    """Adam moves every weight by the learning rate, so a wider layer needs a lower one."""
    return float(75 / width**0.5)


def unit_gradient(width: int) -> float:
    """About one patient's residual times one of `width` inputs that have length 1 together."""
    return float(0.7 / width**0.5)


def glorot(rng: np.random.Generator, shape: tuple[int, ...], fan_in: int, fan_out: int) -> Array:
    return np.asarray((2 * rng.random(shape, np.float32) - 1) * (6 / (fan_in + fan_out)) ** 0.5)


def ridge_start(
    width: int, units: int, hidden_l2: float, l2: float, bias: float, rng: np.random.Generator
) -> dict[str, Parameter]:
    """A hidden and an output layer that start out as a ridge model of centred inputs of length 1.

    `bias` puts the units where their activation is linear, and the output weights are equal and
    opposite.
    """
    return {
        "hidden": Parameter(
            glorot(rng, (units, width), width, 0),
            wide_lr_scale(width),
            hidden_l2 / units,
            2 / units * unit_gradient(width),
        ),
        "hidden_bias": Parameter(bias + rng.uniform(-0.5, 0.5, units)),
        "output": Parameter(np.resize([2.0, -2.0], units) / units, 1 / units, l2),
    }
