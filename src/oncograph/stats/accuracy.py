"""Measures of accuracy that weight each patient by the chance of being observed.

That chance comes from a `reference` sample, usually the training patients. Without delayed entry
it is the Kaplan-Meier estimate of staying uncensored, and the results equal scikit-survival's.
A measure is NaN where follow-up does not reach far enough to estimate it.
"""

import numpy as np

from oncograph.stats.concordance import pair_counts
from oncograph.stats.curves import kaplan_meier
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox


def observation_weights(reference: Outcome, times: Array) -> Array:
    """One over the chance that a survivor is under observation just after each time; or NaN."""
    watched = reference.at_risk(np.nextafter(times, np.inf)) / len(reference)
    return np.asarray(kaplan_meier(reference).at(times) / np.where(watched > 0, watched, np.nan))


def _case_weights(reference: Outcome, outcome: Outcome, is_case: Array) -> Array:
    # An event before anyone in the reference had entered cannot be weighted, and is left out.
    seen = is_case & (outcome.time >= reference.entry.min())
    return np.where(seen, observation_weights(reference, outcome.time), 0)


def _watched_past(outcome: Outcome, time: float) -> Array:
    return (outcome.entry <= time) & (outcome.time > time)


def uno_c(reference: Outcome, outcome: Outcome, risk: Array, horizon: float) -> float:
    """Uno's C over the pairs whose event comes before `horizon`."""
    weights = _case_weights(reference, outcome, outcome.event & (outcome.time < horizon))
    concordant, comparable = pair_counts(outcome, risk) @ weights**2
    return float(concordant / comparable) if comparable else np.nan


def cumulative_auc(reference: Outcome, outcome: Outcome, risk: Array, horizon: float) -> float:
    """How well `risk` tells those with an event by `horizon` from those who outlast it."""
    weights = _case_weights(reference, outcome, outcome.event & (outcome.time <= horizon))
    controls = np.sort(risk[_watched_past(outcome, horizon)])
    if not len(controls) or not weights.any():
        return np.nan
    below = np.searchsorted(controls, risk) + np.searchsorted(controls, risk, side="right")
    return float(weights @ below / (2 * len(controls) * weights.sum()))


def brier_scores(reference: Outcome, outcome: Outcome, survival: Array, times: Array) -> Array:
    """The mean squared error of `survival` (patients, times) at each time."""
    cases = _case_weights(reference, outcome, outcome.event)
    errors = [
        np.where(outcome.time <= time, cases, 0) @ predicted**2
        + weight * ((1 - predicted[_watched_past(outcome, time)]) ** 2).sum()
        for time, weight, predicted in zip(
            times, observation_weights(reference, times), survival.T, strict=True
        )
    ]
    return np.asarray(np.divide(errors, len(outcome)))


def integrated_brier(reference: Outcome, outcome: Outcome, survival: Array, times: Array) -> float:
    """The mean Brier score from the first of `times` to the last."""
    scores = brier_scores(reference, outcome, survival, times)
    return float(np.trapezoid(scores, times) / (times[-1] - times[0]))


def calibration_slope(outcome: Outcome, risk: Array) -> float:
    """The Cox coefficient of a log-hazard score: 1 is right, and less means too extreme."""
    fit = fit_cox(risk[:, None], outcome)
    usable = np.isfinite(fit.covariance[0, 0]) and not fit.separated
    return float(fit.coefficients[0]) if usable else np.nan


def observed_risk(outcome: Outcome, horizon: float) -> float:
    """One minus the Kaplan-Meier estimate at `horizon`."""
    survival = float(kaplan_meier(outcome).at(horizon))
    return 1 - survival if not survival or outcome.time.max() >= horizon else np.nan
