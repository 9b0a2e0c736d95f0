"""Evidence from the expression itself: a heat map, and random gene sets."""

import numpy as np
import pandas as pd

from oncograph.evaluation.evidence.labels import MODEL
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.random_sets import leading_components

RANDOM_SETS = 1000
# The first components of larger sets are all but the same: that of the whole matrix.
LARGEST_RANDOM_SET = 100
_SHORT_SIGNATURE, _LEADING_GENES = 50, 20


def _z_scores(genes: pd.DataFrame) -> Array:
    """Shape (genes, patients), with 0 for a gene that is constant."""
    values = genes.to_numpy(np.float32).T
    centred, spread = values - values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    return np.ascontiguousarray(centred / np.where(spread > 1e-6, spread, np.inf))


def leading_genes(model: Model, inputs: ModelInputs) -> pd.DataFrame:
    """The measured genes of most weight in a linear model: all those of a short signature."""
    if not model.linear_in_genes:
        return pd.DataFrame()
    weights = np.abs(model.gene_effects) * (np.ptp(inputs.genes, axis=0) > 0)
    count = np.count_nonzero(weights)
    chosen = np.argsort(-weights)[: count if count <= _SHORT_SIGNATURE else _LEADING_GENES]
    return pd.DataFrame(
        inputs.genes[:, chosen], inputs.patients, np.array(model.used_genes)[chosen]
    )


def heat_map_table(genes: pd.DataFrame, risk: Array, event: Array) -> pd.DataFrame:
    """Patients by rising risk, and the genes' z-scores: first those that rise most with it."""
    values = _z_scores(genes)
    order = np.argsort(-values @ risk, kind="stable")
    z = pd.DataFrame(values[order].T, columns=genes.columns[order])
    patients = pd.DataFrame({"patient": genes.index, "risk": risk, "event": event.astype(int)})
    return patients.join(z).sort_values("risk", kind="stable", ignore_index=True)


def random_sets_table(
    genes: pd.DataFrame, size: int, gene_score: Array, outcome: Outcome, measure: str, seed: int
) -> pd.DataFrame:
    """The concordance of the gene score, and then of random sets of `genes`.

    A set's score is its first principal component, turned whichever way fits these outcomes. No
    rows come back where the sets would hold over half of the genes, and so be much alike.
    """
    z = _z_scores(genes)
    varying, size = np.flatnonzero(z.any(axis=1)), min(size, LARGEST_RANDOM_SET)
    if not 0 < size <= len(varying) / 2:
        return pd.DataFrame()
    rng = np.random.default_rng(seed)
    sets = np.array([rng.choice(varying, size, replace=False) for _ in range(RANDOM_SETS)])
    drawn = np.array([harrell_c(outcome, score) for score in leading_components(z, sets)])
    return pd.DataFrame(
        {
            "gene_set": [MODEL, *(f"random {number + 1}" for number in range(RANDOM_SETS))],
            "genes_per_random_set": size,
            measure: [harrell_c(outcome, gene_score), *np.maximum(drawn, 1 - drawn)],
        }
    )
