"""Fitting one study of the atlas, from its patients or from published z-scores."""

import numpy as np
import pandas as pd

from oncograph.atlas.studies import STEP, Atlas
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.newton import newton
from oncograph.stats.outcome import Array, Outcome

# The lasso's penalty, in standard deviations. It sets half of a normal distribution to zero.
SHRINKAGE = 0.67
_COVARIATE_RIDGE = 5.0
_FINGERPRINT_RIDGE = 0.2


def soft_threshold(values: Array, limit: float | Array) -> Array:
    return np.asarray(np.sign(values) * np.maximum(np.abs(values) - limit, 0))


def martingale_residuals(outcome: Outcome, covariates: Array | None = None) -> Array:
    """Each patient's events, less those that a Cox model of the covariates expects."""
    likelihood, risk = PartialLikelihood(outcome), np.zeros(len(outcome))
    if covariates is not None:
        solution = newton(likelihood, covariates, _COVARIATE_RIDGE, risk)
        assert solution is not None  # a ridge always leaves a maximum
        risk = covariates @ solution[0]
    return -likelihood.loss_and_gradient(risk)[1]


def gene_z_scores(scores: Array, covariates: Array, outcome: Outcome) -> Array:
    """Each gene's score test beside the standardised covariates. `scores` is (patients, genes)."""
    residuals = martingale_residuals(outcome, covariates).astype(np.float32)
    known = np.column_stack([np.ones(len(scores)), covariates]).astype(np.float32)
    adjusted = scores - known @ (np.linalg.pinv(known) @ scores)
    spread = np.maximum(adjusted.std(axis=0), 0.1)
    return np.asarray(residuals @ adjusted / spread / np.linalg.norm(residuals))


def fingerprint(scores: Array, outcome: Outcome) -> Array:
    """A ridge fit to the outcome that is far too loose to predict anything.

    It is nearly all these patients' own noise, which no other patients share.
    """
    centred = scores - scores.mean(axis=0)
    residuals = martingale_residuals(outcome).astype(np.float32)
    few_patients = len(centred) <= centred.shape[1]
    gram = centred @ centred.T if few_patients else centred.T @ centred
    gram += _FINGERPRINT_RIDGE * gram.trace() / len(gram) * np.eye(len(gram), dtype=np.float32)
    if few_patients:
        return np.asarray(np.linalg.solve(gram, residuals) @ centred)
    return np.asarray(np.linalg.solve(gram, residuals @ centred))


def _in_steps(values: Array) -> Array:
    return np.clip(np.round(values / STEP), -127, 127).astype(np.int8)[None]


def fit_study(
    name: str, cancer: str, events: int, z: pd.Series, marks: pd.Series | None = None
) -> Atlas:
    """An atlas of one study, from its genes' z-scores and, if it has one, its `fingerprint`.

    The z-scores are standardised first: they spread widely where one strong programme carries
    thousands of genes with it, and that is still one finding.
    """
    effects = soft_threshold(((z - z.mean()) / z.std()).to_numpy(), SHRINKAGE)
    scaled = 0 * z if marks is None else (marks / marks.std()).reindex(z.index).fillna(0)
    return Atlas(
        studies=[name],
        cancers=[cancer],
        events=np.array([events]),
        genes=z.index.tolist(),
        effects=_in_steps(effects),
        fingerprints=_in_steps(scaled.to_numpy()),
        sites={},
    )
