"""Baseline hazards, and the step functions that scikit-survival's scorers call."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from oncograph.stats.cox import baseline_hazard
from oncograph.stats.curves import step_values
from oncograph.stats.outcome import Array, Outcome


@dataclass(frozen=True)
class BaselineHazard:
    """Breslow's cumulative hazard at risk 0, which is known up to the time `end`.

    `events` counts the events at each of the `times`.
    """

    times: Array
    cumulative: Array
    events: Array
    end: float

    @classmethod
    def fit(cls, outcome: Outcome, risk: Array, end: float) -> "BaselineHazard":
        events = np.unique(outcome.time[outcome.event], return_counts=True)[1]
        return cls(*baseline_hazard(outcome, risk), events, end if len(outcome) else -1.0)


@dataclass(frozen=True)
class CompetingRisk:
    """A Cox model of the competing event, on centred covariates."""

    coefficients: Array
    baselines: list[BaselineHazard]


@dataclass(frozen=True)
class StepFunction:
    """A curve that is `start` until the first of the times `x`, and `y` from each of them on."""

    x: Array
    y: Array
    start: float

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, times: ArrayLike) -> Array | float:
        at = np.asarray(times, float)
        values = np.where(at <= self.x[-1], step_values(self.x, self.y, at, self.start), np.nan)
        return values if at.ndim else float(values)
