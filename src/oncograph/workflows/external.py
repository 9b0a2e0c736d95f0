"""The outcomes that come with patients to be scored, if there are any."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import LABEL_ENDPOINTS, TIME_TO_METASTASIS
from oncograph.cohort.outcomes import ENDPOINT_CODES, ENDPOINTS
from oncograph.errors import InputError
from oncograph.evaluation.external import ExternalValidation, validate
from oncograph.models.estimator import Model
from oncograph.models.survival.base import SurvivalModel
from oncograph.workflows.inputs import outcome_options
from oncograph.workflows.options import Data

LEAST_PATIENTS = 10
_TOO_FEW = (
    f"No validation report. It takes {LEAST_PATIENTS} patients that the model was not trained on, "
    "with outcomes and an event."
)


def _own_outcome(model: Model, data: Data) -> Data:
    """The options that would read the outcome that the model was trained on."""
    name = model.endpoint
    if name in (*LABEL_ENDPOINTS, TIME_TO_METASTASIS):
        return replace(data, endpoint=name)
    if not isinstance(model, SurvivalModel):
        return replace(data, label=name or "label")
    if name in (None, "survival", ENDPOINTS["OS"]):
        return data
    if name not in ENDPOINT_CODES:
        raise InputError("Name the outcome's columns with --time and --event.")
    return replace(data, endpoint=ENDPOINT_CODES[name])


def external_validation(
    model: Model,
    expression: Path,
    data: Data,
    X: pd.DataFrame,
    predictions: pd.DataFrame,
    ledger: Ledger,
) -> ExternalValidation | None:
    """Outcomes that cannot be read are an error if the options named them, and else a note."""
    asked = bool(data.endpoint or data.time or data.event or data.label)
    if not asked and (not data.clinical or len(X) < LEAST_PATIENTS):
        return None
    if (~(seen := model.trained_on(X.index))).sum() < LEAST_PATIENTS:
        ledger.notes.append(_TOO_FEW)
        return None
    try:
        data = data if asked else _own_outcome(model, data)
        cohort = read_cohort(
            expression,
            data.clinical,
            **outcome_options(data),
            covariates=[],
        )
        if cohort.binary == isinstance(model, SurvivalModel):
            raise InputError("That outcome is of another kind than the model's. Name another.")
    except InputError as error:
        if asked:
            raise
        ledger.notes.append(f"No validation report. {error}")
        return None
    unseen = cohort.X.index.isin(X.index[~seen])
    cohort = replace(cohort, X=cohort.X[unseen], y=cohort.y[unseen])
    if len(cohort.X) < LEAST_PATIENTS or not cohort.events:
        ledger.notes.append(_TOO_FEW)
        return None
    if seen.any():
        ledger.notes.append(f"The validation leaves out {seen.sum():,} training patients.")
    ledger.notes.append(f"Validated on {len(cohort.X):,} patients with a usable outcome.")
    return validate(model, X, predictions, cohort)
