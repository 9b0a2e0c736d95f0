"""One cohort that a model was not trained on: its patients scored, and set beside a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.cohort.selection import names_a_column
from oncograph.errors import FitError, InputError
from oncograph.evaluation.evidence.cohorts import cohort_row
from oncograph.evaluation.evidence.evidence import LABEL_HORIZON, Evidence, roc_times
from oncograph.evaluation.evidence.genes import leading_genes
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES
from oncograph.evaluation.scoring import score, score_labels, time_grid
from oncograph.models.binary.logistic import ClinicalLogistic
from oncograph.models.estimator import Model
from oncograph.models.inputs import Assessment, ModelInputs
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.survival.clinical import ClinicalCox
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array

LEAST_PATIENTS = 10
SAVED, FITTED_HERE = "saved", "fitted here"


@dataclass(frozen=True)
class ScoredCohort:
    """The patients who can validate a model.

    The cohort's `X` also has the model's own clinical columns, and `scores` is their assessment.
    `model` is what scored them: the model without any study of its atlas that holds them.
    """

    model: Model
    cohort: Cohort
    scores: pd.DataFrame
    inputs: ModelInputs
    notes: list[str]


def in_unit(time: float, given: TimeUnit | None, wanted: TimeUnit | None) -> float:
    """NaN where either unit is unknown."""
    return round(time / PER_YEAR[given] * PER_YEAR[wanted], 9) if given and wanted else np.nan


def _with_columns_of(model: Model, cohort: Cohort, asked: Sequence[str] | None) -> Cohort:
    """The cohort with those of the model's covariates that it has, and with the model's strata."""
    wanted = [name for name in model.encoder_.columns if asked is None or name in asked]
    added = {}
    for name in (*wanted, *model.label_columns):
        in_table = cohort.clinical is not None and names_a_column(cohort.clinical, name)
        if in_table and name not in (*cohort.covariates, cohort.strata):
            added[name] = cohort.column(name)
    X = pd.concat([cohort.X.drop(columns=list(added), errors="ignore"), *added.values()], axis=1)
    strata = [name for name in model.label_columns if name in X and X[name].notna().all()]
    covariates = [c for c in dict.fromkeys([*cohort.covariates, *wanted]) if c not in strata]
    return replace(
        cohort,
        X=X,
        genes=[gene for gene in cohort.genes if gene not in added],
        covariates=[name for name in covariates if name in X and X[name].notna().any()],
        strata=cohort.strata or next(iter(strata), None),
    )


def _why_no_probabilities(model: Model, cohort: Cohort) -> list[str]:
    if model.binary or not model.was_trained:
        return []
    if not model.time_unit or not cohort.time_unit:
        whose = "cohort" if model.time_unit else "training patients"
        reason = f"the time unit of the {whose} is not known (see --time-unit)"
    elif not model.knows_strata_of(cohort.X):
        reason = f"not all patients are of the model's strata of {model.strata!r}"
    else:
        return []
    return [f"Probabilities are not checked, since {reason}."]


def require_same_kind(model: Model, cohort: Cohort) -> None:
    if cohort.binary != model.binary:
        raise InputError("That outcome is of another kind than the model's. Name another.")


def _require_enough(cohort: Cohort, notes: list[str]) -> None:
    patients = len(cohort.X)
    if patients < LEAST_PATIENTS or np.isnan(harrell_c(cohort.outcome, np.zeros(patients))):
        needed = "both classes" if cohort.binary else "an event that another patient outlasts"
        message = (
            f"A validation takes {LEAST_PATIENTS} patients that the model was not trained on, and "
            f"{needed}. There are {patients:,}, with {cohort.events:,} events."
        )
        raise InputError(" ".join([message, *notes]))


def score_cohort(
    model: Model, cohort: Cohort, assessment: Assessment | None = None, **options: Any
) -> ScoredCohort:
    """`assessment`, where there is one already, covers the cohort. `options` are for `assess`."""
    require_same_kind(model, cohort)
    asked = options.pop("covariates", None)
    cohort = _with_columns_of(model, cohort, asked)
    if assessment is None:
        own = [name for name in model.encoder_.columns if asked is None or name in asked]
        present = [name for name in own if name in cohort.covariates]
        blind = model.blind_to(cohort.X, cohort.y)
        assessment = blind.assess(cohort.X, covariates=present, **options)
    rows = assessment.table.index.get_indexer(cohort.X.index)
    seen = assessment.table.training_patient.to_numpy()[rows]
    kept = (rows >= 0) & ~seen
    cohort = replace(cohort, X=cohort.X[kept], y=cohort.y[kept])
    notes = [f"The validation leaves out {seen.sum():,} training patients."] if seen.any() else []
    _require_enough(cohort, notes)
    notes += _why_no_probabilities(model, cohort)
    scores, inputs = assessment.table.iloc[rows[kept]], assessment.inputs[rows[kept]]
    return ScoredCohort(
        assessment.model, cohort, scores, inputs, [*cohort.describe(), *assessment.notes, *notes]
    )


def _fitted_here(cohort: Cohort) -> Model | None:
    """The cohort's own covariates, fitted to its own outcomes."""
    varying = [name for name in cohort.covariates if cohort.X[name].nunique() > 1]
    if not varying:
        return None
    model: Model = ClinicalLogistic(covariates=varying)
    if not cohort.binary:
        model = ClinicalCox(covariates=varying, strata=cohort.strata)
    try:
        return model.fit(cohort.X.drop(columns=cohort.genes), cohort.y)
    except FitError:  # none varies within a stratum
        return None


