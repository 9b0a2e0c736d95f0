"""What all survival estimators share: a risk score, a baseline hazard and risk groups."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from oncograph.cohort.endpoints import TimeUnit
from oncograph.errors import FitError, InputError, examples
from oncograph.models.columns import as_table, column, labels
from oncograph.models.estimator import Model
from oncograph.models.reading import Reading
from oncograph.stats.concordance import harrell_c
from oncograph.stats.cox import Ties, baseline_hazard, cumulative_incidence
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox

RISK_GROUPS = ("low", "intermediate", "high")
# The ridge of the clinical model that networks start from, and of the competing event's model.
START_L2 = 20.0


def _baselines(outcome: Outcome, risk: Array) -> list[list[Array]]:
    return [list(baseline_hazard(outcome[rows], risk[rows])) for rows in outcome.strata()]


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalModel(Model):
    """A proportional hazards model.

    `y` is a structured array of event and time, with a field `entry` for delayed entry. Where a
    field `competing` marks competing events, a second Cox model, on the covariates, learns their
    hazard, and survival is one minus the cumulative incidence.

    Parameters
    ----------
    strata : a column whose groups each get a baseline hazard of their own.
    ties : how the likelihood treats events at the same time.
    time_unit : the unit of the times in `y`, saved with the model.
    """

    strata: str | None = None
    ties: Ties = "efron"
    time_unit: TimeUnit | None = None

    @property
    def _label_columns(self) -> list[str]:
        return [self.strata] if self.strata else []

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        """Learn the risk score, and return the training patients' scores."""
        raise NotImplementedError

    def _risk(self, X: pd.DataFrame, covariates: Array, reading: Reading | None) -> Array:
        raise NotImplementedError

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        X = self._start_fit(X, y)
        self.strata_ = (
            sorted(labels(column(X, self.strata)).dropna().unique()) if self.strata else []
        )
        outcome = Outcome.from_structured(y, self._strata_of(X))
        if not outcome.event.any():
            raise FitError("There are no events among the training patients. A model needs some.")

        covariates = self.encoder_.transform(X)
        risk = self._fit(X, covariates, outcome)
        if not np.isfinite(risk).all() or np.ptp(risk) < 1e-7:
            raise FitError(
                "The fit gives every patient the same risk, or none. Check that the inputs vary; "
                "for a network, try a lower learning_rate or fewer epochs."
            )
        self.mean_risk_ = float(risk.mean())
        risk = risk - self.mean_risk_
        self.baselines_ = _baselines(outcome, risk)
        self.competing_: dict[str, Any] | None = None
        if "competing" in (y.dtype.names or ()):
            rival = replace(outcome, event=outcome.competing)
            beta = fit_cox(covariates, rival, self.ties, START_L2).coefficients
            baselines = _baselines(rival, (covariates - self.encoder_.mean) @ beta)
            self.competing_ = {"coefficients": beta, "baselines": baselines}
        self.follow_up_ = np.quantile(outcome.time, [0.25, 0.5, 0.75, 1])
        # The margin keeps rounding from moving a patient who lies on a cut across it.
        self.cuts_ = np.quantile(risk, [1 / 3, 2 / 3]) + 1e-5
        return self

    def _strata_of(self, X: pd.DataFrame) -> Array:
        if not self.strata:
            return np.zeros(len(X), int)
        cells = labels(column(X, self.strata))
        code = pd.Index(self.strata_).get_indexer(cells)
        if (code < 0).any():
            raise InputError(
                f"{self.strata!r} is unknown or new for {examples(X.index[code < 0])}. "
                f"Give one of {examples(self.strata_, 10)}."
            )
        return np.asarray(code)

    def predict_risk(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        check_is_fitted(self, "cuts_")
        X = as_table(X)
        return self._risk(X, self.encoder_.transform(X), reading) - self.mean_risk_

    def predict(self, X: pd.DataFrame) -> Array:
        """Each patient's log hazard relative to the average training patient."""
        with Reading() as reading:
            return self.predict_risk(X, reading)

    def predict_survival(self, X: pd.DataFrame, times: ArrayLike) -> pd.DataFrame:
        """The probability of no event by each time: patients in rows, `times` in columns.

        Times are in the unit of the training data. Past its last follow-up they give NaN.
        """
        return self.survival_from_risk(X, self.predict(X), times)

    def survival_from_risk(self, X: pd.DataFrame, risk: Array, times: ArrayLike) -> pd.DataFrame:
        """`predict_survival` for risks that are already at hand."""
        X, at = as_table(X), np.atleast_1d(times)
        strata, survival = self._strata_of(X), np.empty((len(X), len(at)))
        causes = [(self.baselines_, risk)]
        if self.competing_:
            centred = self.encoder_.transform(X) - self.encoder_.mean
            causes.append((self.competing_["baselines"], centred @ self.competing_["coefficients"]))
        for stratum in np.unique(strata):
            rows = strata == stratum
            hazards = [(*baselines[stratum], scores[rows]) for baselines, scores in causes]
            survival[rows] = 1 - cumulative_incidence(hazards, at)
        return pd.DataFrame(np.where(at <= self.follow_up_[-1], survival, np.nan), X.index, at)

    def predict_incidence(self, X: pd.DataFrame, times: ArrayLike) -> pd.DataFrame:
        """The probability of the event by each time, allowing for any competing event."""
        return 1 - self.predict_survival(X, times)

    def predict_risk_group(self, X: pd.DataFrame) -> Array:
        """`low`, `intermediate` or `high`, by the thirds of the training patients' risks."""
        return self.group_from_risk(self.predict(X))

    def group_from_risk(self, risk: Array) -> Array:
        return np.asarray(np.array(RISK_GROUPS)[np.searchsorted(self.cuts_, risk)])

    def score(self, X: pd.DataFrame, y: Array) -> float:
        """Harrell's C, from pairs within a stratum."""
        risk = self.predict(X)
        return harrell_c(Outcome.from_structured(y, self._strata_of(as_table(X))), risk)
