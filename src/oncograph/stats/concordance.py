"""Harrell's C in O(n log n), with delayed entry, strata and a standard error.

A pair counts when one patient has an event while the other is at risk and has none at that time.
It scores 1 if the first has the higher risk, and one half for equal risks.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array, Outcome


def _lower_in_prefix(ranks: Array, stop: Array, rank: Array) -> Array:
    """For each query, how many of `ranks[:stop]` are below `rank`; a tie counts one half.

    A wavelet matrix: every query narrows its range by one bit of the ranks at a time.
    """
    start, lower = np.zeros_like(stop), np.zeros_like(stop)
    for bit in reversed(range(int(max(ranks.max(), rank.max())).bit_length())):
        clear = (ranks >> bit) & 1 == 0
        before = np.concatenate([[0], np.cumsum(clear)])
        is_set = (rank >> bit) & 1 == 1
        clear_start, clear_stop = before[start], before[stop]
        lower += is_set * (clear_stop - clear_start)
        start = np.where(is_set, before[-1] + start - clear_start, clear_start)
        stop = np.where(is_set, before[-1] + stop - clear_stop, clear_stop)
        ranks = np.concatenate([ranks[clear], ranks[~clear]])
    return np.asarray(lower + (stop - start) / 2)


def _among_smaller_keys(keys: Array, ranks: Array, bound: Array, rank: Array) -> Array:
    """Among those with `keys < bound`: how many rank below `rank`, and how many there are."""
    order = np.argsort(keys, kind="stable")
    stop = np.searchsorted(keys[order], bound)
    return np.array([_lower_in_prefix(ranks[order], stop, rank), stop])


def pair_counts(outcome: Outcome, risk: Array, *, as_survivor: bool = False) -> Array:
    """Each patient's concordant and comparable pairs, shape (2, patients).

    They are the pairs in which the patient has the event or, with `as_survivor`, outlasts it.
    """
    counts = np.zeros((2, len(outcome)))
    for rows in outcome.strata():
        part, ranks = outcome[rows], np.unique(risk[rows], return_inverse=True)[1]
        event = part.event
        if not event.any():
            continue
        # One integer clock, on which censoring and entry come just after events at that time.
        times, tick = np.unique(part.time, return_inverse=True)
        leave = 2 * tick + ~event
        enter = 2 * np.searchsorted(times, part.entry, side="right") - 1
        if as_survivor:
            ranks = ranks.max() - ranks
            found = _among_smaller_keys(leave[event], ranks[event], leave, ranks)
            if part.delayed:
                found -= _among_smaller_keys(leave[event], ranks[event], enter, ranks)
            counts[:, rows] = found
        else:
            found = _among_smaller_keys(-leave, ranks, -leave[event], ranks[event])
            if part.delayed:
                found -= _among_smaller_keys(-enter, ranks, -leave[event], ranks[event])
            counts[:, rows[event]] = found
    return counts


def harrell_c(outcome: Outcome, risk: Array) -> float:
    """The share of comparable pairs that `risk` orders rightly; NaN where there is none."""
    concordant, comparable = pair_counts(outcome, risk).sum(axis=1)
    return float(concordant / comparable) if comparable else np.nan


@dataclass(frozen=True)
class Estimate:
    """A statistic with each patient's influence on it (the infinitesimal jackknife)."""

    value: float
    influence: Array

    @property
    def standard_error(self) -> float:
        return float(np.linalg.norm(self.influence))

    @property
    def interval(self) -> tuple[float, float]:
        margin = Z_95 * self.standard_error
        return self.value - margin, self.value + margin

    @classmethod
    def mean(cls, estimates: Iterable["Estimate"]) -> "Estimate":
        """The mean of those that have a value."""
        listed = list(estimates)
        known = [one for one in listed if np.isfinite(one.value)] or listed
        values, influences = [one.value for one in known], [one.influence for one in known]
        return cls(float(np.mean(values)), np.mean(influences, axis=0))

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference of two statistics of the same patients."""
        return Estimate(self.value - other.value, self.influence - other.influence)


def harrell_c_estimate(outcome: Outcome, risk: Array) -> Estimate:
    """Harrell's C with the variance that R's `survival::concordance` gives."""
    concordant, comparable = pair_counts(outcome, risk) + pair_counts(
        outcome, risk, as_survivor=True
    )
    if not comparable.any():
        return Estimate(np.nan, np.full(len(outcome), np.nan))
    value = concordant.sum() / comparable.sum()
    return Estimate(float(value), (concordant - value * comparable) / (comparable.sum() / 2))
