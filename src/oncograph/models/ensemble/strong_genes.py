"""A spike-and-slab prior for the few genes that may act far more strongly than the rest.

A few dozen genes hardly show in the components of twenty thousand, however strong they are.
"""

import numpy as np
from scipy.special import expit, logsumexp

from oncograph.stats.bayes import Posterior
from oncograph.stats.newton import Likelihood
from oncograph.stats.outcome import Array

# The log hazard or odds of one SD of a strong gene, and the odds that a cohort has any.
STRONG_SD, _ODDS_OF_ANY = 0.4, 0.003
_CANDIDATES = 150
_LEAST_CHANCE = 0.1


def strong_genes(
    likelihood: Likelihood, design: Array, fit: Posterior, centred: Array, reliability: Array
) -> tuple[Array, float] | None:
    """The axis of a score of the strong genes, and the chance that there are any; None if small.

    Each gene is judged beside the `fit` of the `design`, so that it earns nothing for what the
    covariates, the atlas or its programme say already.
    """
    risk = design @ fit.mean
    residuals = -likelihood.loss_and_gradient(risk)[1]
    scores = residuals.astype(np.float32) @ centred
    best = np.argsort(-np.abs(scores))[:_CANDIDATES]
    candidates, known = centred[:, best].astype(float), design.shape[1]
    information = likelihood.score_and_information(risk, np.hstack([design, candidates]))[1]
    own, shared = information.diagonal()[known:], information[:known, known:]
    # Weighted events, and outliers among few events, spread the score more than the model says.
    excess = np.maximum(residuals**2 @ candidates**2 / np.maximum(own, 1e-9), 1.1)
    variance = excess * np.maximum(own - (shared * (fit.covariance @ shared)).sum(axis=0), 0)
    effects = scores[best] / (variance + STRONG_SD**-2)
    log_factors = (effects * scores[best] - np.log1p(variance * STRONG_SD**2)) / 2
    log_odds = log_factors + np.log(reliability[best] ** 2 / (reliability @ reliability))
    chance = float(expit(logsumexp(log_odds) + np.log(_ODDS_OF_ANY)))
    if chance < _LEAST_CHANCE:
        return None
    axis = np.zeros(centred.shape[1], np.float32)
    axis[best] = expit(log_odds) * effects
    return axis / (centred @ axis).std(), chance
