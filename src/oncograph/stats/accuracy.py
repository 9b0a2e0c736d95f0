"""Measures of accuracy that weight each patient by the chance of being observed.

That chance comes from a `reference` sample, usually the training patients. Without delayed entry
it is the Kaplan-Meier estimate of staying uncensored, and the results equal scikit-survival's.
A measure is NaN where follow-up does not reach far enough to estimate it. A patient with a
competing event is known never to have the event.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oncograph.stats.concordance import Estimate, pair_counts
from oncograph.stats.curves import event_free_curve, kaplan_meier
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox


def observation_weights(reference: Outcome, times: Array) -> Array:
    """One over the chance that a survivor is under observation just after each time; or NaN."""
    watched = reference.at_risk(np.nextafter(times, np.inf)) / len(reference)
    return np.asarray(
        kaplan_meier(reference.any_event).at(times) / np.where(watched > 0, watched, np.nan)
    )


def _case_weights(reference: Outcome, outcome: Outcome, is_case: Array) -> Array:
    # An event before anyone in the reference had entered cannot be weighted, and is left out.
    seen = is_case & (outcome.time >= reference.entry.min())
    return np.where(seen, observation_weights(reference, outcome.time), 0)


def uno_c(reference: Outcome, outcome: Outcome, risk: Array, horizon: float) -> float:
    """Uno's C over the pairs whose event comes before `horizon`."""
    weights = _case_weights(reference, outcome, outcome.event & (outcome.time < horizon))
    concordant, comparable = pair_counts(outcome, risk) @ weights**2
    return float(concordant / comparable) if comparable else np.nan


def _cases_and_controls(reference: Outcome, outcome: Outcome, times: Array) -> Iterator[Array]:
    """For each time, the weights (2, patients) of those known to have had the event, and not to."""
    ended = _case_weights(reference, outcome, outcome.event | outcome.competing)
    for time, weight in zip(times, observation_weights(reference, times), strict=True):
        past = np.where(outcome.time <= time, ended, 0)
        watched = weight * ((outcome.entry <= time) & (outcome.time > time))
        yield np.array([past * outcome.event, past * outcome.competing + watched])


@dataclass(frozen=True)
class Roc:
    """The rates among those whose risk is at or above each threshold, from the highest down.

    The variance of `auc` takes the censoring weights as known, which errs on the wide side.
    """

    thresholds: Array
    false_positive_rate: Array
    true_positive_rate: Array
    auc: Estimate


def roc_curve(reference: Outcome, outcome: Outcome, risk: Array, horizon: float) -> Roc | None:
    """None where nobody is known to have had the event by `horizon`, or nobody not to."""
    ((cases, controls),) = _cases_and_controls(reference, outcome, np.array([horizon]))
    if not (cases.sum() > 0 and controls.sum() > 0):
        return None
    cases, controls = cases / cases.sum(), controls / controls.sum()
    descending, rank = np.unique(-risk, return_inverse=True)
    true_positives, false_positives = (
        np.concatenate([[0], np.cumsum(np.bincount(rank, weights))])
        for weights in (cases, controls)
    )
    # Each patient's share of the other class that they are rightly ordered with; ties count half.
    as_case = 1 - (false_positives[rank] + false_positives[rank + 1]) / 2
    as_control = (true_positives[rank] + true_positives[rank + 1]) / 2
    auc = float(cases @ as_case)
    influence = cases * (as_case - auc) + controls * (as_control - auc)
    thresholds = np.concatenate([[np.inf], -descending])
    return Roc(thresholds, false_positives, true_positives, Estimate(auc, influence))


def cumulative_auc(reference: Outcome, outcome: Outcome, risk: Array, horizon: float) -> float:
    """How well `risk` tells those with an event by `horizon` from those without."""
    curve = roc_curve(reference, outcome, risk, horizon)
    return curve.auc.value if curve else np.nan


def brier_scores(reference: Outcome, outcome: Outcome, survival: Array, times: Array) -> Array:
    """The mean squared error of `survival` (patients, times) at each time."""
    weights = _cases_and_controls(reference, outcome, times)
    errors = [
        cases @ predicted**2 + controls @ (1 - predicted) ** 2
        for (cases, controls), predicted in zip(weights, survival.T, strict=True)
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
    """The estimated share of patients who have the event by `horizon`."""
    survival = float(event_free_curve(outcome).at(horizon))
    return 1 - survival if not survival or outcome.time.max() >= horizon else np.nan
