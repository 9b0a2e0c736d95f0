"""One way to fit and to ask oncograph's models and those of other libraries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from oncograph.cohort.cancers import COHORT
from oncograph.errors import FitError
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.models.preprocessing.new_samples import scale_new_samples
from oncograph.models.sharing import SharedWork
from oncograph.stats.curves import step_values
from oncograph.stats.outcome import Array


def is_ours(model: Any) -> bool:
    return isinstance(model, Model)


def fit_model(model: Any, X: pd.DataFrame, y: Array, work: SharedWork) -> None:
    if is_ours(model):
        model.fit(X, y, work=work)
    else:
        # Another's estimator may change its input.
        model.fit(X.copy(), y.copy())


@dataclass(frozen=True)
class Predicted:
    """`table` has `risk`, and whatever else the model gives.

    `survival` takes times, and gives (patients, times), with NaN from a model without curves.
    """

    table: pd.DataFrame
    survival: Callable[[Array], Array]


def _inputs_of_new_cohort(model: Model, X: pd.DataFrame) -> ModelInputs:
    inputs = model.clinical_inputs(X)
    cohort = pd.Categorical.from_codes(inputs.cohort, model.cohorts_)
    scaled = scale_new_samples(model.fitted_preprocessor, X, cohort, None, "yes", None)
    return replace(inputs, genes=scaled.genes)


def _own_risks(model: Model, X: pd.DataFrame, work: SharedWork | None) -> pd.DataFrame:
    left_out = model.cohorts_ != [""] and not X[COHORT].isin(model.cohorts_).any()
    if model.binary or not model.uses_genes or not left_out:
        return model.risks(model.held_out_inputs(X, work))
    # A survival cohort that was left out whole is scaled by itself, as `predict` would scale it.
    cohorts = [_inputs_of_new_cohort(model, own) for _, own in X.groupby(COHORT, sort=False)]
    return pd.concat(map(model.risks, cohorts)).loc[X.index]


def _foreign_survival(model: Any, X: pd.DataFrame, times: Array) -> Array:
    try:
        curves = model.predict_survival_function(X)
    except (AttributeError, ValueError):  # scikit-survival's Coxnet has curves only if asked to
        return np.full((len(X), len(times)), np.nan)
    return np.array([step_values(curve.x, curve.y, times, 1.0) for curve in curves])


def predict_held_out(model: Any, X: pd.DataFrame, work: SharedWork | None = None) -> Predicted:
    """For test patients from the training files, by any fitted estimator. `work` is on `X`."""
    if is_ours(model):
        table = _own_risks(model, X, work)
        risk = table.risk.to_numpy()
        predicted = Predicted(table, lambda t: np.asarray(model.survival_from_risk(X, risk, t)))
    else:
        if is_classifier(model):
            risk = model.predict_proba(X.copy())[:, 1]
        else:
            risk = np.asarray(model.predict(X.copy()), float).ravel()
        table = pd.DataFrame({"risk": risk})
        predicted = Predicted(table, lambda times: _foreign_survival(model, X, times))
    if len(risk) != len(X) or not np.isfinite(risk).all():
        raise FitError("The model did not give one finite risk for each patient.")
    return predicted


def predict_without_genes(model: Any, X: pd.DataFrame) -> Predicted | None:
    """The same, by the model's own `baseline_`. None for a model that has no genes to take away."""
    if not is_ours(model) or not model.uses_genes:
        return None
    if model.baseline_:
        return predict_held_out(model.baseline_, X)
    # Without genes nothing is left to rank the patients by.
    nothing = pd.DataFrame({"risk": np.zeros(len(X))})
    return Predicted(nothing, lambda times: np.full((len(X), len(times)), np.nan))
