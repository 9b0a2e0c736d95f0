"""The Cox partial likelihood, its derivatives and the Breslow baseline hazard.

With `w = exp(risk)`, each of the `d` events at a time `t` adds one term

    risk_i - log(sum of w over those at risk at t - f * sum of w over the events at t)

where `f` runs through `0, 1/d, ..., (d-1)/d` for Efron ties and is 0 for Breslow ties.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from oncograph.stats.curves import step_values
from oncograph.stats.outcome import Array, Outcome

Ties = Literal["efron", "breslow"]

# Risks further than this below the largest would underflow and empty a risk set.
_RISK_RANGE = 300.0


def _sum_by(group: Array, values: Array, groups: int) -> Array:
    if values.ndim == 1:
        return np.bincount(group, values, groups)
    members = np.ones(len(group)), group, np.arange(len(group) + 1)
    return np.asarray(sparse.csc_array(members, shape=(groups, len(group))) @ values)


def _ticks(time: Array) -> Array:
    """Small whole numbers in the order of the times. Days already are, which spares a sort."""
    if (
        time.max() < min(100 * len(time), 2**16)
        and ((whole := time.astype(np.uint16)) == time).all()
    ):
        return whole
    ranks = np.unique(time, return_inverse=True)[1]
    return ranks.astype(np.min_scalar_type(len(time)))


class RiskSets:
    """Who is at risk at each event time of one stratum. Built once, reused for every step."""

    def __init__(self, outcome: Outcome, ties: Ties) -> None:
        ticks, events = _ticks(outcome.time), outcome.event.nonzero()[0]
        self.events = events[ticks[events].argsort(kind="stable")]
        counts = np.bincount(ticks[events], minlength=int(ticks.max()) + 1)
        tied = counts[counts > 0]
        first_term = tied.cumsum() - tied
        # Patient i is at risk at times[start[i]:stop[i]].
        self.start, self.stop = np.zeros(len(ticks), np.intp), (counts > 0).cumsum().take(ticks)
        self.times, self.term_time = (
            outcome.time[self.events[first_term]],
            self.stop[self.events] - 1,
        )
        self.delayed = outcome.entry.max() >= self.times[0]
        if self.delayed:
            self.start = self.times.searchsorted(outcome.entry, side="right")
        place_in_tie = np.arange(len(events)) - first_term[self.term_time]
        self.fraction = place_in_tie * (ties == "efron") / tied[self.term_time]

    def sums(self, values: Array) -> Array:
        """For each term, the tie-corrected sum of per-patient values over its risk set."""
        count = len(self.times)
        change = _sum_by(self.stop, values, count + 1)
        if self.delayed:
            change -= _sum_by(self.start, values, count + 1)
        at_risk = np.cumsum(change[:0:-1], axis=0)[::-1]
        tied = _sum_by(self.term_time, values[self.events], count)
        return np.asarray(at_risk[self.term_time] - (tied[self.term_time].T * self.fraction).T)

    def spread(self, terms: Array) -> Array:
        """For each patient, the sum over the terms that hold them: the transpose of `sums`."""
        running = np.concatenate([[0.0], np.cumsum(np.bincount(self.term_time, terms))])
        total = running[self.stop] - running[self.start] if self.delayed else running[self.stop]
        total[self.events] -= np.bincount(self.term_time, terms * self.fraction)[self.term_time]
        return np.asarray(total)

    def weights(self, risk: Array) -> tuple[Array, Array]:
        """Relative hazards scaled to at most 1, and each term's sum of them."""
        weight = np.exp(np.maximum(risk - risk.max(), -_RISK_RANGE))
        # With delayed entry the sums are differences, which rounding can push below their floor.
        floor = weight[self.events] * (1 - self.fraction)
        return weight, np.maximum(self.sums(weight), floor)


class PartialLikelihood:
    """The stratified partial likelihood of one set of patients, as a function of their risks.

    `emphasis` scales the term of each patient's event, and must be equal for tied events.
    """

    def __init__(
        self, outcome: Outcome, ties: Ties = "efron", emphasis: Array | None = None
    ) -> None:
        self.events = int(outcome.event.sum())
        self._strata = []
        several = (outcome.stratum != outcome.stratum[:1]).any()
        parts: list[Array | slice] = [*outcome.strata()] if several else [slice(None)]
        for rows in parts:
            if outcome.event[rows].any():
                sets = RiskSets(outcome[rows] if several else outcome, ties)
                scale = (
                    np.ones(len(sets.events)) if emphasis is None else emphasis[rows][sets.events]
                )
                self._strata.append((rows, sets, scale))

    def loss_and_gradient(self, risk: Array) -> tuple[float, Array]:
        """The negative log partial likelihood, summed over events, and its gradient in `risk`."""
        loss, gradient = 0.0, np.zeros(len(risk))
        for rows, sets, scale in self._strata:
            own = risk[rows].astype(float)
            weight, total = sets.weights(own)
            loss += float(scale @ (np.log(total) + own.max() - own[sets.events]))
            residual = weight * sets.spread(scale / total)
            residual[sets.events] -= scale
            gradient[rows] = residual
        return loss, gradient

    def score_and_information(self, risk: Array, x: Array) -> tuple[Array, Array]:
        """The score (p,) and information (p, p) for the columns of `x` (patients, p)."""
        score, information = np.zeros(x.shape[1]), np.zeros((x.shape[1], x.shape[1]))
        for rows, sets, scale in self._strata:
            own = x[rows]
            hazard, total = sets.weights(risk[rows])
            mean = sets.sums(own * hazard[:, None]) / total[:, None]
            score += scale @ (own[sets.events] - mean)
            expected = hazard * sets.spread(scale / total)
            information += (own.T * expected) @ own - (mean.T * scale) @ mean
        return score, information


def baseline_hazard(outcome: Outcome, risk: Array) -> tuple[Array, Array]:
    """Breslow's estimate for one stratum: event times, and the cumulative hazard at risk 0."""
    if not outcome.event.any():
        return np.empty(0), np.empty(0)
    sets = RiskSets(outcome, "breslow")
    _, total = sets.weights(risk)
    return sets.times, np.cumsum(np.bincount(sets.term_time, 1 / total)) * np.exp(-risk.max())


def cumulative_incidence(causes: Sequence[tuple[Array, ...]], times: Array) -> Array:
    """The chance of the first cause by each time, shape (patients, times).

    Each cause is its baseline's event times and cumulative hazard, and the patients' risks. At
    each step, those who leave are shared among the causes in proportion to their hazards.
    """
    ratios = [np.exp(np.minimum(risk, _RISK_RANGE))[:, None] for *_, risk in causes]
    grid = times if len(causes) == 1 else np.unique(np.concatenate([c[0] for c in causes]))
    hazards = [
        ratio * step_values(steps, values, grid, 0.0)
        for ratio, (steps, values, _) in zip(ratios, causes, strict=True)
    ]
    gone = -np.expm1(-np.sum(hazards, axis=0))
    if len(causes) == 1:
        return np.asarray(gone)
    rises = np.diff(hazards, prepend=0)
    running = np.cumsum(
        np.diff(gone, prepend=0) * rises[0] / np.maximum(rises.sum(axis=0), 1e-300), axis=1
    )
    return np.pad(running, ((0, 0), (1, 0)))[:, np.searchsorted(grid, times, side="right")]
