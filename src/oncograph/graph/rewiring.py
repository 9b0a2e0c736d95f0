"""Random graphs in which every node keeps its degree."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.compiling import compiled
from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array

# The edges are also held as one bit for each pair of nodes.
MOST_NODES = 100_000
# Swaps tried for each edge before the first graph. Between graphs it is one.
_BURN_IN = 8
# Runs of this many edges get partners that lie together, which memory serves far faster.
_RUN = 32


@compiled(inline="always")
def _bit(first: int, second: int) -> tuple[int, int]:
    """The byte and the mask of a pair of nodes, in a packed triangle."""
    high = max(first, second)
    place = high * (high + 1) // 2 + min(first, second)
    return place >> 3, 1 << (place & 7)


@compiled()
def _swap(edges: Array, joined: Array, partners: Array) -> None:
    """Each edge a-b and its partner c-d become a-d and c-b, unless that makes a loop or a twin."""
    for edge, draw in enumerate(partners):
        other, side = draw >> 1, draw & 1
        a, b, c, d = edges[edge, 0], edges[edge, 1], edges[other, side], edges[other, 1 - side]
        ad, cb = _bit(a, d), _bit(c, b)
        if a != d and c != b and not (joined[ad[0]] & ad[1] or joined[cb[0]] & cb[1]):
            for byte, mask in (ad, cb, _bit(a, b), _bit(c, d)):
                joined[byte] ^= mask
            edges[edge, 1], edges[other, 1 - side] = d, b


@compiled()
def _neighbours(edges: Array, bounds: Array) -> Array:
    free, neighbours = bounds.copy(), np.empty(edges.size, np.int32)
    for edge in range(len(edges)):
        for side in range(2):
            node = edges[edge, side]
            neighbours[free[node]] = edges[edge, 1 - side]
            free[node] += 1
    return neighbours


def _partners(edges: int, rng: np.random.Generator) -> Array:
    """For each edge, twice the number of a random edge, plus which of that one's ends to take."""
    starts = rng.integers(0, edges or 1, (math.ceil(edges / _RUN), 1), np.int32)
    others = (starts + np.arange(_RUN, dtype=np.int32)).ravel()[:edges] % edges
    return np.asarray(2 * others + rng.integers(0, 2, edges, np.int8))


def rewirings(adjacency: sparse.csr_array, rng: np.random.Generator) -> Iterator[sparse.csr_array]:
    """An endless chain of double edge swaps, from an undirected graph without loops."""
    if (nodes := adjacency.shape[0]) > MOST_NODES:
        raise InputError(f"A graph of over {MOST_NODES:,} nodes cannot be rewired. Give a delta.")
    # Numbered by degree, the hubs, which have most of the edges, keep their bits in the cache.
    by_degree = np.argsort(-degrees(adjacency), kind="stable").astype(np.int32)
    number = np.argsort(by_degree).astype(np.int32)
    ends = np.column_stack(sparse.triu(adjacency).coords)
    edges = number[ends.take(rng.permutation(len(ends)), axis=0)]
    low, high = np.minimum(*edges.T), np.maximum(*edges.T, dtype=np.int64)
    place = high * (high + 1) // 2 + low
    joined = np.zeros(nodes * (nodes + 1) // 16 + 1, np.uint8)
    np.bitwise_or.at(joined, place >> 3, (1 << (place & 7)).astype(np.uint8))
    rounds = _BURN_IN
    while True:
        for _ in range(rounds):
            _swap(edges, joined, _partners(len(edges), rng))
        rounds = 1
        parts = (
            adjacency.data,
            _neighbours(by_degree.take(edges), adjacency.indptr),
            adjacency.indptr,
        )
        yield sparse.csr_array(parts, shape=adjacency.shape)
