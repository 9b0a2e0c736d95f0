"""Over-representation of gene sets, among the genes that could have been chosen."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from oncograph.stats.outcome import Array
from oncograph.stats.permutation import false_discovery_rates

LEAST_SET_SIZE = 5


def enrichment(genes: Array, selections: dict[str, Array], sets: dict[str, Array]) -> pd.DataFrame:
    """Both dicts hold masks over `genes`. The FDR is over all sets, within each selection."""
    names = [name for name, members in sets.items() if members.sum() >= LEAST_SET_SIZE]
    if not names or not selections:
        return pd.DataFrame()
    members, tables = np.array([sets[name] for name in names]), []
    sizes = members.sum(axis=1)
    for selection, chosen in selections.items():
        inside, own = members[:, chosen], genes[chosen]
        overlap = inside.sum(axis=1)
        p = np.clip(hypergeom.sf(overlap - 1, len(genes), sizes, len(own)), 0, 1)
        columns = {
            "selection": selection,
            "gene_set": names,
            "set_size": sizes,
            "overlap": overlap,
            "expected": sizes * len(own) / len(genes),
            "p": p,
            "fdr": false_discovery_rates(p),
            "genes": [" ".join(own[row]) for row in inside],
        }
        tables.append(pd.DataFrame(columns)[overlap > 0].sort_values("p", kind="stable"))
    return pd.concat(tables, ignore_index=True)
