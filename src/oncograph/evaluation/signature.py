"""What cross-validation says of a signature: which size would do, and how settled its genes are."""

from dataclasses import replace

import numpy as np
import pandas as pd

from oncograph.evaluation.held_out import HeldOut


def accuracy_by_size(held_out: HeldOut, model: str) -> pd.DataFrame:
    """A row for each number of genes, and a last one, `all`, for the full model.

    It is empty for a model that does not trace other sizes.
    """
    traces = [pd.DataFrame(fit.risks_by_size) for fit in held_out.comparison.fits[model]]
    # Where the genes are few, one fold may have fewer to choose from than another.
    risks = pd.concat(traces, join="inner", ignore_index=True)
    if risks.empty:
        return pd.DataFrame()
    predictions = held_out.predictions[model].reset_index(drop=True).join(risks)
    traced = HeldOut(replace(held_out.comparison, predictions=predictions))
    estimates = {size: traced.accuracy(model, size) for size in risks}
    rows = [(size, one.value, *np.clip(one.interval, 0, 1)) for size, one in estimates.items()]
    measure = "auroc" if held_out.cohort.binary else "c_index"
    return pd.DataFrame(rows, columns=["size", measure, "ci_low", "ci_high"])


def gene_frequency(held_out: HeldOut, model: str, genes: list[str]) -> pd.DataFrame:
    """In how many folds each gene was chosen. `genes` are those of the final signature."""
    chosen = [fit.genes for fit in held_out.comparison.fits[model]]
    counts = pd.Series([gene for fold in chosen for gene in fold]).value_counts()
    counts = counts.reindex([*genes, *counts.index.difference(genes)], fill_value=0)
    table = pd.DataFrame({"gene": counts.index, "folds": counts.to_numpy()})
    table = table.assign(share=table.folds / len(chosen), in_signature=table.gene.isin(genes))
    return table.sort_values("folds", ascending=False, kind="stable", ignore_index=True)
