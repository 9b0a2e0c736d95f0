"""The patients of an explanation, as the model reads them."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import outcome_of
from oncograph.errors import InputError, examples
from oncograph.explain.associations import LEAST_PATIENTS
from oncograph.explain.other_studies import gene_atlas_z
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


_ATLAS_SAW = (
    "The model's atlas holds these patients and cannot be changed after the fit, so it is not "
    "shown as other studies."
)


@dataclass(frozen=True)
class Patients:
    """`model` is the one to explain, and `outcome` is None where nothing can be tested.

    `atlas_z` has a z for each of the model's genes, from studies of other patients.
    `covariates` has a column for each term that some patient has, with NaN where it is unknown.
    """

    model: Model
    X: pd.DataFrame
    y: Array | None
    inputs: ModelInputs
    predictions: pd.DataFrame
    covariates: pd.DataFrame
    outcome: Outcome | None
    atlas_z: Array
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
        assessment, notes = model.assess(X, **options), list[str]()
        outcome, trained = _outcome(model, X, y, notes), assessment.table.training_patient
        explained = assessment.model
        try:
            # Outcomes tell a study of the atlas more surely than expression alone.
            if outcome is not None and not trained.all():
                explained = explained.blind_to(X, y)
            atlas_z = gene_atlas_z(explained)
        except InputError:
            atlas_z = np.full(len(explained.used_genes), np.nan)
            notes.append(_ATLAS_SAW)
        if explained is not assessment.model:
            assessment = explained.assess(X, **options)

        encoder, asked = model.encoder_, options.get("covariates")
        raw = encoder.checked(X.filter(items=encoder.columns if asked is None else asked))
        covariates = pd.DataFrame(raw, X.index, encoder.terms).dropna(axis=1, how="all")
        return cls(
            assessment.model,
            X,
            y,
            assessment.inputs,
            assessment.table,
            covariates,
            outcome,
            atlas_z,
            [*notes, *assessment.notes],
        )

    @property
    def cohort(self) -> Array | None:
        """A number for each patient's cohort, where several are pooled."""
        return np.asarray(pd.factorize(self.X[COHORT])[0]) if COHORT in self.X else None

    @property
    def confounders(self) -> Array:
        """The covariates that the tests allow for, with their means for what is unknown."""
        return np.asarray(self.covariates.fillna(self.covariates.mean()), float)
