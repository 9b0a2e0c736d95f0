"""Preprocessors of some of the genes: those of a list, or of a signature."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable
from oncograph.errors import FitError, examples
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.stats.outcome import Array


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
