"""`X` and `y` as a `Cohort`, with the checks that files get."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import clinical_headings, restates_outcome
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.labels import encode_labels
from oncograph.cohort.leaks import disguised_columns
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.repeats import repeated_samples
from oncograph.cohort.samples import patient_of
from oncograph.cohort.scale import detect_units
from oncograph.errors import InputError
from oncograph.evaluation.splits import cohort_labels
from oncograph.models.preprocessing.columns import (
    as_table,
    default_covariates,
    gene_columns,
    gene_values,
)
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.stats.outcome import Array, Outcome, survival_outcome

NAME = "cohort"


def _outcome(y: Any) -> tuple[Array, Endpoint]:
    """`y` as a cohort holds it, and its endpoint."""
    y = np.asarray(y)
    if y.dtype.names:
        outcome = Outcome.from_structured(y)
        fields = {name: y[name] for name in ("entry", "competing") if name in y.dtype.names}
        y = survival_outcome(outcome.time, outcome.event, **fields)
        return y, Endpoint("survival", "time", "event")
    if y.ndim > 1:
        raise InputError("y must be a structured array of event and time, or a label for each row.")
    labels, positive = encode_labels(y)
    if labels.isna().any():
        raise InputError("Some labels are missing. Leave those patients out.")
    return labels.to_numpy(int), Endpoint("label", "", "label", kind="label", positive=positive)


def without_clinical_copies(cohort: Cohort) -> Cohort:
    """For a cohort whose `X` the user may have changed. Its ledger holds only what is dropped."""
    X, y, ledger = cohort.X, cohort.y, Ledger()
    roles = [*cohort.covariates, COHORT, *filter(None, [cohort.strata])]
    genes, encoder = gene_columns(X, roles), CovariateEncoder.fit(X, cohort.covariates)
    clinical = dict(zip(encoder.terms, encoder.raw(X).T, strict=True))
    clinical |= {"label": y} if cohort.binary else {"time": y["time"], "event": y["event"]}
    leaks = disguised_columns(gene_values(X, genes), genes, pd.DataFrame(clinical).astype(float))
    outcomes = [name for name in clinical_headings(X.columns.tolist()) if restates_outcome(name)]
    leaks |= {name: "it restates the outcome" for name in outcomes if name not in roles}
    for reason in dict.fromkeys(leaks.values()):
        ledger.drop("column", reason, [name for name in leaks if leaks[name] == reason])
    genes = [gene for gene in genes if gene not in leaks]
    return replace(
        cohort, X=X.drop(columns=list(leaks)) if leaks else X, genes=genes, ledger=ledger
    )


def _without_repeats(cohort: Cohort) -> Cohort:
    X, labels = cohort.X, cohort_labels(cohort)
    values, patients = gene_values(X, cohort.genes), X.index.map(str).map(patient_of)
    repeated = pd.MultiIndex.from_arrays([labels, patients]).duplicated()
    units = {name: detect_units(values[:, labels == name]) for name in labels.unique()}
    if cohort.genes:
        repeated |= repeated_samples(values, cohort.y) != np.arange(len(X))
    cohort.ledger.drop(
        "sample", "another sample of that patient is used", X.index[repeated].map(str)
    )
    if X.index[~repeated].has_duplicates:  # cohorts that number their patients alike
        X = X.set_axis(labels.to_numpy(object) + ":" + X.index.map(str).to_numpy(object))
    return replace(cohort, X=X[~repeated], y=cohort.y[~repeated], units=units)


def cohort_of(X: Any, y: Any) -> Cohort:
    """The columns keep their names, so that any estimator of the user's can find them."""
    X = as_table(X)
    if len(X) != len(y):
        raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
    y, endpoint = _outcome(y)
    covariates = [name for name in default_covariates(X) if name != COHORT]
    unchecked = Cohort(NAME, X, y, [], covariates, None, endpoint, {}, Ledger())
    return _without_repeats(without_clinical_copies(unchecked))
