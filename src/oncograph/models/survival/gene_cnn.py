"""The paper's control that swaps the graph for an image."""

import math
from dataclasses import field
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from oncograph.models.inputs import Training
from oncograph.models.layers import Parameter, Values, Weights, product, take_rows, typed_as
from oncograph.models.parameters import estimator
from oncograph.models.survival.network import FILTER_BIAS, CoxNetwork
from oncograph.stats.outcome import Array

_KERNEL = 5


@estimator
class GeneCNN(CoxNetwork):
    """One 5x5 filter and 2x2 max pooling over the genes, laid out row by row in a square.

    Parameters
    ----------
    layout : {"random", "chromosomal"}
        The order of the genes in the square. Spare pixels are zero.
    """

    layout: Literal["random", "chromosomal"] = "chromosomal"

    order_: Array = field(init=False)

    @property
    def family(self) -> str:
        return "cnn"

    def describe(self) -> str:
        return f"a Cox network with a 5x5 convolution over a {self.layout} square of the genes"

    @property
    def _side(self) -> int:
        return math.isqrt(len(self.order_) - 1) + 1

    def _as_values(self, array: Array, dtype: type) -> Values:
        return torch.from_numpy(np.ascontiguousarray(array, dtype))

    def _fit_features(self, training: Training) -> Array:
        if self.layout == "random":
            self.order_ = np.random.default_rng([self.seed_, 1]).permutation(len(self.used_genes))
        else:
            self.order_ = self.gene_names.chromosomal_order(self.used_genes)
        return super()._fit_features(training)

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
