"""The logistic loss, and calibration of scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from oncograph.stats.outcome import Array


def log_loss(logit: Array, label: Array) -> tuple[float, Array]:
    """The negative log likelihood, summed over patients, and its gradient in `logit`."""
    logit = logit.astype(float)
    return float((np.logaddexp(0, logit) - label * logit).sum()), expit(logit) - label


def platt(offset: Array, score: Array, label: Array, l2: float) -> Array:
    """The intercept and slope that make `offset + intercept + slope * score` the log odds.

    A ridge on both keeps a few patients from moving the odds far from `offset`.
    """
    design = np.column_stack([np.ones(len(score)), score])

    def objective(beta: Array) -> tuple[float, Array]:
        loss, gradient = log_loss(offset + design @ beta, label)
        return float(loss + l2 / 2 * beta @ beta), gradient @ design + l2 * beta

    return np.asarray(minimize(objective, np.zeros(2), jac=True).x)
