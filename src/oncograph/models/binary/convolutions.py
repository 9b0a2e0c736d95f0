"""The seven convolutions of DR-GCN, which run along the genes with the cancers as channels."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from oncograph.models.layers import Parameter, Weights
from oncograph.stats.outcome import Array

# Channels, kernel and stride. The output has as many values as there are genes.
LAYERS = ((8, 9, 4), (8, 3, 1), (8, 3, 2), (8, 3, 1), (16, 3, 2), (16, 3, 1), (16, 3, 1))
LEAK = 0.1
# Activations start around this level, where LeakyReLU is linear. Started around zero, seven layers
# scramble what single genes say before training can use it.
_LEVEL = 2.0
_LR_SCALE = 0.1
# Patients weighted at once. The patients x genes x cancers tensor is never held whole.
_CHUNK = 64


def convolution_parameters(cancers: int, rng: np.random.Generator) -> dict[str, Parameter]:
    parameters, inputs = {}, cancers
    for layer, (channels, kernel, _) in enumerate(LAYERS):
        # Orthonormal filters keep the variance from layer to layer.
        left, _, right = np.linalg.svd(
            rng.normal(size=(channels, inputs * kernel)), full_matrices=False
        )
        filters = (left @ right).reshape(channels, inputs, 1, kernel)
        parameters[f"filter{layer}"] = Parameter(filters, _LR_SCALE)
        parameters[f"bias{layer}"] = Parameter(np.full(channels, _LEVEL), _LR_SCALE)
        inputs = channels
    return parameters


def flat_width(genes: int) -> int:
    return LAYERS[-1][0] * math.ceil(genes / math.prod(stride for *_, stride in LAYERS))


def convolve(weights: Weights, expression: Tensor, gene_weights: Tensor, rows: Array) -> Tensor:
    """Some patients' `expression[g] * gene_weights[g, k]`, convolved and flattened."""
    parts = []
    for chunk in torch.split(torch.from_numpy(rows).to(expression.device), _CHUNK):
        # (patients, cancers, 1, genes) with the cancers innermost, the layout that is fastest.
        values = (expression[chunk][:, None, :, None] * gene_weights).permute(0, 3, 1, 2)
        for layer, (_, kernel, stride) in enumerate(LAYERS):
            filters, bias = weights[f"filter{layer}"], weights[f"bias{layer}"]
            if layer:  # a bias is measured from the level of the layer before
                bias = bias - _LEVEL * filters.sum(dim=(1, 2, 3))
            values = functional.conv2d(values, filters, bias, (1, stride), (0, kernel // 2))
            values = functional.leaky_relu(values, LEAK, inplace=True)
        parts.append(values.permute(0, 2, 3, 1).flatten(1))
    return torch.cat(parts)
