"""ROC curves for the event by a given time, with cases and controls weighted as in `accuracy`."""

from dataclasses import dataclass

import numpy as np

from oncograph.stats.accuracy import cases_and_controls
from oncograph.stats.concordance import Estimate
from oncograph.stats.outcome import Array, Outcome


@dataclass(frozen=True)
class Roc:
    """The rates among those whose risk is at or above each threshold, from the highest down.

    The variance of `auc` takes the censoring weights as known, which errs on the wide side.
    """

    thresholds: Array
    false_positive_rate: Array
    true_positive_rate: Array
    auc: Estimate


def roc_curve(outcome: Outcome, risk: Array, horizon: float) -> Roc | None:
    """None where nobody is known to have had the event by `horizon`, or nobody not to."""
    ((cases, controls),) = cases_and_controls(outcome, outcome, np.array([horizon]))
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
