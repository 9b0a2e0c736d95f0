"""A signature that is to be validated on other platforms."""

from collections.abc import Mapping

import numpy as np

from oncograph.cohort.cohort import Cohort
from oncograph.errors import listed
from oncograph.models.estimator import Model

# A choice among fewer genes would cost every other cohort too much.
_LEAST_CANDIDATES = 100


def choose_among_shared_genes(
    model: Model, training: Cohort, others: Mapping[str, Cohort]
) -> list[str]:
    """Keep an unfitted signature to the genes that the other cohorts have. Only names are used.

    A cohort that would leave too few has no say. Notes come back.
    """
    if not model.takes("candidates"):
        return []
    genes, table = training.genes, model.gene_names
    if model.gene_list is not None:
        genes = np.array(genes)[table.locate(genes, model.gene_list) >= 0].tolist()
    has = {name: table.locate(genes, cohort.genes) >= 0 for name, cohort in others.items()}
    shared, heard = np.ones(len(genes), bool), []
    least = min(_LEAST_CANDIDATES, len(genes) / 2)
    for name in sorted(has, key=lambda name: -has[name].sum()):
        if (shared & has[name]).sum() >= least:
            shared &= has[name]
            heard.append(name)
    if shared.all():
        return []
    model.set_params(candidates=np.array(genes)[shared].tolist())
    return [f"The signature is chosen among the {shared.sum():,} genes also in {listed(heard)}."]
