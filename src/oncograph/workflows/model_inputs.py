"""The patients and outcomes that a saved model is applied to."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import ENDPOINT_CODES, ENDPOINTS
from oncograph.cohort.genes import GeneTable, read_gene_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import LABEL_ENDPOINTS, TIME_TO_METASTASIS
from oncograph.cohort.new_patients import read_patients
from oncograph.cohort.sources import Source
from oncograph.errors import InputError
from oncograph.models.estimator import Model
from oncograph.models.survival.base import SurvivalModel
from oncograph.workflows.inputs import outcome_options
from oncograph.workflows.options import Data


def gene_table_for(model: Model, data: Data) -> GeneTable | None:
    own: GeneTable | None = getattr(model, "gene_table", None)
    return read_gene_table(data.gene_table) if data.gene_table else own


def patients_for(
    model: Model, expression: Source, data: Data, cohort: str | None, ledger: Ledger
) -> pd.DataFrame:
    X = read_patients(
        expression,
        data.clinical,
        covariates=[*model.encoder_.columns, *filter(None, [getattr(model, "strata", None)])],
        gene_table=gene_table_for(model, data),
        with_cohort=not isinstance(model, SurvivalModel),
        ledger=ledger,
    )
    if cohort and COHORT in X:
        X[COHORT] = cohort
    return X


def names_outcome(data: Data) -> bool:
    return bool(data.endpoint or data.time or data.event or data.label)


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


def outcomes_for(
    model: Model, expression: Sequence[Source], data: Data, ledger: Ledger, otherwise: str
) -> Cohort | None:
    """Outcomes that cannot be read are an error if the options named them, and else a note."""
    try:
        options = outcome_options(data if names_outcome(data) else _own_outcome(model, data))
        cohort = read_cohort(expression, data.clinical, **options, covariates=[])
        if cohort.binary == isinstance(model, SurvivalModel):
            raise InputError("That outcome is of another kind than the model's. Name another.")
    except InputError as error:
        if names_outcome(data):
            raise
        ledger.notes.append(f"{otherwise} {error}")
        return None
    return cohort
