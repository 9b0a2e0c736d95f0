"""The Spearman correlation graph, built in blocks so that no gene x gene matrix is ever held."""

import numpy as np
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.operators import undirected
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import unit_ranks

MOST_EDGES = 50_000_000
_BLOCK = 512


def correlation_graph(x: Array, threshold: float = 0.55) -> sparse.csr_array:
    """Join the genes of `x` (genes, patients) whose Spearman correlation is above `threshold`."""
    genes, unit = len(x), unit_ranks(x)
    sources, targets, edges = [], [], 0
    for start in range(0, genes, _BLOCK):
        strong = unit[start : start + _BLOCK] @ unit[start:].T > threshold
        row, column = np.divmod(np.flatnonzero(strong), genes - start)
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
