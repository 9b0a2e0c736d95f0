"""One patient's prediction in full: the survival curve, and what drives the risk."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.evaluation.evidence.labels import covariate_name, endpoint_name, level_name
from oncograph.evaluation.evidence.risk_groups import curve_columns, time_axis
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.curves import Z_95
from oncograph.stats.survival_band import log_hazard_margin

_GENES_SHOWN = 8


@dataclass(frozen=True)
class PatientProfile:
    """What a model predicts for one patient, and why.

    Attributes
    ----------
    patient : str
    scores : Series
        `risk`, `gene_score`, and whatever else the model gives.
    survival : DataFrame
        The predicted curve with its 95% interval, for `plot_patient_survival`. It is empty for a
        yes/no outcome.
    drivers : DataFrame
        What each covariate and the genes add to the log hazard or odds, for `plot_drivers`.
    """

    patient: str
    scores: pd.Series
    survival: pd.DataFrame
    drivers: pd.DataFrame


def _survival(model: SurvivalModel, X: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    if not model.knows_strata_of(X):
        return pd.DataFrame()
    baseline = model.baselines_[model.baseline_of(X)[0]]
    if not len(baseline.times):
        return pd.DataFrame()
    times = np.concatenate([[0], baseline.times])
    own, average = (
        model.survival_from_risk(X, np.array([risk]), times).to_numpy()[0]
        for risk in (scores.risk, 0.0)
    )
    error = (scores.get("risk_high", scores.risk) - scores.risk) / Z_95
    margin = log_hazard_margin(baseline.times, baseline.cumulative, baseline.events, error, times)
    rising = model.competing_ is not None
    scale, unit = time_axis(times[-1], model.time_unit)
    return pd.DataFrame(
        {
            "time": times / scale,
            **curve_columns(own, own ** np.exp(margin), own ** np.exp(-margin), rising),
            "average": 1 - average if rising else average,
            "time_unit": unit,
            "endpoint": endpoint_name(model.endpoint),
        }
    )


def _value_name(model: Model, X: pd.DataFrame, column: str) -> str:
    encoder = model.encoder_
    value = encoder.checked(X)[0, encoder.sources.index(column)]
    if column in encoder.levels and np.isfinite(value):
        return str(X[column].iloc[0])
    return level_name(column, value)


def _drivers(model: Model, X: pd.DataFrame, inputs: ModelInputs, gene_score: float) -> pd.DataFrame:
    parts = model.covariate_parts(inputs).iloc[0].sort_values(key=abs, ascending=False)
    rows = [
        (f"{covariate_name(column)}: {_value_name(model, X, column)}", "covariate", part)
        for column, part in parts.items()
        if column in model.encoder_.sources
    ]
    if model.used_genes:
        rows.append(("All genes, among them:", "genes", gene_score))
        each = model.attribute(inputs)[0]
        for gene in np.argsort(-np.abs(each))[: min(_GENES_SHOWN, np.count_nonzero(each))]:
            level = "high" if inputs.genes[0, gene] > 0 else "low"
            rows.append((f"{model.used_genes[gene]}: {level}", "gene", float(each[gene])))
    measure = "log_odds" if model.binary else "log_hazard"
    return pd.DataFrame(rows, columns=["label", "kind", measure])


def profile_of(model: Model, X: pd.DataFrame, inputs: ModelInputs, patient: Any) -> PatientProfile:
    """`inputs` are the patients of `X`, as the model read them."""
    row = np.flatnonzero(X.index == patient)[:1]
    if not len(row):
        raise InputError(f"There is no patient {patient!r}. The ids run {examples(X.index)}.")
    X, inputs = X.iloc[row], inputs[row]
    scores, survival = model.risks(inputs).iloc[0], pd.DataFrame()
    if not model.binary:
        survival = _survival(model, X, scores)
    drivers = _drivers(model, X, inputs, scores.gene_score)
    return PatientProfile(str(patient), scores, survival, drivers)


def patient_profile(model: Model, X: pd.DataFrame, patient: Any, **options: Any) -> PatientProfile:
    """Work out one patient's survival curve with its interval, and what drives their risk.

    Parameters
    ----------
    model : estimator
        A fitted model.
    X : DataFrame of shape (patients, columns)
        The patient, with any others who were measured alike.
    patient : str
        The patient's id in the index of `X`.
    **options
        As for the model's `assess`.

    Returns
    -------
    PatientProfile
    """
    return profile_of(model, X, model.assess(X, **options).inputs, patient)
