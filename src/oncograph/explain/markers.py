"""How many chosen genes are known markers or their neighbours, and how many would be by chance."""

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array
from oncograph.stats.permutation import exceedance

ALL_LISTS = "all lists"
_DRAWS = 9999
# Genes are matched within this many bands of degree.
_BANDS = 50
_COLUMNS = (
    *("selection", "markers", "genes", "overlap", "overlap_chance", "overlap_p"),
    *("interacting", "share", "share_chance", "share_p"),
)


def with_neighbours(adjacency: sparse.csr_array, marked: Array) -> Array:
    return np.asarray(marked | (adjacency @ marked.astype(np.float32) > 0))


def _random_hits(band: Array, chosen: Array, hit: Array, rng: np.random.Generator) -> Array:
    """The hits in random sets that have as many genes of each band as `chosen` has."""
    size, taken, hits = (np.bincount(band, w).astype(int) for w in (None, chosen, hit))
    return np.asarray(rng.hypergeometric(hits, size - hits, taken, (_DRAWS, len(size))).sum(axis=1))


def marker_overlap(
    adjacency: sparse.csr_array, selections: dict[str, Array], markers: dict[str, Array], seed: int
) -> pd.DataFrame:
    """Both dicts hold masks over the graph's genes. `share` counts markers and their neighbours."""
    rng, degree = np.random.default_rng([seed, 4]), pd.Series(degrees(adjacency))
    band = pd.factorize(degree.rank(method="min") * _BANDS // (len(degree) + 1))[0]
    if len(markers) > 1:
        markers = {ALL_LISTS: np.any(list(markers.values()), axis=0)} | markers
    near = {name: with_neighbours(adjacency, marked) for name, marked in markers.items()}
    rows = []
    for selection, chosen in selections.items():
        for name, marked in markers.items():
            size, own, touched = (int(mask[chosen].sum()) for mask in (chosen, marked, near[name]))
            own_draws, draws = (_random_hits(band, chosen, m, rng) for m in (marked, near[name]))
            overlap = own, own_draws.mean(), float(exceedance(own, own_draws))
            share = touched / size, draws.mean() / size, float(exceedance(touched, draws))
            rows.append((selection, name, size, *overlap, touched - own, *share))
    return pd.DataFrame(rows, columns=_COLUMNS)
