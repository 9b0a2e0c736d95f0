"""Each gene's most correlated genes, gathered while the correlation graph is built."""

import numba
import numpy as np
from scipy import sparse

from oncograph.graph.correlation import strong_pairs
from oncograph.stats.outcome import Array


@numba.njit(cache=True, nogil=True, inline="always")  # type: ignore[untyped-decorator]
def _replace_least(nearest: Array, values: Array, gene: int, other: int, value: float) -> float:
    """Each row of `values` is a heap with its least value first. Returns the new least."""
    place, count = 0, values.shape[1]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        if child + 1 < count:
            child += values[gene, child + 1] < values[gene, child]
        if values[gene, child] >= value:
            break
        nearest[gene, place], values[gene, place] = nearest[gene, child], values[gene, child]
        place = child
    nearest[gene, place], values[gene, place] = other, value
    return values[gene, 0]  # type: ignore[no-any-return]


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _gather(nearest: Array, values: Array, start: int, block: Array) -> None:
    """Offer each pair of a block to the heaps of both its genes."""
    least = values[start:, 0].copy()
    for row in range(len(block)):
        for column in range(row + 1, block.shape[1]):
            value = block[row, column]
            if value > least[row]:
                least[row] = _replace_least(nearest, values, start + row, start + column, value)
            if value > least[column]:
                least[column] = _replace_least(nearest, values, start + column, start + row, value)


def nearest_and_graph(unit: Array, count: int, threshold: float) -> tuple[Array, sparse.csr_array]:
    """The genes most like each row of `unit`, and the graph of its `strong_pairs`.

    The first is (genes, count), by falling correlation from the gene itself. One pass
    serves both, since the correlations take most of the time.
    """
    # The least values are placeholders, which the other genes push out.
    nearest = np.tile(np.arange(len(unit), dtype=np.int32)[:, None], min(count, len(unit)))
    values = np.full(nearest.shape, -np.inf, np.float32)
    values[:, -1] = np.inf
    graph = strong_pairs(unit, threshold, lambda *block: _gather(nearest, values, *block))
    return np.take_along_axis(nearest, np.argsort(-values, axis=1, kind="stable"), axis=1), graph
