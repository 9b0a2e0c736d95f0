"""The outcomes that come with patients to be scored, if there are any."""

from dataclasses import replace

import pandas as pd

from oncograph.cohort.ledger import Ledger
from oncograph.cohort.sources import Source
from oncograph.evaluation.external import ExternalValidation, validate
from oncograph.models.estimator import Model
from oncograph.workflows.model_inputs import names_outcome, outcomes_for
from oncograph.workflows.options import Data

LEAST_PATIENTS = 10
_TOO_FEW = (
    f"No validation report. It takes {LEAST_PATIENTS} patients that the model was not trained on, "
    "with outcomes and an event."
)


def external_validation(
    model: Model,
    expression: Source,
    data: Data,
    X: pd.DataFrame,
    predictions: pd.DataFrame,
    ledger: Ledger,
) -> ExternalValidation | None:
    tables = data.clinical or expression.sidecar or expression.matrix.tables
    if not names_outcome(data) and (not tables or len(X) < LEAST_PATIENTS):
        return None
    if (~(seen := predictions.training_patient.to_numpy())).sum() < LEAST_PATIENTS:
        ledger.notes.append(_TOO_FEW)
        return None
    if not (cohort := outcomes_for(model, [expression], data, ledger, "No validation report.")):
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
