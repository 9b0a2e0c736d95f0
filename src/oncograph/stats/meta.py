"""Random-effects meta-analysis of one estimate from each of several cohorts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array

_GRID, _REFINEMENTS = 41, 8


@dataclass(frozen=True)
class Pooled:
    """The mean effect over cohorts, and how far the cohorts differ.

    `tau_squared` is the variance of their true effects, `i_squared` its share of the whole
    variance, and `heterogeneity_p` comes from Cochran's Q. `weights` sum to 1.
    """

    value: float
    standard_error: float
    tau_squared: float
    i_squared: float
    heterogeneity_p: float
    weights: Array

    @property
    def interval(self) -> tuple[float, float]:
        margin = Z_95 * self.standard_error
        return self.value - margin, self.value + margin

    @property
    def p(self) -> float:
        return float(2 * ndtr(-abs(self.value / self.standard_error)))


def _between_variance(values: Array, variances: Array) -> float:
    """The REML estimate. Ever finer grids find it even where the likelihood has two peaks."""
    low, high = 0.0, float(np.ptp(values))
    for _ in range(_REFINEMENTS):
        deviations = np.linspace(low, high, _GRID)
        weights = 1 / (variances + deviations[:, None] ** 2)
        total = weights.sum(axis=1)
        residuals = values - (weights @ values / total)[:, None]
        deviance = (weights * residuals**2 - np.log(weights)).sum(axis=1) + np.log(total)
        best = int(deviance.argmin())
        low, high = deviations[max(best - 1, 0)], deviations[min(best + 1, _GRID - 1)]
    return float(deviations[best] ** 2)


def random_effects(values: Array, standard_errors: Array) -> Pooled:
    """Pool as `rma(yi, sei = ..., method = "REML")` of R's metafor does.

    A cohort whose value or standard error is unknown, or whose standard error is 0, has weight 0.
    """
    known, shares = (
        np.isfinite(values + standard_errors) & (standard_errors > 0),
        np.zeros(len(values)),
    )
    values, variances = values[known], standard_errors[known] ** 2
    if not len(values):
        return Pooled(np.nan, np.nan, np.nan, np.nan, np.nan, shares)
    tau_squared = _between_variance(values, variances)
    weights = 1 / (variances + tau_squared)
    shares[known] = weights / weights.sum()
    mean, error = float(shares[known] @ values), float(weights.sum() ** -0.5)
    if len(values) == 1:
        return Pooled(mean, error, np.nan, np.nan, np.nan, shares)

    precision, freedom = 1 / variances, len(values) - 1
    q = precision @ (values - np.average(values, weights=precision)) ** 2
    typical_variance = freedom * precision.sum() / (precision.sum() ** 2 - precision @ precision)
    i_squared = tau_squared / (tau_squared + typical_variance)
    return Pooled(mean, error, tau_squared, float(i_squared), float(chdtrc(freedom, q)), shares)
