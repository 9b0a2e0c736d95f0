"""Whether the atlas's other studies agree with what these patients show."""

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array

# The atlas takes a side where its z is at least this large.
_SURE = 1.96


def gene_atlas_z(model: Model) -> Array:
    """About a z for each of the model's genes, NaN where the atlas has none.

    The atlas weights a gene by how much it varies. Undoing that here gives quiet and lively genes
    the same spread.
    """
    full = model.full_model
    weight = pd.Series(full.fitted_preprocessor.reliability, full.used_genes) ** 0.5
    return np.asarray((model.atlas_evidence() / weight).reindex(model.used_genes), float)


def set_atlas_z(sets: sparse.csr_array, unit: Array, gene_z: Array) -> Array:
    """The sum of each set's z-scores, over the SD that the genes' correlations here give it."""
    known = sets.multiply(np.isfinite(gene_z)).tocsr()
    length = np.linalg.norm(known @ unit, axis=1)
    return np.asarray(known @ np.nan_to_num(gene_z) / np.where(length > 0.5, length, np.nan))


def atlas_agreement(z: Array, atlas_z: Array) -> Array:
    """Whether the other studies point the way that these patients do."""
    sides = [np.isnan(z * atlas_z), np.abs(atlas_z) < _SURE, z * atlas_z > 0]
    return np.select(sides, ["", "undecided", "agrees"], "disagrees")
