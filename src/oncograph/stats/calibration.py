"""Predicted probabilities against what happened: calibration groups, and net benefit."""

from dataclasses import dataclass

import numpy as np

from oncograph.stats.accuracy import observed_risk
from oncograph.stats.curves import Z_95, event_free_curve, step_values
from oncograph.stats.outcome import Array, Outcome


@dataclass(frozen=True)
class ObservedRisk:
    """The share of a group that had the event by a horizon, with its 95% interval.

    Where the group's follow-up ends earlier, `followed` is false: `value` is then the risk so far,
    and `high` allows for everyone who was still free of the event to have had it since.
    """

    value: float
    low: float
    high: float
    followed: bool


def _wilson(share: float, patients: float) -> tuple[float, float]:
    pull = Z_95**2 / patients
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def observed_with_interval(outcome: Outcome, horizon: float) -> ObservedRisk:
    """Wilson's interval, on as many uncensored patients as would give the curve's variance.

    Unlike Greenwood's own interval, it keeps a width where none or all of a group had the event.
    """
    curve = event_free_curve(outcome)
    risk = 1 - float(curve.at(horizon))
    variance = float(step_values(curve.time, curve.variance, horizon, 0.0))
    if variance > 1e-12:
        patients = risk * (1 - risk) / variance
    else:
        patients = max(int((outcome.any_event.event | (outcome.time >= horizon)).sum()), 1)
    low, high = _wilson(risk, patients)
    followed = bool(np.isfinite(observed_risk(outcome, horizon)))
    return ObservedRisk(risk, low, high if followed else 1.0, followed)


def quantile_groups(values: Array, count: int) -> list[Array]:
    """The rows of up to `count` groups of like size, lowest values first. Ties stay together."""
    cuts = np.quantile(values, np.arange(1, count) / count)
    group = np.searchsorted(cuts, values)
    return [np.flatnonzero(group == number) for number in np.unique(group)]


def net_benefit(outcome: Outcome, predicted: Array, horizon: float, thresholds: Array) -> Array:
    """Of treating whoever has a probability at or above each threshold (Vickers et al. 2008).

    It is `true positives - false positives * threshold / (1 - threshold)`, as shares of all
    patients, and NaN where the follow-up of those treated ends before the horizon.
    """
    by_risk = outcome[np.argsort(-predicted)]
    treated = np.searchsorted(np.sort(-predicted), -thresholds, side="right")
    risks = {count: observed_risk(by_risk[:count], horizon) for count in set(treated) if count}
    risk = np.array([risks.get(count, 0.0) for count in treated])
    return np.asarray(treated / len(outcome) * (risk - (1 - risk) * thresholds / (1 - thresholds)))
