"""The pieces of a forward pass. They take PyTorch's tensors to train, and arrays to predict.

Importing PyTorch takes longer than all the rest of a prediction, so this module does not.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from oncograph.stats.outcome import Array

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "float32", "bfloat16"]
Values = Any  # an array or a tensor
Weights = dict[str, Values]


@dataclass(frozen=True)
class Parameter:
    """A weight's first value, its learning rate as a multiple of the model's, and its penalty.

    Adam moves a weight as far for a weak gradient as for a strong one, so that after a few steps
    noise weighs as much as signal. Given the size of one patient's `gradient`, steps grow with
    the gradient instead, up to a limit well above what noise would give.
    """

    start: Array
    lr_scale: float = 1.0
    l2: float = 0.0
    gradient: float = 0.0


def take_rows(values: Values, rows: Array) -> Values:
    """Some patients, who lie along the second axis from the end."""
    if isinstance(values, np.ndarray):
        return values.take(rows, axis=-2)
    import torch

    return values.index_select(-2, torch.from_numpy(rows).to(values.device))


def relu(values: Values) -> Values:
    return np.maximum(values, 0) if isinstance(values, np.ndarray) else values.relu()


def tanh(values: Values) -> Values:
    return np.tanh(values) if isinstance(values, np.ndarray) else values.tanh()


def typed_as(values: Values, other: Values) -> Values:
    return values if values.dtype == other.dtype else values.to(other.dtype)


def product(inputs: Values, hidden: Values, features: Values) -> Values:
    """`inputs @ hidden.T`, worked out in the precision of `features`."""
    return typed_as(typed_as(inputs, features) @ typed_as(hidden, features).T, hidden)


def dropout(values: Values, rate: float, rng: np.random.Generator | None) -> Values:
    """The mask is drawn on the host, so that one seed means the same on every device."""
    if rng is None or not rate:
        return values
    keep = rng.random(values.shape, np.float32) >= rate
    return values * values.new_tensor(keep / np.float32(1 - rate))
