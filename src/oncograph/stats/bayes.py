"""Linear models under Gaussian priors, and their average by evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from oncograph.stats.newton import Likelihood, newton
from oncograph.stats.outcome import Array

# A mixture is settled once the patients' scores move by less than this.
_SETTLED, _MOST_ROUNDS, _NEGLIGIBLE = 0.1, 10, 1e-6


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


def _free_root(prior: Prior) -> Array:
    return prior.root[:, prior.root.any(axis=0)]


def _posterior(
    likelihood: Likelihood, x: Array, prior: Prior, z: Array, covariance: Array
) -> Posterior:
    """From the mode and covariance of the prior's standard normal `z`."""
    root = _free_root(prior)
    mean = prior.mean + root @ z
    loss = likelihood.loss_and_gradient(x @ mean)[0]
    evidence = (np.linalg.slogdet(covariance)[1] - z @ z) / 2 - loss
    return Posterior(mean, root @ covariance @ root.T, float(evidence))


def laplace(likelihood: Likelihood, x: Array, prior: Prior) -> Posterior:
    """The Gaussian approximation at the posterior mode."""
    solution = newton(likelihood, x @ _free_root(prior), 1.0, x @ prior.mean, tolerance=1e-2)
    assert solution is not None  # a proper prior always leaves a maximum
    return _posterior(likelihood, x, prior, *solution)


def average(fits: Sequence[Posterior], weights: Array) -> Posterior:
    """The mean and covariance of a mixture of posteriors."""
    means = np.array([fit.mean for fit in fits])
    apart = means - weights @ means
    within = sum(weight * fit.covariance for weight, fit in zip(weights, fits, strict=True))
    covariance = within + (apart.T * weights) @ apart
    return Posterior(weights @ means, covariance, max(fit.log_evidence for fit in fits))


def _newton_step(
    likelihood: Likelihood, x: Array, prior: Prior, at: Array, score: Array, information: Array
) -> Posterior:
    """`laplace` in one step, from the likelihood's score and information `at` some coefficients."""
    root = _free_root(prior)
    covariance = np.linalg.inv(root.T @ information @ root + np.eye(root.shape[1]))
    z = covariance @ ((score + information @ (at - prior.mean)) @ root)
    return _posterior(likelihood, x, prior, z, covariance)


def mixture(likelihood: Likelihood, x: Array, priors: Sequence[Prior]) -> tuple[Posterior, Array]:
    """The mean and covariance over all priors, and each prior's posterior weight.

    The modes that matter lie close together. So all priors share one quadratic form of the
    likelihood, taken at the mixture's mean, in place of a Newton fit each.
    """
    odds = np.log([prior.weight for prior in priors])
    at, live = laplace(likelihood, x, priors[int(odds.argmax())]).mean, np.arange(len(priors))
    for _ in range(_MOST_ROUNDS):
        quadratic = at, *likelihood.score_and_information(x @ at, x)
        fits = [_newton_step(likelihood, x, priors[n], *quadratic) for n in live.tolist()]
        scores, weights = odds[live] + [fit.log_evidence for fit in fits], np.zeros(len(priors))
        weights[live] = softmax(scores)
        mixed = average(fits, weights[live])
        if np.abs(x @ (mixed.mean - at)).mean() < _SETTLED:
            break
        at, live = mixed.mean, np.flatnonzero(weights > _NEGLIGIBLE)
    return replace(mixed, log_evidence=float(np.logaddexp.reduce(scores))), weights
