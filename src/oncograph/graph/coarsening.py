"""One level of Graclus coarsening."""

import numpy as np
from scipy import sparse

from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array


def graclus_pairs(adjacency: sparse.csr_array, rng: np.random.Generator) -> Array:
    """Pair the nodes of a 0/1 graph; shape (2, pairs).

    In random order, each free node takes the free neighbour that maximises `1/d_i + 1/d_j`. A node
    left over is paired with itself, which under max pooling is the same as an empty partner.
    """
    merit = 1 / np.maximum(degrees(adjacency), 1)  # 0 once a node is taken
    bounds = adjacency.indptr.tolist()
    pairs = []
    for node in rng.permutation(len(merit)).tolist():
        if not merit[node]:
            continue
        partner = node
        neighbours = adjacency.indices[bounds[node] : bounds[node + 1]]
        if len(neighbours):
            best = neighbours[merit[neighbours].argmax()]
            if merit[best]:
                partner = best
        merit[node] = merit[partner] = 0
        pairs.append((node, partner))
    return np.array(pairs, np.int64).T.copy()
