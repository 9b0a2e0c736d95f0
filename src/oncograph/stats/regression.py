"""Cox and logistic regression on a few columns, and the Schoenfeld test of proportional hazards."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.cox import PartialLikelihood, Ties
from oncograph.stats.curves import kaplan_meier
from oncograph.stats.newton import Likelihood, newton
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


def _maximise(likelihood: Likelihood, x: Array, spread: Array, l2: float, events: int) -> CoxFit:
    """The ridge `l2` acts on the coefficients of `x / spread`."""
    columns, standard = x.shape[1], x / spread
    coefficients, covariance = np.zeros(columns), np.full((columns, columns), np.nan)
    _, information = likelihood.score_and_information(np.zeros(len(x)), standard)
    kept = _independent_columns(information + l2 * np.eye(columns), max(events, 1))
    if not kept:
        return CoxFit(coefficients, covariance, False)
    solution = newton(likelihood, standard[:, kept], l2, np.zeros(len(x)))
    if solution is None:
        return replace(
            _maximise(likelihood, x, spread, 2 * l2 + _RESCUE_L2, events), separated=True
        )
    coefficients[kept] = solution[0] / spread[kept]
    covariance[np.ix_(kept, kept)] = solution[1] / np.outer(spread[kept], spread[kept])
    return CoxFit(coefficients, covariance, False)


def _spread(x: Array) -> Array:
    spread = x.std(axis=0)
    return np.where(spread < 1e-12, 1, spread)


def fit_cox(x: Array, outcome: Outcome, ties: Ties = "efron", l2: float = 0.0) -> CoxFit:
    """Maximise the partial likelihood minus `l2 / 2 * |standardised coefficients|^2`."""
    if not x.shape[1]:
        return CoxFit(np.zeros(0), np.empty((0, 0)), False)
    likelihood = PartialLikelihood(outcome, ties)
    return _maximise(likelihood, x - x.mean(axis=0), _spread(x), l2, likelihood.events)


def logistic_design(x: Array, outcome: Outcome) -> Array:
    """An indicator for each stratum, and then the centred columns of `x`."""
    indicators = outcome.stratum[:, None] == np.unique(outcome.stratum)
    return np.hstack([indicators, x - x.mean(axis=0)])


def fit_logistic(x: Array, outcome: Outcome) -> CoxFit:
    """Logistic regression of the events on `logistic_design`, whose intercepts come first."""
    design, likelihood = logistic_design(x, outcome), LogisticLikelihood(outcome.event)
    return _maximise(likelihood, design, _spread(design), 0.0, int(outcome.event.sum()))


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
