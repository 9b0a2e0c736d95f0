"""The logistic loss, and calibration of scores into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from oncograph.stats.newton import newton
from oncograph.stats.outcome import Array


def log_loss(logit: Array, label: Array) -> tuple[float, Array]:
    """The negative log likelihood, summed over patients, and its gradient in `logit`."""
    logit = logit.astype(float)
    return float((np.logaddexp(0, logit) - label * logit).sum()), expit(logit) - label


@dataclass(frozen=True)
class LogisticLikelihood:
    label: Array

    def loss_and_gradient(self, risk: Array) -> tuple[float, Array]:
        return log_loss(risk, self.label)

    def score_and_information(self, risk: Array, x: Array) -> tuple[Array, Array]:
        probability = expit(risk)
        weighted = x * np.sqrt(probability * (1 - probability))[:, None]
        return (self.label - probability) @ x, weighted.T @ weighted


def platt(offset: Array, score: Array, label: Array, l2: float) -> Array:
    """The intercept and slope that make `offset + intercept + slope * score` the log odds.

    A ridge on both keeps a few patients from moving the odds far from `offset`.
    """
    design = np.column_stack([np.ones(len(score)), score])
    solution = newton(LogisticLikelihood(label), design, l2, offset)
    return solution[0] if solution else np.zeros(2)
