"""HotNet2's modules: the strong components of `j -> i` where `F[i, j] * heat[j] >= delta`."""

import bisect
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from oncograph.graph.diffusion import Flows, diffuse
from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array

# Each round narrows the bounds eightfold, so the last leaves only ties in doubt.
_MOST_ROUNDS = 12


def components(flows: Flows, nodes: int) -> Array:
    """A label for each node, shared within a strongly connected component."""
    # Built by hand, since SciPy would also sort each row and look for repeats.
    bounds = np.append(0, np.bincount(flows.source, minlength=nodes).cumsum()).astype(np.int32)
    targets = flows.target[np.argsort(flows.source, kind="stable")].astype(np.int32)
    graph = sparse.csr_array((np.ones(len(targets)), targets, bounds), (nodes, nodes))
    return np.asarray(csgraph.connected_components(graph, connection="strong")[1])


def groups(labels: Array) -> list[Array]:
    """The components of two or more nodes, the largest first."""
    shared = np.flatnonzero(np.bincount(labels)[labels] > 1)
    shared = shared[np.argsort(labels[shared], kind="stable")]
    found = np.split(shared, np.flatnonzero(np.diff(labels[shared])) + 1) if len(shared) else []
    return sorted(found, key=lambda nodes: (-len(nodes), nodes[0]))


def exact_components(
    adjacency: sparse.csr_array, heat: Array, delta: float, beta: float, threads: int
) -> Array:
    """The labels that the dense formula gives.

    Bounds on `F` give edges that are sure and edges in doubt. A column is pushed further only
    while an edge of it that is in doubt could join two components.
    """
    degree, nodes = degrees(adjacency), len(heat)
    floor = delta / np.maximum(heat, 1e-300)
    # A node keeps at least beta of its heat, so it cannot hand on more than the rest.
    columns = np.flatnonzero((degree > 0) & (floor <= 1 - beta))
    tolerance, parts = 0.9 * floor / max(degree.max(), 8), list[Flows]()
    for _ in range(_MOST_ROUNDS):
        bounds = tolerance[columns], floor[columns]
        parts.append(diffuse(adjacency, beta, columns, *bounds, doubtful=True, threads=threads))
        flows = Flows.joined(parts)
        sure, possible = (
            components(edges, nodes) for edges in (flows[flows.share >= floor[flows.source]], flows)
        )
        flows = flows[possible[flows.source] == possible[flows.target]]
        bridges = flows[sure[flows.source] != sure[flows.target]]
        columns = np.unique(bridges.source[bridges.share < floor[bridges.source]])
        if not len(columns):
            return sure
        parts = [flows[~np.isin(flows.source, columns)]]
        tolerance[columns] /= 8
    return possible


def _edges_allowed(flows: Flows, size: int) -> int:
    """How many of the first edges can be drawn before a module is larger than `size`."""
    # Few nodes have any of these edges, and the rest would only slow each step.
    nodes, ends = np.unique([flows.source, flows.target], return_inverse=True)
    flows = Flows(ends[0], ends[1], flows.share)

    def largest(last: int) -> int:
        return int(np.bincount(components(flows[np.arange(last + 1)], len(nodes))).max())

    return bisect.bisect(range(len(flows.share)), size, key=largest)


def smallest_deltas(flows: Flows, heat: Array, sizes: Sequence[int]) -> list[float]:
    """For each size, the smallest delta at which no module is larger."""
    exchanged, nodes = flows.share * heat[flows.source], len(heat)
    # Only the strongest edges matter: enough of them to make a module of every size.
    sample, wanted = np.sort(exchanged[:: max(len(exchanged) // 10_000, 1)]), 4 * nodes
    while True:
        place = int(len(sample) * (1 - wanted / max(len(exchanged), 1)))
        least = max(sample[place] if place > 0 else 0, 1e-300)
        rows = np.flatnonzero(exchanged >= least)
        labels = components(strong := flows[rows], nodes)
        if np.bincount(labels).max() > max(sizes) or place <= 0:
            break
        wanted *= 2
    rows = rows[labels[strong.source] == labels[strong.target]]
    rows = rows[np.argsort(-exchanged[rows])]
    deltas = {}
    for size in sorted(sizes, reverse=True):
        allowed = _edges_allowed(flows[rows], size)
        if allowed == len(rows):  # even all the edges make no module that large
            deltas[size] = float(exchanged[rows[-1]] if allowed else least) * (1 - 1e-9)
            continue
        deltas[size] = float(exchanged[rows[allowed]]) * (1 + 1e-9)
        labels = components(strong := flows[rows[: allowed + 1]], nodes)
        rows = rows[: allowed + 1][labels[strong.source] == labels[strong.target]]
    return [deltas[size] for size in sizes]
