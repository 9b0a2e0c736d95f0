"""The Spearman correlation graph, built in blocks so that no gene x gene matrix is ever held."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.operators import undirected
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import unit_ranks

# The Surv_GCNN paper's.
THRESHOLD = 0.55
MOST_EDGES = 50_000_000
_BLOCK = 512


def correlation_graph(x: Array, threshold: float = THRESHOLD) -> sparse.csr_array:
    """Join the genes of `x` (genes, patients) whose Spearman correlation is above `threshold`."""
    return strong_pairs(unit_ranks(x), threshold)


def strong_pairs(
    unit: Array, threshold: float, visit: Callable[[int, Array], None] | None = None
) -> sparse.csr_array:
    """Join the rows of `unit`, which are centred and of length 1, that correlate above `threshold`.

    `visit` is shown each block: its first gene, and its correlations with the genes from there on.
    """
    genes = len(unit)
    sources, targets, edges = [], [], 0
    for start in range(0, genes, _BLOCK):
        block = unit[start : start + _BLOCK] @ unit[start:].T
        if visit:
            visit(start, block)
        row, column = np.divmod(np.flatnonzero(block > threshold), genes - start)
        upper = column > row
        sources.append((row[upper] + start).astype(np.int32))
        targets.append((column[upper] + start).astype(np.int32))
        edges += len(sources[-1])
        if edges > MOST_EDGES:
            raise InputError(
                f"Over {MOST_EDGES:,} gene pairs correlate above {threshold}, which points to a "
                "batch effect or to samples that were not normalised. Normalise them, or raise "
                "the threshold, as in --set correlation=0.8."
            )
    return undirected(np.concatenate(sources), np.concatenate(targets), genes)
