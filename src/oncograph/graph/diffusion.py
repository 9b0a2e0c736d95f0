"""The large entries of `F = beta (I - (1 - beta) W)^-1`, without forming `F`.

Column j of `F` is where the heat of node j comes to rest. It is found by pushing: a node keeps
`beta` of the heat that waits at it, and shares the rest among its neighbours. Once no node u has
more than `tolerance * degree(u)` waiting, entry i is short by at most `tolerance * degree(i)`,
because `F[i, u] / degree(i)` is symmetric in i and u and each column sums to 1.
"""

from dataclasses import dataclass

import joblib
import numpy as np
from scipy import sparse

from oncograph.graph.compiling import compiled
from oncograph.stats.outcome import Array

_BLOCK = 512


@compiled()
def _push(
    bounds: Array,
    neighbours: Array,
    beta: float,
    sources: Array,
    tolerances: Array,
    floors: Array,
    margin: float,
) -> tuple[Array, Array, Array]:
    nodes = len(bounds) - 1
    degree = (bounds[1:] - bounds[:-1]).astype(np.float64)
    kept, waiting = np.zeros(nodes), np.zeros(nodes)
    reached, ready = np.empty(nodes + 1, np.int32), np.empty(nodes, np.int32)
    seen = np.zeros(nodes, np.uint8)
    ends, targets, values = np.zeros(len(sources), np.int64), np.empty(0, np.int32), np.empty(0)
    found = 0
    for place in range(len(sources)):
        source, tolerance = sources[place], tolerances[place]
        waiting[source], seen[source], reached[0], ready[0] = 1.0, 1, source, source
        count, pushes = 1, 1
        while pushes:
            for node in ready[:pushes]:
                share = (1 - beta) * waiting[node] / degree[node]
                kept[node] += beta * waiting[node]
                waiting[node] = 0.0
                for other in neighbours[bounds[node] : bounds[node + 1]]:
                    waiting[other] += share
                    reached[count] = other  # it stays only if new, which spares a branch
                    count += 1 - seen[other]
                    seen[other] = 1
            pushes = 0
            for node in reached[:count]:
                if waiting[node] > tolerance * degree[node]:
                    ready[pushes] = node
                    pushes += 1
        if found + count > len(values):
            targets = np.concatenate((targets, np.empty(found + count, np.int32)))
            values = np.concatenate((values, np.empty(found + count)))
        for node in reached[:count]:
            value = kept[node] + beta * waiting[node]
            if node != source and value + margin * tolerance * degree[node] >= floors[place]:
                targets[found], values[found] = node, value
                found += 1
            kept[node], waiting[node], seen[node] = 0.0, 0.0, 0
        ends[place] = found
    return ends, targets[:found], values[:found]


@dataclass(frozen=True)
class Flows:
    """`share[k]` of the heat of `source[k]` comes to rest at `target[k]`."""

    source: Array
    target: Array
    share: Array

    def __getitem__(self, rows: Array) -> "Flows":
        return Flows(self.source[rows], self.target[rows], self.share[rows])

    @classmethod
    def joined(cls, parts: list["Flows"]) -> "Flows":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


def diffuse(
    adjacency: sparse.csr_array,
    beta: float,
    sources: Array,
    tolerances: Array,
    floors: Array,
    *,
    doubtful: bool = False,
    threads: int = 1,
) -> Flows:
    """Lower bounds on the entries of some columns that reach those columns' `floors`.

    Every source must have a neighbour. With `doubtful`, an entry is listed if its upper bound
    reaches the floor; none is missed where `tolerance * largest degree` is below the floor.
    """
    # Unsigned indices spare Numba its check for negative ones.
    graph = adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32)

    def push(block: slice) -> Flows:
        columns = sources[block].astype(np.int32)
        ends, targets, shares = _push(
            *graph, beta, columns, tolerances[block], floors[block], float(doubtful)
        )
        return Flows(np.repeat(columns, np.diff(ends, prepend=0)), targets, shares)

    blocks = (slice(start, start + _BLOCK) for start in range(0, len(sources) + 1, _BLOCK))
    return Flows.joined(
        joblib.Parallel(threads, require="sharedmem")(map(joblib.delayed(push), blocks))
    )
