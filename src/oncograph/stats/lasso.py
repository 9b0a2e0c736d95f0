"""The lasso for any likelihood: `loss(free @ a + x @ b) + penalty * sum(|b|)`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from oncograph.stats.newton import Likelihood
from oncograph.stats.outcome import Array

# Each penalty on the path is this share of the one before.
_STEP = 0.96
# Columns that are added to the working set at once.
_BATCH = 20


@dataclass(frozen=True)
class LassoFit:
    """`free` are the coefficients of the columns that the lasso does not touch."""

    penalty: float
    free: Array
    coefficients: Array


@dataclass(frozen=True)
class LassoProblem:
    """`x` is (patients, columns). The `free` columns get only the ridge `free_l2`."""

    likelihood: Likelihood
    x: Array
    free: Array
    free_l2: float

    def _slopes(self, fit: LassoFit) -> Array:
        """How steeply the loss falls along each column."""
        used = np.flatnonzero(fit.coefficients)
        risk = self.free @ fit.free + self.x[:, used] @ fit.coefficients[used]
        gradient = self.likelihood.loss_and_gradient(risk)[1]
        return np.asarray(np.abs(gradient.astype(self.x.dtype) @ self.x), float)

    def _solve_among(self, working: Array, penalty: float, start: LassoFit) -> LassoFit:
        """Each coefficient is split into two parts of zero or more, which makes the loss smooth."""
        count, own = self.free.shape[1], start.coefficients[working]
        design = np.hstack([self.free, self.x[:, working], -self.x[:, working]])

        def objective(values: Array) -> tuple[float, Array]:
            loss, gradient = self.likelihood.loss_and_gradient(design @ values)
            free, parts = values[:count], values[count:]
            slopes = np.append(self.free_l2 * free, np.full(len(parts), penalty))
            loss += self.free_l2 / 2 * free @ free + penalty * parts.sum()
            return loss, gradient @ design + slopes

        values = np.concatenate([start.free, np.maximum(own, 0), np.maximum(-own, 0)])
        if len(values):
            bounds = [(None, None)] * count + [(0, None)] * 2 * len(working)
            options = {"ftol": 1e-12, "gtol": 1e-4}
            values = minimize(
                objective, values, jac=True, method="L-BFGS-B", bounds=bounds, options=options
            ).x
        coefficients = np.zeros(self.x.shape[1])
        coefficients[working] = np.subtract(*np.split(values[count:], 2))
        return LassoFit(penalty, values[:count], coefficients)

    def solve(self, penalty: float, start: LassoFit) -> LassoFit:
        """Among a working set, which grows until no other column would lower the objective."""
        working, fit = np.flatnonzero(start.coefficients), start
        while True:
            slopes = self._slopes(fit)
            slopes[working] = 0
            steep = np.flatnonzero(slopes > penalty)
            if not len(steep) and fit is not start:
                return fit
            working = np.append(working, steep[np.argsort(-slopes[steep])[:_BATCH]])
            fit = self._solve_among(working, penalty, fit)

    def path(self, lowest_share: float = 0.01) -> Iterator[LassoFit]:
        """Falling penalties, from the first that lets a column in to a share of that."""
        zeros = LassoFit(np.inf, np.zeros(self.free.shape[1]), np.zeros(self.x.shape[1]))
        fit = self._solve_among(np.empty(0, int), 0, zeros)
        highest = self._slopes(fit).max()
        for step in range(1, int(np.log(lowest_share) / np.log(_STEP)) + 1):
            fit = self.solve(highest * _STEP**step, fit)
            yield fit
