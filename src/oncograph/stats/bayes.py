"""Linear models under Gaussian priors, and their average by evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from oncograph.stats.newton import Likelihood, newton
from oncograph.stats.outcome import Array


@dataclass(frozen=True)
class Prior:
    """Coefficients are `mean + root @ z` for standard normal `z`. `weight` is its own odds."""

    mean: Array
    root: Array
    weight: float = 1.0


@dataclass(frozen=True)
class Posterior:
    mean: Array
    covariance: Array
    log_evidence: float

    def spread(self, x: Array) -> Array:
        """The standard deviation of `x @ coefficients`."""
        return np.asarray(np.sqrt(np.maximum(((x @ self.covariance) * x).sum(axis=1), 0)))


def laplace(likelihood: Likelihood, x: Array, prior: Prior) -> Posterior:
    """The Gaussian approximation at the posterior mode."""
    root = prior.root[:, prior.root.any(axis=0)]
    white, offset = x @ root, x @ prior.mean
    solution = newton(likelihood, white, 1.0, offset, tolerance=1e-2)
    assert solution is not None  # a proper prior always leaves a maximum
    z, covariance = solution
    loss = likelihood.loss_and_gradient(offset + white @ z)[0]
    evidence = (np.linalg.slogdet(covariance)[1] - z @ z) / 2 - loss
    return Posterior(prior.mean + root @ z, root @ covariance @ root.T, float(evidence))


def mixture(likelihood: Likelihood, x: Array, priors: Sequence[Prior]) -> tuple[Posterior, Array]:
    """The mean and covariance over all priors, and each prior's posterior weight."""
    fits = [laplace(likelihood, x, prior) for prior in priors]
    scores = np.array([fit.log_evidence for fit in fits]) + np.log([p.weight for p in priors])
    weights = softmax(scores)
    means = np.array([fit.mean for fit in fits])
    apart = means - weights @ means
    within = sum(weight * fit.covariance for weight, fit in zip(weights, fits, strict=True))
    covariance = within + (apart.T * weights) @ apart
    return Posterior(weights @ means, covariance, float(np.logaddexp.reduce(scores))), weights
