"""The steps of `Model.fit` that come before the model's own: covariates, leaks and genes."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import joblib
import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.leaks import disguised_columns
from oncograph.errors import InputError, examples
from oncograph.models.inputs import Training
from oncograph.models.preprocessing.columns import default_covariates, gene_columns, gene_values
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.limiting import limited, listed_places
from oncograph.stats.outcome import Array

if TYPE_CHECKING:
    from oncograph.models.estimator import Model


def seed_of(random_state: int | None) -> int:
    if random_state is None:
        return int(np.random.default_rng().integers(2**32))
    return int(random_state)


def covariates_of(model: "Model", X: pd.DataFrame) -> list[str]:
    if model.covariates is None:
        names = [name for name in default_covariates(X) if name != COHORT]
    else:
        names = [model.covariates] if isinstance(model.covariates, str) else list(model.covariates)
    groups = [*model.label_columns, COHORT] if model.binary else model.label_columns
    return [name for name in names if name not in groups]


def lacking_in_a_cohort(encoder: CovariateEncoder, raw: Array, cohort: Array) -> list[str]:
    lacking = pd.DataFrame(np.isnan(raw)).groupby(cohort).all().any()
    return list(dict.fromkeys(np.array(encoder.sources, object)[lacking.to_numpy(bool)]))


def _clinical_columns(model: "Model", training: Training) -> pd.DataFrame:
    """What no gene may be a copy of."""
    outcome = training.outcome
    columns = {"label": outcome.event}
    if not model.binary:
        columns = {"time": outcome.time, "event": outcome.event}
    covariates = dict(zip(model.encoder_.terms, model.encoder_.raw(training.X).T, strict=True))
    return pd.DataFrame(covariates | columns).astype(float)


def with_genes(
    model: "Model", preprocessor: GenePreprocessor, training: Training
) -> tuple[GenePreprocessor, Training]:
    """The fitted preprocessor, and the training patients with their scaled genes."""
    X, work = training.X, training.work
    genes = gene_columns(X, [*model.encoder_.columns, *model.label_columns, COHORT])
    if not genes:
        raise InputError("X has no gene columns. For covariates alone, use `clinical`.")
    read: list[Array] = []

    def values() -> Array:
        """Read at most once, and not kept in `work`, where it would double the memory."""
        if not read:
            read.append(gene_values(X, genes))
        return read[0]

    leaks: dict[str, str] = {}
    if not work.screened:
        clinical = _clinical_columns(model, training)
        leaks = work.once(
            ("leaks", tuple(genes), joblib.hash(clinical.to_numpy())),
            lambda: disguised_columns(values(), genes, clinical, model.gene_table),
        )
    for reason in dict.fromkeys(leaks.values()):
        names = examples(name for name in leaks if leaks[name] == reason)
        warnings.warn(f"Not used as a gene: {names}, {reason}.", stacklevel=4)
    kept = [gene for gene in genes if gene not in leaks] if leaks else genes

    def build() -> tuple[GenePreprocessor, Array]:
        own = values()[pd.Index(genes).get_indexer(kept)] if leaks else values()
        cohort = pd.Categorical.from_codes(training.inputs.cohort, model.cohorts_)
        scaled = preprocessor.fit_values(own, kept, cohort, profiled=not work.for_a_fold)
        if model.gene_list is None:
            return preprocessor, scaled
        places = listed_places(preprocessor, model.gene_list, model.gene_names)
        return limited(preprocessor, places, X, cohort), scaled[:, places]

    key = (joblib.hash((preprocessor, model.gene_list)), tuple(kept), tuple(model.cohorts_))
    fitted, scaled = work.once(key, build)
    inputs = replace(training.inputs, genes=scaled)
    return fitted, replace(training, inputs=inputs, gene_key=key)
