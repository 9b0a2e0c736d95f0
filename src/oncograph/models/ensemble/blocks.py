"""The gene columns of the ensemble's design, in named blocks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from oncograph.cohort.genes import GeneTable
from oncograph.stats.bayes import Prior
from oncograph.stats.outcome import Array

# A cohort that shares fewer genes with the model has little to lend.
LEAST_SHARED_GENES = 50
_SCREENING_LEVEL = 0.05
_POWER_STEPS = 4


@dataclass(frozen=True)
class Block:
    """Some columns of the design, which are the centred genes times `axes`.

    `prior` gives the prior of their coefficients for a member's gene strength.
    """

    name: str
    axes: Array
    prior: Callable[[float], Prior]


@dataclass(frozen=True, eq=False, repr=False)
class Borrowed:
    """What other cohorts learned: each one's log hazard for a normal score of each gene.

    `coefficients` is (genes, cohorts). `notes` says what was read and left out.
    """

    cohorts: list[str]
    genes: list[str]
    coefficients: Array
    patient_hashes: Array
    notes: list[str]

    def __repr__(self) -> str:
        return f"Borrowed({', '.join(self.cohorts)})"


def principal_axes(scores: Array, weights: Array, count: int) -> Array:
    """(genes, count): from centred scores to components whose variances sum to about 1."""
    scale = (weights / np.linalg.norm(weights)).astype(np.float32)
    count, squared = min(count, *scores.shape), scale[:, None] ** 2
    # A randomised SVD from a fixed start. It orthogonalises among the patients alone, where
    # scikit-learn's spends most of its time doing so among the genes.
    basis = np.random.default_rng(0).standard_normal((len(scores), count + 10), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(scores @ (squared * (scores.T @ basis)))[0]
    loadings = (scores.T @ basis).astype(float) * scale[:, None]
    variance, turn = (
        part[..., ::-1][..., :count] for part in np.linalg.eigh(loadings.T @ loadings)
    )
    length = np.sqrt(np.where(variance > 1e-8 * variance[0], variance, np.inf))
    return np.asarray(loadings @ (turn / length) * scale[:, None], np.float32)


def screened_axis(centred: Array, residuals: Array) -> Array:
    """Each gene's effect on the residuals, shrunk to zero unless it passes Bonferroni's limit.

    A few dozen genes hardly show in the components of twenty thousand, however strong they are.
    """
    residuals = residuals.astype(np.float32)
    error = np.sqrt(np.einsum("pg,pg,p->g", centred, centred, residuals**2)) + np.float32(1e-6)
    z, limit = residuals @ centred / error, -ndtri(_SCREENING_LEVEL / 2 / centred.shape[1])
    return np.asarray(np.sign(z) * np.maximum(np.abs(z) - limit, 0) / error, np.float32)


def borrowed_axes(borrowed: Borrowed, centred: Array, genes: list[str], table: GeneTable) -> Array:
    """From scores to the lenders' mean risk, then to each one's, scaled to unit variance."""
    place = table.locate(genes, borrowed.genes)
    each = borrowed.coefficients[place] * (place >= 0)[:, None]
    each = each[:, np.count_nonzero(each, axis=0) >= LEAST_SHARED_GENES]
    if not each.shape[1]:
        return np.asarray(each)
    risks = centred @ each
    return np.column_stack([each.mean(axis=1) / risks.mean(axis=1).std(), each / risks.std()])
