"""A row for each module, and the sets of genes that are held against markers and pathways."""

import numpy as np
import pandas as pd

from oncograph.explain.associations import LEAST_PATIENTS, explained_variance
from oncograph.explain.gene_sets import membership
from oncograph.explain.naming import Annotation
from oncograph.explain.other_studies import atlas_agreement, set_atlas_z
from oncograph.explain.programmes import TOP_GENES
from oncograph.explain.result import Module
from oncograph.stats.outcome import Array

LEAST_CORRELATION, LEAST_R2 = 0.5, 0.5
_SELECTED_GENES, _SELECTED_MODULES = 50, 6
# A module is named by its surest genes, if they allow it.
_CORE = 50
_COLUMNS = (
    *("heat", "module", "name", "size", "effect", "z", "p", "z_alone", "p_alone"),
    *("importance_share", "score_share", "atlas_z", "atlas", "delta"),
    *("r2", "r2_cv", "r2_chance", "r2_of", "top_genes"),
)


def _effect(importance: Array) -> str:
    lean = importance.sum() / (np.abs(importance).sum() or 1)
    if abs(lean) <= 0.5:
        return "mixed"
    return "harmful" if lean > 0 else "protective"


def module_summary(
    modules: list[Module],
    genes: pd.DataFrame,
    unit: Array,
    scaled: Array,
    targets: pd.DataFrame,
    annotation: Annotation,
) -> pd.DataFrame:
    """`targets` are the gene score and the top nodes, which the `scaled` genes are fitted to."""
    names, importance, rows = genes.gene.to_numpy(), genes.importance.to_numpy(), []
    values = targets.to_numpy(float)
    for one in modules:
        row = {
            "heat": one.heat,
            "module": one.number,
            "size": len(one.members),
            "effect": _effect(importance[one.members]),
            "delta": one.delta,
            "top_genes": " ".join(names[one.members[:TOP_GENES]]),
        }
        if one.test:
            if np.isfinite(one.test["z"]):
                row["effect"] = "harmful" if one.test["z"] > 0 else "protective"
            row |= one.test | {
                "name": annotation.name(one.members[:_CORE]) or annotation.name(one.members)
            }
        if len(scaled) >= LEAST_PATIENTS:
            best, *fit = explained_variance(scaled[:, one.members], values)
            row |= dict(zip(("r2", "r2_cv", "r2_chance"), fit, strict=True))
            row["r2_of"] = targets.columns[best]
        rows.append(row)
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"z": float, "p": float, "r2": float})
    sets = membership([one.members for one in modules], len(genes))
    table["importance_share"] = sets @ np.abs(importance) / np.abs(importance).sum()
    table["score_share"] = sets @ genes.score_share.to_numpy()
    table["atlas_z"] = set_atlas_z(sets, unit, genes.atlas_z.to_numpy())
    table["atlas"] = atlas_agreement(table.z.to_numpy(), table.atlas_z.to_numpy())
    return table


def selections(genes: pd.DataFrame, modules: list[Module], r2: pd.Series) -> dict[str, Array]:
    """Masks over the genes: the leading modules and genes, and the paper's own selections."""
    everyone = np.arange(len(genes))
    chosen = {
        f"importance module {one.number}": np.isin(everyone, one.members)
        for one in modules
        if one.heat == "importance" and one.number <= _SELECTED_MODULES
    }
    rank = genes.importance.abs().rank(method="first", ascending=False)
    chosen["top genes"] = (rank <= _SELECTED_GENES) & (genes.importance != 0)
    chosen["correlated genes"] = genes.node_correlation.abs() > LEAST_CORRELATION
    for one, fit in zip(modules, r2, strict=True):
        if one.heat != "importance" and fit > LEAST_R2:
            chosen.setdefault(f"{one.heat} modules", np.zeros(len(genes), bool))[one.members] = True
    return {name: np.asarray(mask) for name, mask in chosen.items() if mask.any()}
