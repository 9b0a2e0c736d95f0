"""Hazard ratios and odds ratios with their intervals, and a test of interaction."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, ndtr

from oncograph.stats.binary import log_loss
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox, fit_logistic, logistic_design


@dataclass(frozen=True)
class Effects:
    """Each column's log hazard or log odds ratio. It is NaN where the others determine the column.

    `separated` says that the likelihood had no maximum, so a ridge was added.
    """

    log_ratios: Array
    standard_errors: Array
    log_likelihood: float
    separated: bool

    @property
    def ratios(self) -> Array:
        """Shape (3, columns): the ratios, and the two ends of Wald's 95% intervals."""
        margins = np.outer([0, -Z_95, Z_95], self.standard_errors)
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(self.log_ratios + margins))

    @property
    def p_values(self) -> Array:
        return np.asarray(2 * ndtr(-np.abs(self.log_ratios / self.standard_errors)))


def regress(x: Array, outcome: Outcome, *, binary: bool) -> Effects:
    """A stratified Cox model or, if `binary`, a logistic one with an intercept for each stratum."""
    if binary:
        fit = fit_logistic(x, outcome)
        loss, _ = log_loss(logistic_design(x, outcome) @ fit.coefficients, outcome.event)
    else:
        fit = fit_cox(x, outcome)
        loss, _ = PartialLikelihood(outcome).loss_and_gradient(x @ fit.coefficients)
    own = slice(len(fit.coefficients) - x.shape[1], None)
    errors = np.sqrt(np.diag(fit.covariance))[own]
    log_ratios = np.where(np.isnan(errors), np.nan, fit.coefficients[own])
    return Effects(log_ratios, errors, -loss, fit.separated)


def subgroup_effects(
    score: Array, subgroup: Array, covariates: Array, outcome: Outcome, *, binary: bool
) -> tuple[Effects, float]:
    """The effect of `score` in each subgroup, in sorted order, and the p-value for their equality.

    Subgroups have their own baselines and share the covariates' effects. The p-value is that of the
    likelihood ratio against one effect of `score` for all.
    """
    levels, code = np.unique(subgroup, return_inverse=True)
    outer = np.unique(outcome.stratum, return_inverse=True)[1]
    outcome = replace(outcome, stratum=outer * len(levels) + code)
    if binary:
        # A stratum of one class says nothing about effects, and its intercept has no maximum.
        mixed = np.intersect1d(outcome.stratum[outcome.event], outcome.stratum[~outcome.event])
        rows = np.isin(outcome.stratum, mixed)
        score, code, covariates, outcome = score[rows], code[rows], covariates[rows], outcome[rows]
    if not outcome.event.any():
        unknown = np.full(len(levels), np.nan)
        return Effects(unknown, unknown, np.nan, False), np.nan

    slopes = score[:, None] * (code[:, None] == np.arange(len(levels)))
    apart = regress(np.hstack([slopes, covariates]), outcome, binary=binary)
    alike = regress(np.column_stack([score, covariates]), outcome, binary=binary)
    own = slice(len(levels))
    effects = replace(
        apart, log_ratios=apart.log_ratios[own], standard_errors=apart.standard_errors[own]
    )
    freedom = np.isfinite(effects.log_ratios).sum() - 1
    statistic = max(2 * (apart.log_likelihood - alike.log_likelihood), 0)
    return effects, float(chdtrc(freedom, statistic)) if freedom > 0 else np.nan