def _chances(model: Model, X: pd.DataFrame, risk: Array, times: dict[float, float]) -> pd.DataFrame:
    """Of the event. `times` maps the cohort's times to the model's."""
    if model.binary:
        return pd.DataFrame({LABEL_HORIZON: risk if model.was_trained else np.nan}, X.index)
    if not model.knows_strata_of(X):
        return pd.DataFrame(np.nan, X.index, list(times))
    survival = model.survival_from_risk(X, risk, list(times.values()))
    return 1 - survival.set_axis(list(times), axis=1)


def _all_genes(model: Model, cohort: Cohort) -> pd.DataFrame:
    """Every gene that the cohort expresses, scaled as a model of the cohort itself would."""
    if not model.used_genes:
        return pd.DataFrame()
    preprocessor = GenePreprocessor(gene_filter=model.gene_filter)
    pooled = pd.Categorical(cohort.X[COHORT]) if len(cohort.units) > 1 else None
    try:
        scaled = preprocessor.fit_transform(cohort.X[cohort.genes], cohort=pooled)
    except FitError:  # no gene passes the filter
        return pd.DataFrame()
    return pd.DataFrame(scaled, cohort.X.index, preprocessor.genes_)


def _without_genes(
    model: Model, cohort: Cohort, local: Model | None, times: dict[float, float]
) -> tuple[str, Array, pd.DataFrame] | None:
    """Where the baseline comes from, and its risks and chances. `local` was fitted here."""
    X = cohort.X
    shared = [name for name in model.encoder_.columns if name in cohort.covariates]
    if model.baseline_ and (X[shared].nunique() > 1).any():
        risk = model.baseline_.assess(X, covariates=shared).table.risk.to_numpy()
        return SAVED, risk, _chances(model.baseline_, X, risk, times)
    if local is None:
        return None
    risk = local.risks(local.clinical_inputs(X)).risk.to_numpy()
    return FITTED_HERE, risk, _chances(local, X, risk, {time: time for time in times})


def _accuracy(scored: ScoredCohort, horizon: float) -> dict[str, float]:
    model, cohort, risk = scored.model, scored.cohort, scored.scores.risk.to_numpy()
    outcome = cohort.outcome
    if model.binary and not model.was_trained:
        return score_labels(outcome, risk) | {"brier": np.nan, "observed_expected": np.nan}
    if model.binary:
        return score_labels(outcome, risk) | {"observed_expected": cohort.events / risk.sum()}
    times = time_grid(outcome, horizon)
    model_times = {time: in_unit(time, cohort.time_unit, model.time_unit) for time in times}
    survival = 1 - _chances(model, cohort.X, risk, model_times).to_numpy()
    # The new cohort has its own pattern of censoring.
    return {"horizon": horizon} | score(outcome, outcome, risk, survival, times)


def weigh(name: str, scored: ScoredCohort, horizon: float) -> tuple[Evidence, dict[str, Any]]:
    """The cohort's evidence, and its row of the table. `horizon` is in the cohort's unit."""
    model, cohort, scores = scored.model, scored.cohort, scored.scores.copy()
    unit = None if model.binary else model.time_unit
    times = {t: in_unit(t, cohort.time_unit, unit) for t in (horizon, *roc_times(cohort.time_unit))}
    chances = {MODEL: _chances(model, cohort.X, scores.risk.to_numpy(), times)}
    local = _fitted_here(cohort) if model.used_genes else None
    more: dict[str, Any] = {"baseline": "", "c_fitted_here": np.nan}
    if baseline := _without_genes(model, cohort, local, times):
        more["baseline"], scores["risk_no_genes"], chances[NO_GENES] = baseline
    if local:
        risk = local.risks(local.clinical_inputs(cohort.X)).risk.to_numpy()
        more["c_fitted_here"] = harrell_c(cohort.outcome, risk)
    evidence = replace(
        Evidence.of(cohort, scores, chances, horizon),
        name=name,
        leading_genes=leading_genes(model, scored.inputs),
        expression=_all_genes(model, cohort),
        model_size=int(np.count_nonzero(np.ptp(scored.inputs.genes, axis=0))),
    )
    return evidence, cohort_row(evidence) | more | _accuracy(scored, horizon)
