"""The graph convolution, pooling and hidden product of Surv_GCNN.

The plain formula, for propagated expression `p` and a pair of nodes `(i, j)`, is

    pooled = max(relu(w p_i + b), relu(w p_j + b)),    out = pooled @ hidden.T

Propagation and pairing have no parameters, so `pooled_features` does them once for a whole fit.
"""

import numpy as np
from scipy import sparse

from oncograph.graph.operators import propagate
from oncograph.models.layers import (
    Values,
    Weights,
    product,
    relu,
    take_rows,
    typed_as,
)
from oncograph.stats.outcome import Array

_PATIENT_BLOCK = 64


def pooled_features(adjacency: sparse.csr_array, pairs: Array, x: Array, order: int) -> Array:
    """(genes, patients) to (2 members, terms, patients, pairs). With one term, max is first."""
    terms = propagate(adjacency, x, order)
    features = np.empty((2, len(terms), x.shape[1], pairs.shape[1]), np.float32)
    for start in range(0, x.shape[1], _PATIENT_BLOCK):  # a transpose in blocks stays in cache
        block = slice(start, start + _PATIENT_BLOCK)
        first, second = (terms[:, nodes, block] for nodes in pairs)
        if len(terms) == 1:
            first, second = np.maximum(first, second), np.minimum(first, second)
        features[0, :, block], features[1, :, block] = first.swapaxes(1, 2), second.swapaxes(1, 2)
    return features


def graph_layer(weights: Weights, features: Values, rows: Array, *, centred: bool) -> Values:
    """`out` for some patients. With `centred`, the filter's bias is taken off after pooling."""
    weight, bias, hidden = weights["filter"], weights["filter_bias"], weights["hidden"]
    if weight.shape != (1, 1):
        first, second = (
            typed_as(take_rows(features, rows), weight).swapaxes(1, 2).swapaxes(2, 3) @ weight
        )
        pooled = relu(first + relu(second - first) + bias)
    else:
        # One filter is monotone, so it is known beforehand which member of each pair wins.
        w, b = weight.item(), bias.item()
        winner = take_rows(features[int(w < 0), 0], rows)
        if w * (winner.max() if w < 0 else winner.min()).item() + b > 0:
            # Nothing is clipped, so the filter can follow the product, and its gradient needs no
            # product back through the hidden layer.
            out = weight * product(winner, hidden, features)
            return out if centred else out + bias * hidden.sum(1)
        pooled = relu(weight * winner + bias)
    return product((pooled - bias if centred else pooled).reshape(len(rows), -1), hidden, features)
