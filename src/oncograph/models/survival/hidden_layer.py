"""Cox networks with one hidden layer, behind a front end of their own."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from oncograph.models.gene_inputs import numbered
from oncograph.models.layers import (
    Parameter,
    Precision,
    Values,
    Weights,
    dropout,
    product,
    relu,
    take_rows,
)
from oncograph.models.starts import HIDDEN_RANGES, glorot, ridge_start
from oncograph.models.survival.neural import NeuralCox
from oncograph.stats.outcome import Array

# A front end's first bias. Centred features are short vectors, so 1 leaves all of them unclipped.
FILTER_BIAS = {"clinical": 1.0, "random": 0.1}


@dataclass(kw_only=True, eq=False, repr=False)
class HiddenLayerCox(NeuralCox):
    """Genes pass a front end and a hidden layer on their way to the Cox layer.

    Parameters
    ----------
    hidden : units in the hidden layer.
    dropout : the share of them dropped in each training step.
    hidden_l2 : the penalty on the hidden layer's squared weights, as a mean over its units.
    precision : of the hidden layer's products in training. `auto` is bfloat16 on a processor that
        has it. Weights and predictions are never rounded to it.
    """

    hidden: int = 256
    dropout: float = 0.1
    hidden_l2: float = 2.5
    precision: Precision = "auto"

    ranges: ClassVar[dict[str, tuple[float, float]]] = NeuralCox.ranges | HIDDEN_RANGES
    search_space: ClassVar[dict[str, tuple[float, float]]] = NeuralCox.search_space | {
        "hidden": (32, 512),
        "dropout": (0.02, 0.5),
        "hidden_l2": (0.25, 50.0),
    }
    # A bias at which the activation is close to linear.
    _active_bias: ClassVar[float] = 1.0

    @property
    def _precision(self) -> Precision:
        return self.precision

    def _front_parameters(
        self, features: Array, rng: np.random.Generator
    ) -> tuple[dict[str, Parameter], int]:
        """The front end's weights, and how many values it hands to the hidden layer."""
        return {}, features.shape[-1]

    def _front(self, weights: Weights, features: Values, rows: Array) -> Values:
        """The front end's output times the hidden layer's weights: (patients, hidden)."""
        return product(take_rows(features, rows), weights["hidden"], features)

    def _activation(self, values: Values) -> Values:
        return relu(values)

    def _cox_inputs(
        self, weights: Weights, features: Values, rows: Array, rng: np.random.Generator | None
    ) -> Values:
        hidden = self._activation(self._front(weights, features, rows) + weights["hidden_bias"])
        return dropout(hidden, self.dropout, rng)

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        parameters, width = self._front_parameters(features, rng)
        units, l2 = self.hidden, self.hidden_l2 / self.hidden
        if self.start == "random":
            return parameters | {
                "hidden": Parameter(glorot(rng, (units, width), width, units), l2=l2),
                "hidden_bias": Parameter(np.zeros(units)),
                "output": Parameter(glorot(rng, (units,), units, 1), l2=self.l2),
            }
        return parameters | ridge_start(
            width, units, self.hidden_l2, self.l2, self._active_bias, rng
        )

    def hidden_nodes(self, X: pd.DataFrame, scaled: Array) -> pd.DataFrame:
        from oncograph.models.training import as_tensors

        tensors = as_tensors(self.weights_ | {"inputs": self._spread(scaled.T + self._typical)})
        return numbered(self._last_layer(tensors, tensors["inputs"]).numpy(), X, "node")
