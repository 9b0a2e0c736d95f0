"""Kaplan-Meier curves and the log-rank test, with delayed entry."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

from oncograph.stats.outcome import Array, Outcome

Z_95 = float(ndtri(0.975))
_BLOCK = 1024


def step_values(
    steps: Array, values: Array, at: ArrayLike, start: float, *, just_before: bool = False
) -> Array:
    """Evaluate a right-continuous step function, or its left limit."""
    passed = np.searchsorted(steps, np.asarray(at), side="left" if just_before else "right")
    return np.asarray(np.concatenate([[start], values])[passed])


@dataclass(frozen=True)
class Curve:
    """Survival after each event time, its variance, and a pointwise 95% band on the log scale."""

    time: Array
    survival: Array
    variance: Array
    low: Array
    high: Array

    def at(self, times: ArrayLike, *, just_before: bool = False) -> Array:
        return step_values(self.time, self.survival, times, 1.0, just_before=just_before)


def kaplan_meier(outcome: Outcome) -> Curve:
    times, events = np.unique(outcome.time[outcome.event], return_counts=True)
    at_risk = outcome.at_risk(times)
    survival = np.cumprod(1 - events / at_risk)
    error = np.sqrt(np.cumsum(events / (at_risk * np.maximum(at_risk - events, 1))))
    spread = np.exp(Z_95 * error)
    band = survival / spread, np.minimum(survival * spread, 1)
    return Curve(times, survival, (survival * error) ** 2, *band)


def _aalen_johansen(outcome: Outcome) -> Curve:
    """One minus the cumulative incidence, with the delta method's variance."""
    ended = outcome.any_event
    times, place, leaving = np.unique(
        ended.time[ended.event], return_inverse=True, return_counts=True
    )
    events, at_risk = np.bincount(place, outcome.event[ended.event]), outcome.at_risk(times)
    reached = kaplan_meier(ended).at(times, just_before=True)
    rise = reached * events / at_risk
    incidence = np.cumsum(rise)

    # Each time adds to the variance a term that is quadratic in the incidence still to come.
    greenwood = leaving / (at_risk * np.maximum(at_risk - leaving, 1))
    constant = rise * (reached - rise + 2 * incidence) / at_risk + greenwood * incidence**2
    linear = -2 * (rise / at_risk + greenwood * incidence)
    terms = np.cumsum([constant, linear, greenwood], axis=1)
    variance = np.maximum(terms[0] + terms[1] * incidence + terms[2] * incidence**2, 0)

    times, incidence, variance = (values[rise > 0] for values in (times, incidence, variance))
    spread = np.exp(Z_95 * np.sqrt(variance) / incidence)
    band = 1 - np.minimum(incidence * spread, 1), 1 - incidence / spread
    return Curve(times, 1 - incidence, variance, *band)


def event_free_curve(outcome: Outcome) -> Curve:
    """Kaplan-Meier or, with competing events, one minus Aalen and Johansen's incidence."""
    return _aalen_johansen(outcome) if outcome.competing.any() else kaplan_meier(outcome)


def log_rank(outcome: Outcome, group: Array) -> float:
    """The p-value for equal hazards in all groups, within strata. NaN where nothing is compared."""
    labels = np.unique(group)
    excess, variance = np.zeros(len(labels)), np.zeros((len(labels), len(labels)))
    for rows in outcome.strata():
        times, events = np.unique(outcome.time[rows][outcome.event[rows]], return_counts=True)
        members = [outcome[rows[group[rows] == label]] for label in labels]
        at_risk = np.array([member.at_risk(times) for member in members])
        total = at_risk.sum(axis=0)
        share = at_risk / total
        excess += np.array([member.event.sum() for member in members]) - share @ events
        weighted = share * events * (total - events) / np.maximum(total - 1, 1)
        variance += np.diag(weighted.sum(axis=1)) - weighted @ share.T
    freedom = np.linalg.matrix_rank(variance, rtol=1e-9)
    statistic = excess @ np.linalg.pinv(variance, rtol=1e-9) @ excess
    return float(chdtrc(freedom, statistic)) if freedom else np.nan


def median_split(values: Array) -> Array:
    """Who is above the median of each row. Where none is, those at the median count as above."""
    median = np.median(values, axis=-1, keepdims=True)
    above = values > median
    return np.asarray(np.where(above.any(axis=-1, keepdims=True), above, values >= median))


def log_rank_rows(outcome: Outcome, marked: Array) -> tuple[Array, Array]:
    """Many two-group log-rank tests: one for each row of `marked` (tests, patients).

    Returns z, which is positive where the marked patients do worse, and the p-value.
    """
    excess, variance = np.zeros((2, len(marked)))
    for rows in outcome.strata():
        part = outcome[rows]
        times, events = np.unique(part.time[part.event], return_counts=True)
        total = part.at_risk(times)
        spread = events * (total - events) / np.maximum(total - 1, 1)
        for start in range(0, len(marked), _BLOCK):
            block = slice(start, start + _BLOCK)
            members = marked[block][:, rows]
            at_risk = _from_then_on(members, part.time, times)
            if part.delayed:
                at_risk -= _from_then_on(members, part.entry, times)
            share = at_risk / total
            excess[block] += members[:, part.event].sum(axis=1) - share @ events
            variance[block] += (share * (1 - share)) @ spread
    z = excess / np.sqrt(np.where(variance > 1e-12, variance, np.nan))
    return z, chdtrc(1, z**2)


def _from_then_on(members: Array, clock: Array, times: Array) -> Array:
    """For each row, how many members have `clock` at or after each of `times`."""
    order = np.argsort(-clock)
    running = np.pad(np.cumsum(members[:, order], axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    return running[:, np.searchsorted(-clock[order], -times, side="right")]
