"""The steps of `Model.assess`: new patients' covariates and genes, checked and then scored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from oncograph.cohort.scale import Units
from oncograph.errors import InputError, examples, listed
from oncograph.models.inputs import Assessment, ModelInputs
from oncograph.models.preprocessing.covariates import expected_terms
from oncograph.models.preprocessing.harmonising import Harmonise
from oncograph.models.preprocessing.new_samples import scale_new_samples
from oncograph.stats.outcome import Array

if TYPE_CHECKING:
    from oncograph.models.estimator import Model


def _absent_covariates(model: "Model", X: pd.DataFrame, asked: Sequence[str] | None) -> list[str]:
    """The covariates to score without. Those that are needed and not there are an error."""
    own = model.encoder_.columns
    if unknown := [name for name in asked or () if name not in own]:
        raise InputError(
            f"The model has no covariate {examples(unknown)}. It has {listed(own) or 'none'}."
        )
    needed = [n for n in own if n not in model.optional_covariates_] if asked is None else asked
    if missing := [name for name in needed if name not in X]:
        present = ",".join(name for name in own if name in X) or "none"
        raise InputError(
            f"The model also needs {examples(missing, 20)}, which these patients lack. Give a "
            "table of them with --clinical; cells may be empty where the value is unknown. Or "
            f"score with a model of the covariates at hand, by --covariates {present}."
        )
    return [name for name in own if name not in X or (asked is not None and name not in asked)]


def _with_expected_covariates(model: "Model", inputs: ModelInputs, absent: Array) -> ModelInputs:
    """The absent terms as the other terms and the gene score predict them in training."""
    if model.term_covariance_ is None or model.term_means_ is None:  # formats 1 and 2
        return inputs
    terms = np.column_stack([inputs.covariates, model.risks(inputs).gene_score])
    absent = np.append(absent, False)
    known = (terms - model.term_means_)[:, ~absent]
    terms[:, absent] = model.term_means_[absent] + expected_terms(
        model.term_covariance_, known, absent
    )
    return replace(inputs, covariates=terms[:, :-1])


def assess(
    model: "Model",
    X: pd.DataFrame,
    units: Units | None,
    harmonise: Harmonise,
    reference: pd.DataFrame | None,
    covariates: Sequence[str] | None,
) -> Assessment:
    encoder, absent = model.encoder_, _absent_covariates(model, X, covariates)
    present = [name for name in encoder.columns if name not in absent]
    raw, notes = encoder.checked(X[present]), list[str]()
    inputs = ModelInputs(X.index, encoder.imputed(raw), model.cohort_of(X), np.empty((len(X), 0)))
    trust = pd.DataFrame({"covariates_imputed": np.isnan(raw).sum(axis=1)}, X.index)
    absent_terms = np.isin(encoder.sources, absent)
    if imputed := np.isnan(raw[:, ~absent_terms]).any(axis=1).sum():
        notes.append(f"Patients with unknown covariates, set to the training mean: {imputed:,}.")

    resemblance, depend_on_each_other = np.full(len(X), np.nan), False
    if model.preprocessor_:
        cohort = pd.Categorical.from_codes(inputs.cohort, model.cohorts_)
        samples = scale_new_samples(model.preprocessor_, X, cohort, units, harmonise, reference)
        inputs, notes = replace(inputs, genes=samples.genes), notes + samples.notes
        resemblance = samples.diagnostics.resemblance.to_numpy()
        trust = pd.concat([trust, samples.diagnostics.drop(columns="resemblance")], axis=1)
        depend_on_each_other = samples.depend_on_each_other
    trust["training_patient"] = model.patients_.among(
        X.index, inputs.covariates, inputs.genes, resemblance
    )
    if absent:
        inputs = _with_expected_covariates(model, inputs, absent_terms)
        notes.append(
            f"Scored without {listed(absent)}. Each stands at the value that the patient's other "
            "inputs lead one to expect, which amounts to a model of those inputs alone."
        )
    table = pd.concat([model.risks(inputs), trust], axis=1)
    if model.atlas_ and model.atlas_.taken_out:
        notes.append(
            f"The model's atlas held these patients, in {listed(model.atlas_.taken_out)}. That was "
            "taken out of it before they were scored, which costs a little accuracy that training "
            "with --leave-out or --validate would keep."
        )
    return Assessment(table, notes, inputs, depend_on_each_other, model)
