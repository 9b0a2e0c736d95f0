"""Preprocessors of a few genes, and how much of a signature new samples must have."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable
from oncograph.errors import FitError, InputError, about, examples
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.stats.outcome import Array

# A signature needs both: this share of its weight, and this share of its genes.
LEAST_WEIGHT, LEAST_GENES = 0.6, 0.5


def listed_places(preprocessor: GenePreprocessor, genes: Sequence[str], table: GeneTable) -> Array:
    """Where the listed genes are among those that the preprocessor kept."""
    names = list(dict.fromkeys([genes] if isinstance(genes, str) else map(str, genes)))
    places = table.locate(names, preprocessor.genes_)
    if not (places >= 0).any():
        raise FitError(
            f"None of the listed genes ({examples(names, 2) or 'the list is empty'}) is among "
            f"those that pass the gene filter, such as {examples(preprocessor.genes_[:2])}. List "
            "others or, if they are weakly expressed, add --set gene_filter=false."
        )
    return np.unique(places[places >= 0])


def standardised(preprocessor: GenePreprocessor, places: Array) -> GenePreprocessor:
    """It gives the genes at these rising `places` the standard scaling, and judges no sample."""
    genes = [preprocessor.genes_[place] for place in places]
    scalers = [
        scaler.limited_to(np.flatnonzero(np.isin(preprocessor.rows_of(scaler), places)))
        for scaler in preprocessor.scalers_
    ]
    whole = (preprocessor.whole_ or preprocessor).changed(scaling="standard")
    return whole.changed(scalers_=scalers, genes_=genes, whole_=whole)


def limited(
    preprocessor: GenePreprocessor, places: Array, X: pd.DataFrame, cohort: pd.Categorical
) -> GenePreprocessor:
    """The preprocessor of the genes at these rising `places`. `X` holds the training patients."""
    narrow = standardised(preprocessor, places)
    z, scalers = narrow.transform(X, cohort).T, []
    for scaler, patients in narrow.by_cohort(cohort, len(X)):
        assert scaler is not None  # every training patient is of a training cohort
        own = z[np.ix_(narrow.rows_of(scaler), patients)]
        logs = scaler.mean[:, None] + scaler.sd[:, None] * own
        scalers.append(scaler.with_usual_departures(logs) if scaler.genes else scaler)
    whole = (preprocessor.whole_ or preprocessor).changed(scaling=preprocessor.scaling)
    return whole.changed(scalers_=scalers, genes_=narrow.genes_, whole_=whole)


def reader_of(
    preprocessor: GenePreprocessor, X: pd.DataFrame, reference: pd.DataFrame | None
) -> tuple[GenePreprocessor, Array, Array | None]:
    """The preprocessor of all genes if it can read both tables, or else this one; their values."""

    def read(reader: GenePreprocessor) -> tuple[GenePreprocessor, Array, Array | None]:
        values = reader.aligned(X)
        with about("The reference"):
            return reader, values, None if reference is None else reader.aligned(reference)

    if preprocessor.whole_ is None:
        return read(preprocessor)
    narrow = read(preprocessor)  # it refuses samples that lack the model's own genes
    with suppress(InputError):
        return read(preprocessor.whole_)
    return narrow


def require_weight(weights: pd.Series, values: Array, samples: pd.Index) -> list[str]:
    """Refuse (genes, samples) values that lack much of a signature. Notes name what is absent."""
    sizes = weights.abs()
    measured = ~np.isnan(values[sizes.to_numpy() > 0])
    sizes = sizes[sizes > 0] / sizes.sum()
    needs = f"It needs {LEAST_WEIGHT:.0%} of its weight and {LEAST_GENES:.0%} of its genes."

    def lacking(known: Array) -> Array:
        too_light = sizes.to_numpy() @ known < LEAST_WEIGHT
        return np.asarray(too_light | (known.sum(axis=0) < LEAST_GENES * len(sizes)))

    present = measured.any(axis=1)
    absent = sizes[~present].sort_values(ascending=False)
    if lacking(present):
        raise InputError(
            f"Only {present.sum():,} of the signature's {len(sizes):,} genes are present, with "
            f"{sizes[present].sum():.0%} of its weight. {needs} Absent are {examples(absent.index)}"
            ". To choose a signature among the genes of this matrix, train with --genes MATRIX."
        )
    if (sparse := lacking(measured)).any():
        raise InputError(
            f"{examples(samples[sparse])} lack values for much of the signature. {needs} Leave "
            "those samples out."
        )
    if absent.empty:
        return []
    return [f"Absent, with {absent.sum():.0%} of the weight: {examples(absent.index, 10)}."]


def require_weight_by_cohort(
    preprocessor: GenePreprocessor, X: pd.DataFrame, cohort: pd.Categorical | None
) -> list[str]:
    """Patients of one of several training cohorts need only the genes that it had."""
    if preprocessor.weights_ is None:
        return []
    weights = pd.Series(preprocessor.weights_, preprocessor.genes_)
    values, notes = preprocessor.aligned(X, least=0), []
    for scaler, patients in preprocessor.by_cohort(cohort, len(X)):
        rows = preprocessor.rows_of(scaler) if scaler else np.arange(len(weights))
        if not weights.iloc[rows].any():
            rows = np.arange(len(weights))
        notes += require_weight(
            weights.iloc[rows], values[np.ix_(rows, patients)], X.index[patients]
        )
    return notes
