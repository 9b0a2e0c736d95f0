"""How well a saved model predicts a cohort that it was not trained on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.evaluation.scoring import default_horizon, round_down, score, score_labels, time_grid
from oncograph.models.estimator import Model
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.outcome import Array, Outcome


@dataclass(frozen=True)
class ExternalValidation:
    """`concordance` is Harrell's C, or the AUROC within cohorts. Times are in `unit`.

    `survival` is each patient's at `horizon`, and is NaN where the time units cannot be matched.
    """

    cohort: Cohort
    outcome: Outcome
    predictions: pd.DataFrame
    concordance: Estimate
    scores: dict[str, float]
    unit: TimeUnit | None = None
    horizon: float = np.nan
    survival: Array | None = None


def validate(
    model: Model, X: pd.DataFrame, predictions: pd.DataFrame, cohort: Cohort
) -> ExternalValidation:
    """`X` and `predictions` must cover the patients of `cohort`."""
    X, predictions, outcome = X.loc[cohort.X.index], predictions.loc[cohort.X.index], cohort.outcome
    risk, unit = predictions.risk.to_numpy(), cohort.time_unit
    if model.binary:
        estimate = harrell_c_estimate(outcome, risk)
        return ExternalValidation(
            cohort, outcome, predictions, estimate, score_labels(outcome, risk)
        )

    if model.strata:
        outcome = replace(outcome, stratum=pd.factorize(X[model.strata])[0])
    horizon, to_model = default_horizon(cohort), np.nan
    if unit and model.time_unit:
        to_model = PER_YEAR[model.time_unit] / PER_YEAR[unit]
        horizon = min(horizon, round_down(model.follow_up_[-1] / to_model))
    times = time_grid(outcome, horizon)
    survival = model.survival_from_risk(X, risk, times * to_model).to_numpy()
    # The new cohort has its own pattern of censoring.
    scores = score(outcome, outcome, risk, survival, times)
    estimate = harrell_c_estimate(outcome, risk)
    return ExternalValidation(
        cohort, outcome, predictions, estimate, scores, unit, horizon, survival[:, -1]
    )
