"""`X` and `y` as a `Cohort`, with the checks that files get."""

from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import clinical_headings
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.labels import encode_labels
from oncograph.cohort.leaks import disguised_columns
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.repeats import repeated_samples
from oncograph.cohort.samples import patient_of
from oncograph.cohort.scale import detect_units
from oncograph.errors import InputError
from oncograph.models.preprocessing.columns import (
    as_table,
    default_covariates,
    gene_columns,
    gene_values,
)
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.stats.outcome import Array, Outcome, survival_outcome

NAME = "cohort"


def _outcome(y: Any) -> tuple[Array, dict[str, Array], Endpoint]:
    """`y` as a cohort holds it, its columns, and its endpoint."""
    y = np.asarray(y)
    if y.dtype.names:
        outcome = Outcome.from_structured(y)
        fields = {name: y[name] for name in ("entry", "competing") if name in y.dtype.names}
        y = survival_outcome(outcome.time, outcome.event, **fields)
        columns = {"time": outcome.time, "event": outcome.event}
        return y, columns, Endpoint("survival", "time", "event")
    if y.ndim > 1:
        raise InputError("y must be a structured array of event and time, or a label for each row.")
    labels, positive = encode_labels(y)
    if labels.isna().any():
        raise InputError("Some labels are missing. Leave those patients out.")
    y = labels.to_numpy(int)
    return y, {"label": y}, Endpoint("label", "", "label", kind="label", positive=positive)


def cohort_of(X: Any, y: Any) -> Cohort:
    """The columns keep their names, so that any estimator of the user's can find them."""
    X, ledger = as_table(X), Ledger()
    if len(X) != len(y):
        raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
    y, outcome_columns, endpoint = _outcome(y)
    covariates = [name for name in default_covariates(X) if name != COHORT]
    genes = gene_columns(X, [*covariates, COHORT])
    values, encoder = gene_values(X, genes), CovariateEncoder.fit(X, covariates)
    clinical = dict(zip(encoder.terms, encoder.raw(X).T, strict=True)) | outcome_columns
    leaks = disguised_columns(values, genes, pd.DataFrame(clinical).astype(float))
    outcome_headings = set(clinical_headings(X.columns.tolist())) - set(covariates)
    leaks |= dict.fromkeys(sorted(outcome_headings), "a clinical column, not a gene")
    for reason in dict.fromkeys(leaks.values()):
        ledger.drop("column", reason, [name for name in leaks if leaks[name] == reason])
    values, genes = values[~np.isin(genes, list(leaks))], [g for g in genes if g not in leaks]

    cohorts = X[COHORT].astype(str) if COHORT in X else pd.Series(NAME, X.index)
    patients = X.index.map(str).map(patient_of)
    repeated = pd.MultiIndex.from_arrays([cohorts, patients]).duplicated()
    if genes:
        repeated |= repeated_samples(values, y) != np.arange(len(X))
    ledger.drop("sample", "another sample of that patient is used", X.index[repeated].map(str))
    if X.index[~repeated].has_duplicates:  # cohorts that number their patients alike
        X = X.set_axis(cohorts.to_numpy(object) + ":" + X.index.map(str).to_numpy(object))
    X = X.drop(columns=list(leaks))[~repeated]
    units = {name: detect_units(values[:, cohorts == name]) for name in cohorts.unique()}
    return Cohort(NAME, X, y[~repeated], genes, covariates, None, endpoint, units, ledger)
