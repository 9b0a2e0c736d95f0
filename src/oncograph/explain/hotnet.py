"""HotNet2 (Leiserson et al. 2015): hot subnetworks, the choice of delta, and its test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.diffusion import Flows, diffuse
from oncograph.graph.modules import components, exact_components, groups, smallest_deltas
from oncograph.graph.network import GeneNetwork
from oncograph.graph.operators import degrees, undirected
from oncograph.graph.rewiring import rewirings
from oncograph.stats.outcome import Array
from oncograph.stats.permutation import exceedance

LARGEST = (20, 15, 10, 5)
SIZES = np.arange(2, 11)
LEVEL = 0.01
REWIRINGS = PERMUTATIONS = 100
# Reported modules are exact. Those of rewired graphs and of null heats only set a threshold or a
# chance level, and come from one push to these tolerances.
_REWIRED_TOLERANCE, _NULL_TOLERANCE = 2e-4, 3e-5


@dataclass(frozen=True)
class HotNetResult:
    """`modules` lists the nodes of each, the largest first.

    `tests` has a row for each candidate `delta` and `size`: the `modules` of at least that size,
    the number `expected` of null heats, and `p`. It is empty where delta was given.
    """

    modules: list[Any]
    delta: float
    tests: pd.DataFrame


@dataclass(frozen=True)
class HotNet:
    """The method's steps on one undirected graph without loops."""

    adjacency: sparse.csr_array
    beta: float = 0.5
    threads: int = 1

    def modules(self, heat: Array, delta: float) -> list[Array]:
        return groups(exact_components(self.adjacency, heat, delta, self.beta, self.threads))

    def _flows(self, graph: sparse.csr_array, tolerance: float, floor: Array, jobs: int) -> Flows:
        """About those shares that reach their source's `floor`."""
        # Hardly any node comes to keep more than a source hands one neighbour at the first step.
        nodes = np.flatnonzero((degrees(graph) > 0) & (floor * degrees(graph) <= 1 - self.beta))
        # On a small graph, precision costs nothing.
        tolerances = np.full(len(nodes), tolerance * min(graph.nnz / 200_000, 1))
        return diffuse(graph, self.beta, nodes, tolerances, floor[nodes], threads=jobs)

    def candidates(self, heats: Sequence[Array], count: int, seed: int) -> Array:
        """(heats, 4), rising: the medians, over `count` rewirings, of the deltas for `LARGEST`."""

        def least_deltas(graph: sparse.csr_array, floor: Array, jobs: int) -> Array:
            flows = self._flows(graph, _REWIRED_TOLERANCE, floor, jobs)
            return np.array([smallest_deltas(flows, heat, LARGEST) for heat in heats])

        graphs = islice(rewirings(self.adjacency, np.random.default_rng([seed, 0])), count)
        # A tenth of what each neighbour keeps at the first step.
        floor = self.beta * (1 - self.beta) / np.maximum(degrees(self.adjacency), 1) / 10
        first = least_deltas(next(graphs), floor, self.threads)
        # The first graph shows about where delta lies, so the others need only flows near that.
        needed = np.min(first[:, :1] / 2 / np.maximum(heats, 1e-300), axis=0)
        floor = np.maximum(floor, needed)
        others = joblib.Parallel(self.threads, require="sharedmem")(
            joblib.delayed(least_deltas)(graph, floor, 1) for graph in graphs
        )
        return np.asarray(np.median([first, *others], axis=0))

    def _module_counts(self, heats: Array, deltas: Array) -> Array:
        """(heats, rising deltas, `SIZES`): how many modules have at least that size."""
        floor = deltas[0] / np.maximum(heats.max(axis=0), 1e-300)
        flows = self._flows(self.adjacency, _NULL_TOLERANCE, floor, self.threads)
        counts = np.empty((len(heats), len(deltas), len(SIZES)), int)
        for run, heat in enumerate(heats):
            edges = flows
            for place, delta in enumerate(deltas):
                edges = edges[np.flatnonzero(edges.share * heat.take(edges.source) >= delta)]
                labels = components(edges, len(heat))
                sizes = np.bincount(labels)
                counts[run, place] = (sizes[sizes > 1] >= SIZES[:, None]).sum(axis=1)
        return counts

    def tested(self, heat: Array, deltas: Array, count: int, seed: int) -> HotNetResult:
        """The modules at the delta with the most sizes significant, the smallest on a tie.

        The test deals the heat at random, `count` times, to the nodes that have edges.
        """
        rng, linked = np.random.default_rng(seed), np.flatnonzero(degrees(self.adjacency))
        heats = np.tile(heat, (count + 1, 1))
        heats[1:, linked] = rng.permuted(heats[1:, linked], axis=1)
        counts = self._module_counts(heats, deltas)
        p = exceedance(counts[0], counts[1:])
        delta = float(deltas[(p <= LEVEL).sum(axis=1).argmax()])
        tests = {
            "delta": np.repeat(deltas, len(SIZES)),
            "size": np.tile(SIZES, len(deltas)),
            "modules": counts[0].ravel(),
            "expected": counts[1:].mean(axis=0).ravel(),
            "p": p.ravel(),
        }
        return HotNetResult(self.modules(heat, delta), delta, pd.DataFrame(tests))


def hotnet2(
    graph: GeneNetwork | sparse.sparray | Array,
    heat: Mapping[str, float] | pd.Series | ArrayLike,
    *,
    delta: float | None = None,
    beta: float = 0.5,
    rewirings: int = REWIRINGS,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
    jobs: int | None = None,
) -> HotNetResult:
    """Find the hot modules of a graph. Weights, directions and self-loops are ignored.

    Parameters
    ----------
    graph : GeneNetwork, or a square matrix
    heat : mapping or array-like
        By gene name for a network, and for each row of a matrix. No heat may be negative.
    delta : float, optional
        The least exchanged heat that joins two genes. By default it is chosen from random graphs.
    beta : float, default=0.5
        The share of its heat that a gene keeps at each step.
    rewirings, permutations : int
        How many random graphs, and how many shuffles of the heat, that choice rests on.
    seed : int, default=0
    jobs : int, optional
        The number of threads. By default, one for each core.

    Returns
    -------
    HotNetResult
        Its `modules` list the heat's labels, which for an array are row numbers.
    """
    heats = pd.Series(heat, dtype=float)
    values, nodes = heats.to_numpy(), len(heats)
    if not nodes or not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise InputError("Each heat must be a number of zero or more, and some above zero.")
    if not 0 < beta < 1 or not (delta is None or delta > 0) or min(rewirings, permutations) < 1:
        raise InputError("Give a beta between 0 and 1, and a positive delta and counts.")
    if isinstance(graph, GeneNetwork):
        adjacency = graph.adjacency(heats.index.get_indexer(graph.genes), nodes)
        if not heats.index.isin(graph.genes).any():
            raise InputError("The heat names no gene of the network. Give it by gene name.")
    elif np.shape(graph) == (nodes, nodes):
        source, target = sparse.coo_array(graph).nonzero()
        adjacency = undirected(source[source != target], target[source != target], nodes)
    else:
        raise InputError(f"With {nodes:,} heats, the graph must be {nodes:,} x {nodes:,}.")
    method = HotNet(adjacency, beta, jobs or joblib.cpu_count())
    if delta is None:
        deltas = method.candidates([values], rewirings, seed)[0]
        found = method.tested(values, deltas, permutations, seed)
    else:
        found = HotNetResult(method.modules(values, delta), delta, pd.DataFrame())
    named = [heats.index[module].tolist() for module in found.modules]
    return HotNetResult(named, found.delta, found.tests)
