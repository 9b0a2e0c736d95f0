"""Newton's method for a linear model under a ridge."""

from typing import Protocol

import numpy as np

from oncograph.stats.outcome import Array

_MOST_STEPS = 60


class Likelihood(Protocol):
    def loss_and_gradient(self, risk: Array) -> tuple[float, Array]: ...

    def score_and_information(self, risk: Array, x: Array) -> tuple[Array, Array]: ...


def newton(
    likelihood: Likelihood, x: Array, l2: float, offset: Array, tolerance: float = 1e-7
) -> tuple[Array, Array] | None:
    """The coefficients of `offset + x @ beta` and their covariance; None if there is no maximum."""

    def loss(beta: Array) -> float:
        return float(likelihood.loss_and_gradient(offset + x @ beta)[0] + l2 / 2 * beta @ beta)

    beta = np.zeros(x.shape[1])
    if not len(beta):
        return beta, np.empty((0, 0))
    current = loss(beta)
    for _ in range(_MOST_STEPS):
        score, information = likelihood.score_and_information(offset + x @ beta, x)
        information += l2 * np.eye(len(beta))
        # Information drains away along a direction in which the likelihood rises for ever.
        if l2 < 1e-6 and np.linalg.eigvalsh(information)[0] < 1e-9:
            return None
        step = np.linalg.solve(information, score - l2 * beta)
        if np.abs(step).max() < tolerance:
            return beta + step, np.linalg.inv(information)
        while (trial := loss(beta + step)) > current + 1e-9 * (1 + abs(current)):
            step /= 2
        beta, current = beta + step, trial
    return None
