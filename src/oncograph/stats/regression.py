"""Cox regression on a few columns, and the Schoenfeld test of proportional hazards."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from oncograph.stats.cox import PartialLikelihood, Ties
from oncograph.stats.curves import kaplan_meier
from oncograph.stats.newton import newton
from oncograph.stats.outcome import Array, Outcome

# The ridge that holds coefficients finite where the likelihood has no maximum.
_RESCUE_L2 = 1.0


@dataclass(frozen=True)
class CoxFit:
    """Coefficients and their covariance. A redundant column has coefficient 0 and NaN variance.

    `separated` says that the likelihood had no maximum, so a ridge was added.
    """

    coefficients: Array
    covariance: Array
    separated: bool


def _independent_columns(information: Array, scale: float) -> list[int]:
    """Keep each column that those before it do not already explain, as R does."""
    kept: list[int] = []
    for column in range(len(information)):
        trial = [*kept, column]
        if np.linalg.eigvalsh(information[np.ix_(trial, trial)])[0] > 1e-9 * scale:
            kept = trial
    return kept


def fit_cox(x: Array, outcome: Outcome, ties: Ties = "efron", l2: float = 0.0) -> CoxFit:
    """Maximise the partial likelihood minus `l2 / 2 * |standardised coefficients|^2`."""
    columns = x.shape[1]
    coefficients, covariance = np.zeros(columns), np.full((columns, columns), np.nan)
    if not columns:
        return CoxFit(coefficients, covariance, False)
    spread = x.std(axis=0)
    spread[spread < 1e-12] = 1
    standard = (x - x.mean(axis=0)) / spread
    likelihood = PartialLikelihood(outcome, ties)
    _, information = likelihood.score_and_information(np.zeros(len(x)), standard)
    kept = _independent_columns(information + l2 * np.eye(columns), max(likelihood.events, 1))
    if not kept:
        return CoxFit(coefficients, covariance, False)
    solution = newton(likelihood, standard[:, kept], l2, np.zeros(len(x)))
    if solution is None:
        rescued = fit_cox(x, outcome, ties, 2 * l2 + _RESCUE_L2)
        return CoxFit(rescued.coefficients, rescued.covariance, True)
    coefficients[kept] = solution[0] / spread[kept]
    covariance[np.ix_(kept, kept)] = solution[1] / np.outer(spread[kept], spread[kept])
    return CoxFit(coefficients, covariance, False)


def schoenfeld_test(x: Array, outcome: Outcome, ties: Ties = "efron") -> tuple[Array, float]:
    """P-values for proportional hazards: one for each column of `x`, and one for all together.

    This is the score test for adding `x * g(t)` to the Cox model, with `g` one minus the
    Kaplan-Meier curve, as in `cox.zph` of R's survival 3.
    """
    fit = fit_cox(x, outcome, ties)
    used = np.flatnonzero(np.isfinite(np.diag(fit.covariance)))
    p_values = np.full(x.shape[1], np.nan)
    clock = 1 - kaplan_meier(outcome).at(outcome.time, just_before=True)
    clock -= clock[outcome.event].mean()
    if fit.separated or not len(used) or not clock[outcome.event].any():
        return p_values, np.nan

    risk = x @ fit.coefficients
    standard = (x[:, used] - x[:, used].mean(axis=0)) / x[:, used].std(axis=0)
    (_, plain), (score, cross), (_, timed) = (
        PartialLikelihood(outcome, ties, clock**power).score_and_information(risk, standard)
        for power in range(3)
    )
    variance = timed - cross @ np.linalg.solve(plain, cross)
    if np.linalg.eigvalsh(variance)[0] < 1e-10:
        return p_values, np.nan
    p_values[used] = chdtrc(1, score**2 / np.diag(variance))
    return p_values, float(chdtrc(len(used), score @ np.linalg.solve(variance, score)))
