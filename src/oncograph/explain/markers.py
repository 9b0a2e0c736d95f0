"""How many chosen genes are known markers or their neighbours, and how many would be by chance."""

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.explain.gene_sets import membership
from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array
from oncograph.stats.permutation import exceedance

ALL_LISTS = "all lists"
_DRAWS = 999
# Genes are matched within this many bands of degree.
_BANDS = 50
_COLUMNS = (
    *("selection", "markers", "genes", "overlap", "overlap_chance", "overlap_p"),
    *("interacting", "share", "share_chance", "share_p"),
)


def with_neighbours(adjacency: sparse.csr_array, marked: Array) -> Array:
    return np.asarray(marked | (adjacency @ marked.astype(np.float32) > 0))


def _stand_ins(degree: Array, rng: np.random.Generator) -> Array:
    """(1 + draws, genes): each gene itself, and then its stand-in of like degree in each draw."""
    band = pd.Series(degree).rank(method="min").to_numpy() * _BANDS // (len(degree) + 1)
    stand_ins = np.tile(np.arange(len(degree), dtype=np.int32), (1 + _DRAWS, 1))
    for label in np.unique(band):
        stand_ins[1:, band == label] = rng.permuted(stand_ins[1:, band == label], axis=1)
    return stand_ins


def marker_overlap(
    adjacency: sparse.csr_array, selections: dict[str, Array], markers: dict[str, Array], seed: int
) -> pd.DataFrame:
    """Both dicts hold masks over the graph's genes. `share` counts markers and their neighbours.

    Chance redraws the markers and leaves each selection as it is. A module's genes share their
    neighbours, so that one marker can touch them all, which random genes would not imitate.
    """
    if not selections or not markers:
        return pd.DataFrame(columns=_COLUMNS)
    if len(markers) > 1:
        markers = {ALL_LISTS: np.any(list(markers.values()), axis=0)} | markers
    genes, chosen = adjacency.shape[0], np.array(list(selections.values()), np.float32).T
    stand_ins = _stand_ins(degrees(adjacency), np.random.default_rng([seed, 4]))
    selected = np.flatnonzero(chosen.any(axis=1))
    reach = (adjacency + sparse.eye_array(genes, dtype=bool, format="csr"))[:, selected]
    sizes, tables = chosen.sum(axis=0).astype(int), []
    for name, marked in markers.items():
        lists = membership(list(stand_ins[:, marked]), genes)
        own = (lists @ chosen).astype(int)
        touched = ((lists @ reach).sign() @ chosen[selected]).astype(int)
        columns = (
            *(list(selections), name, sizes),
            *(own[0], own[1:].mean(axis=0), exceedance(own[0], own[1:])),
            *(touched[0] - own[0], touched[0] / sizes, touched[1:].mean(axis=0) / sizes),
            exceedance(touched[0], touched[1:]),
        )
        tables.append(pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True))))
    return pd.concat(tables).sort_index(kind="stable", ignore_index=True)
