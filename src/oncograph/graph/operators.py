"""Operations on 0/1 adjacency matrices."""

from typing import Literal

import numpy as np
from scipy import sparse

from oncograph.stats.outcome import Array


def one_way(source: Array, target: Array, nodes: int) -> sparse.csr_array:
    ends = source.astype(np.int32, copy=False), target.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(len(source), bool), ends), shape=(nodes, nodes))


def undirected(source: Array, target: Array, nodes: int) -> sparse.csr_array:
    forward = one_way(source, target, nodes)
    return union(forward, forward.T.tocsr())


def union(first: sparse.csr_array, second: sparse.csr_array) -> sparse.csr_array:
    return first.maximum(second)


def shuffled(adjacency: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """The same graph with its genes dealt to the nodes at random."""
    order = rng.permutation(adjacency.shape[0])
    return adjacency[order][:, order].sorted_indices()


def degrees(adjacency: sparse.csr_array) -> Array:
    return np.asarray(np.diff(adjacency.indptr))


def normalised(adjacency: sparse.csr_array, *, self_loops: bool = True) -> sparse.csr_array:
    """`D^-1/2 (W + I) D^-1/2` in float32, or the same without `I`."""
    matrix = adjacency.astype(np.float32)
    if self_loops:
        matrix = matrix + sparse.eye_array(matrix.shape[0], dtype=np.float32, format="csr")
    degree = degrees(matrix)
    scale = np.maximum(degree, 1).astype(np.float32) ** -0.5
    matrix.data *= np.repeat(scale, degree) * scale[matrix.indices]
    return matrix


def propagate(adjacency: sparse.csr_array, x: Array, order: int = 1) -> Array:
    """A graph convolution without its weights: (nodes, patients) to (terms, nodes, patients).

    Order 1 is the paper's single term, `D^-1/2 (W + I) D^-1/2 x`. A higher order gives the
    Chebyshev terms `T_0(L) x` to `T_order(L) x` of the scaled Laplacian `L = -D^-1/2 W D^-1/2`.
    """
    if order == 1:
        return np.asarray(normalised(adjacency) @ x)[None]
    laplacian = -normalised(adjacency, self_loops=False)
    terms = [x, laplacian @ x]
    while len(terms) <= order:
        terms.append(2 * (laplacian @ terms[-1]) - terms[-2])
    return np.stack(terms)


def propagate_directed(
    adjacency: sparse.csr_array, h: Array, degree: Literal["in", "out"]
) -> Array:
    """DR-GCN's `relu(D^-1/2 (A + I) D^-1/2 h)`, where `A[i, j] = 1` if gene i regulates gene j.

    So a regulator takes on the features of its targets. The self-loops keep `D` invertible, which
    leaves nothing for the paper's epsilon to do.
    """
    looped = adjacency.astype(float) + sparse.eye_array(len(h))
    scale = looped.sum(axis=0 if degree == "in" else 1)[:, None] ** -0.5
    return np.asarray(np.maximum(scale * (looped @ (scale * h)), 0))
