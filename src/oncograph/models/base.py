"""What all survival estimators share: a risk score, a baseline hazard and risk groups."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from oncograph.cohort.outcomes import TimeUnit
from oncograph.errors import FitError, InputError, examples
from oncograph.models.columns import CovariateEncoder, as_table, column, labels, recognised_columns
from oncograph.stats.concordance import harrell_c
from oncograph.stats.cox import Ties, baseline_hazard
from oncograph.stats.curves import step_values
from oncograph.stats.outcome import Array, Outcome

RISK_GROUPS = ("low", "intermediate", "high")


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalModel(BaseEstimator):  # type: ignore[misc]
    """A proportional hazards model.

    `X` is a DataFrame with a row for each patient. `y` is a structured array of event and time,
    with a field `entry` for delayed entry.

    Parameters
    ----------
    covariates : clinical columns of `X`. None takes the recognised ones, and `[]` takes none.
    strata : a column whose groups each get a baseline hazard of their own.
    ties : how the likelihood treats events at the same time.
    time_unit : the unit of the times in `y`, saved with the model.
    """

    covariates: Sequence[str] | None = None
    strata: str | None = None
    ties: Ties = "efron"
    time_unit: TimeUnit | None = None

    # Each numeric parameter's least and greatest value.
    ranges: ClassVar[dict[str, tuple[float, float]]] = {}

    # The parameters that tuning varies, each on a log scale between two values.
    search_space: ClassVar[dict[str, tuple[float, float]]] = {}

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        """Learn the risk score, and return the training patients' scores."""
        raise NotImplementedError

    def _risk(self, X: pd.DataFrame, covariates: Array) -> Array:
        raise NotImplementedError

    def check_parameters(self) -> None:
        for name, hint in typing.get_type_hints(type(self)).items():
            value = getattr(self, name)
            if typing.get_origin(hint) is Literal and value not in typing.get_args(hint):
                choices = examples(typing.get_args(hint), 10)
                raise InputError(f"{name} cannot be {value!r}. Choose among {choices}.")
            if hint is bool and not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} cannot be {value!r}. Give true or false.")
            if name in self.ranges:
                least, most = self.ranges[name]
                kinds = (int, np.integer) if hint is int else (int, float, np.number)
                if not isinstance(value, kinds) or not least <= value <= most:
                    raise InputError(
                        f"{name} cannot be {value!r}. Give a {'whole ' * (hint is int)}number "
                        f"from {least:,} to {most:,}."
                    )

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        self.check_parameters()
        X = as_table(X)
        if len(X) != len(y):
            raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
        self.strata_ = (
            sorted(labels(column(X, self.strata)).dropna().unique()) if self.strata else []
        )
        outcome = Outcome.from_structured(y, self._strata_of(X))
        if not outcome.event.any():
            raise FitError("There are no events among the training patients. A model needs some.")
        asked = recognised_columns(X) if self.covariates is None else self.covariates
        names = [asked] if isinstance(asked, str) else asked
        self.encoder_ = CovariateEncoder.fit(X, [name for name in names if name != self.strata])

        risk = self._fit(X, self.encoder_.transform(X), outcome)
        if not np.isfinite(risk).all() or np.ptp(risk) < 1e-7:
            raise FitError(
                "The fit gives every patient the same risk, or none. Check that the inputs vary; "
                "for a network, try a lower learning_rate or fewer epochs."
            )
        self.mean_risk_ = float(risk.mean())
        risk = risk - self.mean_risk_
        self.baselines_ = [
            list(baseline_hazard(outcome[rows], risk[rows])) for rows in outcome.strata()
        ]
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

    def predict(self, X: pd.DataFrame) -> Array:
        """Each patient's log hazard relative to the average training patient."""
        check_is_fitted(self, "cuts_")
        X = as_table(X)
        return self._risk(X, self.encoder_.transform(X)) - self.mean_risk_

    def predict_held_out(self, X: pd.DataFrame) -> Array:
        """`predict` for patients from the training file, whose unit is not in question."""
        return self.predict(X)

    def predict_survival(self, X: pd.DataFrame, times: ArrayLike) -> pd.DataFrame:
        """The probability of no event by each time: patients in rows, `times` in columns.

        Times are in the unit of the training data. Past its last follow-up they give NaN.
        """
        return self.survival_from_risk(X, self.predict(X), times)

    def survival_from_risk(self, X: pd.DataFrame, risk: Array, times: ArrayLike) -> pd.DataFrame:
        """`predict_survival` for risks that are already at hand."""
        X, at = as_table(X), np.atleast_1d(times)
        hazard = np.array(
            [step_values(steps, values, at, 0.0) for steps, values in self.baselines_]
        )
        survival = np.exp(-hazard[self._strata_of(X)] * np.exp(np.minimum(risk, 300))[:, None])
        return pd.DataFrame(np.where(at <= self.follow_up_[-1], survival, np.nan), X.index, at)

    def predict_risk_group(self, X: pd.DataFrame) -> Array:
        """`low`, `intermediate` or `high`, by the thirds of the training patients' risks."""
        return self.group_from_risk(self.predict(X))

    def group_from_risk(self, risk: Array) -> Array:
        return np.asarray(np.array(RISK_GROUPS)[np.searchsorted(self.cuts_, risk)])

    def score(self, X: pd.DataFrame, y: Array) -> float:
        """Harrell's C, from pairs within a stratum."""
        risk = self.predict(X)
        return harrell_c(Outcome.from_structured(y, self._strata_of(as_table(X))), risk)
