"""The patients of an explanation, as the model reads them."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import outcome_of
from oncograph.errors import InputError, examples
from oncograph.explain.associations import LEAST_PATIENTS
from oncograph.models.binary.base import BinaryModel
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.models.preprocessing.columns import as_table
from oncograph.stats.outcome import Array, Outcome


def _as_zero_or_one(model: BinaryModel, labels: Array) -> Array:
    if labels.dtype.names is None and np.isin(labels, model.labels_).all():
        return np.asarray(labels == model.labels_[1], int)
    if labels.dtype.names or not np.isin(labels, (0, 1)).all():
        raise InputError(f"y must hold the model's labels, {examples(model.labels_)}.")
    return labels


def _outcome(model: Model, X: pd.DataFrame, y: Array | None, notes: list[str]) -> Outcome | None:
    if y is None or len(X) < LEAST_PATIENTS:
        notes.append(f"Nothing was tested: that takes {LEAST_PATIENTS} patients with outcomes.")
        return None
    if not model.binary:
        Outcome.from_structured(y)  # refuses labels, which `outcome_of` would take
    outcome = outcome_of(X, y, model.get_params(deep=False).get("strata"))
    if not outcome.event.any() or (model.binary and outcome.event.all()):
        notes.append("Nothing was tested, since all these patients have the same outcome.")
        return None
    return outcome


@dataclass(frozen=True)
class Patients:
    """`outcome` is None where nothing can be tested.

    `covariates` has a column for each term that some patient has, with NaN where it is unknown.
    """

    X: pd.DataFrame
    y: Array | None
    inputs: ModelInputs
    predictions: pd.DataFrame
    covariates: pd.DataFrame
    outcome: Outcome | None
    notes: list[str]

    @classmethod
    def read(cls, model: Model, X: pd.DataFrame, y: Any, options: dict[str, Any]) -> "Patients":
        """`options` are those of the model's `assess`."""
        X, y = as_table(X), None if y is None else np.asarray(y)
        if y is not None and len(y) != len(X):
            raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
        if y is not None and model.binary:
            y = _as_zero_or_one(cast(BinaryModel, model), y)
        if X.index.has_duplicates:
            raise InputError("Two rows of X have the same patient id. Give each its own.")
        assessment, encoder = model.assess(X, **options), model.encoder_
        asked = options.get("covariates")
        raw = encoder.checked(X.filter(items=encoder.columns if asked is None else asked))
        covariates = pd.DataFrame(raw, X.index, encoder.terms).dropna(axis=1, how="all")
        notes = list(assessment.notes)
        outcome = _outcome(model, X, y, notes)
        return cls(X, y, assessment.inputs, assessment.table, covariates, outcome, notes)

    @property
    def cohort(self) -> Array | None:
        """A number for each patient's cohort, where several are pooled."""
        return np.asarray(pd.factorize(self.X[COHORT])[0]) if COHORT in self.X else None

    @property
    def confounders(self) -> Array:
        """The covariates that the tests allow for, with their means for what is unknown."""
        return np.asarray(self.covariates.fillna(self.covariates.mean()), float)
