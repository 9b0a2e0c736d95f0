"""The paper's control that swaps the graph for an image."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from oncograph.models.layers import Parameter, Values, Weights, product, take_rows, typed_as
from oncograph.models.survival.hidden_layer import FILTER_BIAS, HiddenLayerCox
from oncograph.stats.outcome import Array

_KERNEL = 5


@dataclass(kw_only=True, eq=False, repr=False)
class GeneCNN(HiddenLayerCox):
    """One 5x5 filter and 2x2 max pooling over the genes, laid out row by row in a square.

    `layout` orders them at random, or along the chromosomes. Spare pixels are zero.
    """

    layout: Literal["random", "chromosomal"] = "chromosomal"

    @property
    def _side(self) -> int:
        return math.isqrt(len(self.order_) - 1) + 1

    def _exact(self, values: Array) -> Values:
        return torch.from_numpy(super()._exact(values))

    def _fit_features(self, logs: Array, scaled: Array) -> Array:
        if self.layout == "random":
            self.order_ = np.random.default_rng([self.random_state, 1]).permutation(len(scaled))
        else:
            self.order_ = self.gene_names.chromosomal_order(self.scaler_.genes)
        return self._features(scaled)

    def _features(self, scaled: Array) -> Array:
        pixels = np.zeros((scaled.shape[1], self._side**2), np.float32)
        pixels[:, : len(scaled)] = scaled[self.order_].T
        return pixels

    def _gathered(self, gradient: Array) -> Array:
        return gradient[:, np.argsort(self.order_)]

    def _front_parameters(
        self, features: Array, rng: np.random.Generator
    ) -> tuple[dict[str, Parameter], int]:
        parameters = {
            "filter": Parameter(rng.normal(0, 1 / _KERNEL, (1, 1, _KERNEL, _KERNEL))),
            "filter_bias": Parameter(np.array([FILTER_BIAS[self.start]])),
        }
        return parameters, math.ceil(self._side / 2) ** 2

    def _front(self, weights: Weights, features: Tensor, rows: Array) -> Values:
        # With patients as channels the convolution is depthwise, which is far faster here.
        images = typed_as(take_rows(features, rows), weights["filter"])
        images = images.view(1, len(rows), self._side, self._side)
        images = images.contiguous(memory_format=torch.channels_last)
        kernel = weights["filter"].expand(len(rows), -1, -1, -1)
        filtered = functional.conv2d(images, kernel, padding=_KERNEL // 2, groups=len(rows))
        bias = weights["filter_bias"]
        pooled = (functional.max_pool2d(filtered, 2, ceil_mode=True) + bias).relu()
        if self.start == "clinical":
            pooled = pooled - bias
        return product(pooled.reshape(len(rows), -1), weights["hidden"], features)
