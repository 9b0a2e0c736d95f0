"""What all survival estimators share: a risk score, baseline hazards and risk groups."""

from dataclasses import field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from oncograph.cohort.endpoints import TimeUnit
from oncograph.errors import FitError, InputError, examples
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import estimator
from oncograph.models.preprocessing.columns import as_table, column, labels
from oncograph.models.survival.hazards import BaselineHazard, CompetingRisk, StepFunction
from oncograph.stats.concordance import harrell_c
from oncograph.stats.cox import Ties, cumulative_incidence
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox

RISK_GROUPS = ("low", "intermediate", "high")
# The ridge of the clinical model that networks start from, and of the competing event's model.
START_L2 = 20.0


@estimator
class SurvivalModel(Model):
    """A proportional hazards model.

    `y` is a structured array of event and time, with a field `entry` for delayed entry. Where a
    field `competing` marks competing events, a second Cox model, on the covariates, learns their
    hazard, and survival is one minus the cumulative incidence.

    Parameters
    ----------
    strata : str, optional
        A column whose groups each get a baseline hazard of their own. Pooled cohorts always do.
    ties : {"efron", "breslow"}
        How the likelihood treats events at the same time.
    time_unit : {"days", "months", "years"}, optional
        The unit of the times in `y`, saved with the model.

    Attributes
    ----------
    cuts_ : ndarray of shape (2,)
        The risks that part the training patients into thirds.
    follow_up_ : ndarray of shape (4,)
        The quartiles and the maximum of the training times.
    unique_times_ : ndarray
        The times at which the survival curves step, and the end of follow-up.
    """

    strata: str | None = None
    ties: Ties = "efron"
    time_unit: TimeUnit | None = None

    strata_: list[str] = field(init=False)
    mean_risk_: float = field(init=False)
    # One for each stratum of each cohort; with several cohorts, then those of all together.
    baselines_: list[BaselineHazard] = field(init=False)
    competing_: CompetingRisk | None = field(init=False)
    follow_up_: Array = field(init=False)
    cuts_: Array = field(init=False)
    # The training risks at 0, 1, ... 100 percent.
    percentiles_: Array = field(init=False)

    binary: ClassVar[bool] = False

    @property
    def label_columns(self) -> list[str]:
        return [self.strata] if self.strata else []

    def without_genes(self) -> Model:
        """The ridge Cox model of the covariates, from which the networks start."""
        from oncograph.models.survival.clinical import ClinicalCox

        names = ("covariates", "strata", "ties", "time_unit", "endpoint", "cohort_name")
        return ClinicalCox(l2=START_L2, **{name: getattr(self, name) for name in names})

    def _read_outcome(self, X: pd.DataFrame, y: Any, cohort: Array) -> Outcome:
        self.strata_ = []
        if self.strata:
            self.strata_ = sorted(labels(column(X, self.strata)).dropna().unique())
        outcome = Outcome.from_structured(y, self.baseline_of(X))
        if not outcome.event.any():
            raise FitError("There are no events among the training patients. A model needs some.")
        return outcome

    def _calibrate(self, training: Training, score: Array) -> None:
        if not np.isfinite(score).all() or np.ptp(score) < 1e-7:
            raise FitError(
                "The fit gives every patient the same risk, or none. Check that the inputs vary; "
                "for a network, try a lower learning_rate or fewer epochs."
            )
        outcome, inputs = training.outcome, training.inputs
        self.mean_risk_ = float(score.mean())
        risk = score - self.mean_risk_
        self.baselines_, self.competing_ = self._baselines(outcome, risk, inputs.cohort), None
        if outcome.competing.any():
            rival = replace(outcome, event=outcome.competing)
            beta = fit_cox(inputs.covariates, rival, self.ties, START_L2).coefficients
            rival_risk = (inputs.covariates - self.encoder_.mean) @ beta
            self.competing_ = CompetingRisk(beta, self._baselines(rival, rival_risk, inputs.cohort))
        self.follow_up_ = np.quantile(outcome.time, [0.25, 0.5, 0.75, 1])
        # The margin keeps rounding from moving a patient who lies on a cut across it.
        self.cuts_ = np.quantile(risk, [1 / 3, 2 / 3]) + 1e-5
        self.percentiles_ = np.percentile(risk, np.arange(101))

    def _baselines(self, outcome: Outcome, risk: Array, cohort: Array) -> list[BaselineHazard]:
        count = max(len(self.strata_), 1)
        groups = [cohort == place for place in range(len(self.cohorts_))]
        if len(groups) > 1:
            # A new cohort gets the hazard of all together, if their times are in one known unit.
            groups.append(np.full(len(cohort), self.time_unit is not None))
        baselines = []
        for group in groups:
            end = float(outcome.time[group].max(initial=0))
            for stratum in range(count):
                rows = group & (outcome.stratum % count == stratum)
                baselines.append(BaselineHazard.fit(outcome[rows], risk[rows], end))
        return baselines

    def knows_strata_of(self, X: pd.DataFrame) -> bool:
        """Whether all patients are of training strata. Others have a risk but no probabilities."""
        if not self.strata:
            return True
        return self.strata in X and bool(labels(X[self.strata]).isin(self.strata_).all())

    def baseline_of(self, X: pd.DataFrame) -> Array:
        """Each patient's place in `baselines_`."""
        cohort = self.cohort_of(X)
        cohort = np.where(cohort < 0, len(self.cohorts_), cohort)
        if not self.strata:
            return cohort
        stratum = pd.Index(self.strata_).get_indexer(labels(column(X, self.strata)))
        if (stratum < 0).any():
            raise InputError(
                f"{self.strata!r} is unknown or new for {examples(X.index[stratum < 0])}. "
                f"Give one of {examples(self.strata_, 10)}."
            )
        return np.asarray(cohort * len(self.strata_) + stratum)

    def _to_risk(self, score: Array) -> Array:
        return score - self.mean_risk_

    def risks(self, inputs: ModelInputs) -> pd.DataFrame:
        """With `risk_group`, and `risk_percentile` among the training patients."""
        table = super().risks(inputs)
        risk = table.risk.to_numpy()
        table["risk_group"] = np.array(RISK_GROUPS)[np.searchsorted(self.cuts_, risk)]
        table["risk_percentile"] = np.interp(risk, self.percentiles_, np.arange(101)).round(1)
        return table

    def predict(self, X: pd.DataFrame, **options: Any) -> Array:
        """Each patient's log hazard relative to the average training patient.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        ndarray of shape (patients,)
        """
        return np.array(self._assessed(X, options).table.risk)

    def predict_risk_group(self, X: pd.DataFrame, **options: Any) -> Array:
        """`low`, `intermediate` or `high`, by the thirds of the training patients' risks.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        ndarray of str, shape (patients,)
        """
        return np.array(self._assessed(X, options).table.risk_group, str)

    def predict_survival(self, X: pd.DataFrame, times: ArrayLike, **options: Any) -> pd.DataFrame:
        """The probability of no event by each time.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        times : array-like
            In the unit of the training data. Past its last follow-up they give NaN.
        **options
            As for `assess`.

        Returns
        -------
        DataFrame of shape (patients, times)
        """
        return self.survival_from_risk(X, self.predict(X, **options), times)

    def predict_incidence(self, X: pd.DataFrame, times: ArrayLike, **options: Any) -> pd.DataFrame:
        """The probability of the event by each time, allowing for any competing event.

        Parameters
        ----------
        X, times, **options
            As for `predict_survival`.

        Returns
        -------
        DataFrame of shape (patients, times)
        """
        return 1 - self.predict_survival(X, times, **options)

    def predict_survival_function(
        self, X: pd.DataFrame, return_array: bool = False, **options: Any
    ) -> Array:
        """Each patient's survival curve, as scikit-survival gives it.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        return_array : bool, default=False
            Give the values at `unique_times_` in place of functions.
        **options
            As for `assess`.

        Returns
        -------
        ndarray
            Callable step functions with the attributes `x` and `y`, shape (patients,); or their
            values, shape (patients, times).
        """
        times = self.unique_times_
        values = np.array(self.predict_survival(X, times, **options))
        if return_array:
            return values
        return np.array([StepFunction(times, row, 1.0) for row in values], object)

    @property
    def unique_times_(self) -> Array:
        hazards = self.baselines_ + (self.competing_.baselines if self.competing_ else [])
        return np.unique(np.concatenate([*(one.times for one in hazards), self.follow_up_[-1:]]))

    def survival_from_risk(self, X: pd.DataFrame, risk: Array, times: ArrayLike) -> pd.DataFrame:
        """`predict_survival` for risks that are already at hand."""
        X, at = as_table(X), np.atleast_1d(times)
        places, survival = self.baseline_of(X), np.empty((len(X), len(at)))
        causes = [(self.baselines_, risk)]
        if self.competing_:
            centred = self.encoder_.transform(X) - self.encoder_.mean
            causes.append((self.competing_.baselines, centred @ self.competing_.coefficients))
        for place in np.unique(places):
            rows = places == place
            hazards = [(b[place].times, b[place].cumulative, scores[rows]) for b, scores in causes]
            known = at <= self.baselines_[place].end
            survival[rows] = np.where(known, 1 - cumulative_incidence(hazards, at), np.nan)
        return pd.DataFrame(survival, X.index, at)

    def score(self, X: pd.DataFrame, y: Array) -> float:
        """Harrell's C, from pairs of patients in one stratum and cohort.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        y : structured array of shape (patients,)

        Returns
        -------
        float
        """
        risk = self.blind_to(X, y).predict(X)
        return harrell_c(Outcome.from_structured(y, self.baseline_of(as_table(X))), risk)

    def methods(self) -> list[str]:
        strata = [*self.label_columns, *(["cohort"] if len(self.cohorts_) > 1 else [])]
        stratified = f", stratified by {' and '.join(strata)}" if strata else ""
        sentences = [
            *super().methods(),
            f"The partial likelihood used {self.ties.capitalize()}'s method for ties{stratified}, "
            "and the baseline hazard was Breslow's.",
        ]
        if self.competing_:
            sentences.append(
                "Death was a competing event, with a ridge Cox model of its own on the covariates; "
                "the two hazards together gave the cumulative incidence."
            )
        return sentences
