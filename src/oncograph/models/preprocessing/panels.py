"""New samples for a model of few genes: whole matrices, and panels that hold little else."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from oncograph.cohort.scale import Units, detect_units
from oncograph.errors import InputError, about, examples
from oncograph.models.preprocessing.genes import LEAST_GENE_SHARE, GenePreprocessor
from oncograph.stats.outcome import Array

# A signature needs both: this share of its weight, and this share of its genes.
LEAST_WEIGHT, LEAST_GENES = 0.6, 0.5
# Spotted arrays have some patchy samples, so this share of a cohort needs only half as much.
_MOST_SPARSE = 0.1
# Fewer genes than this are a panel, unless they are nearly all that there were in training.
_MOST_PANEL_GENES, _NEARLY_ALL = 100, 0.9
DEPTH_FROM_PANEL = (
    "These are read counts of few genes, so each sample's depth was estimated from their geometric "
    "mean, which adds some noise. Counts per million, or values normalised to housekeeping genes, "
    "do not: give those with --units linear."
)


@dataclass(frozen=True)
class AlignedSamples:
    """The (genes, samples) values of the genes of `preprocessor`, and those of any reference."""

    preprocessor: GenePreprocessor
    values: Array
    reference: Array | None
    units: Units | None
    notes: list[str] = field(default_factory=list)


def depth_of(counts: Array, usual: Array) -> Array:
    """The factor by which each sample's (genes, samples) counts exceed the `usual` log2 values.

    The sum of a panel's counts is no measure of depth: it follows its one or two strongest genes.
    """
    return np.asarray(2 ** np.nanmean(np.log2(np.maximum(counts, 0) + 1) - usual[:, None], axis=0))


def require_depth_is_harmless(slopes: Array, genes_measured: int) -> None:
    """`slopes` say what a doubling of each of a signature's genes adds to its score."""
    if genes_measured < 2 * len(slopes) and abs(slopes.sum()) > np.abs(slopes).sum() / 2:
        raise InputError(
            "These look like read counts of little but the signature's genes. Most of its weights "
            "have one sign, so a sample's depth cannot be told from its score. Give counts per "
            "million, or values normalised to housekeeping genes, with --units linear."
        )


def _read(
    preprocessor: GenePreprocessor,
    X: pd.DataFrame,
    reference: pd.DataFrame | None,
    units: Units | None,
    least: float = LEAST_GENE_SHARE,
) -> AlignedSamples:
    values = preprocessor.aligned(X, least)
    with about("The reference"):
        anchor = None if reference is None else preprocessor.aligned(reference, least)
    return AlignedSamples(preprocessor, values, anchor, units)


def read_new_samples(
    preprocessor: GenePreprocessor,
    X: pd.DataFrame,
    reference: pd.DataFrame | None,
    units: Units | None,
) -> AlignedSamples:
    """A limited preprocessor leaves it to that of all genes, if the samples have enough of them."""
    own, whole = _read(preprocessor, X, reference, units), preprocessor.whole_
    if whole is None:
        return own
    with suppress(InputError):
        least = np.clip(_MOST_PANEL_GENES / len(whole.genes_), LEAST_GENE_SHARE, _NEARLY_ALL)
        return _read(whole, X, reference, units, least)

    # What was learned from counts is in counts per million, which needs no library size.
    scalers = [
        replace(scaler, units="linear") if scaler.units == "counts" else scaler
        for scaler in preprocessor.scalers_
    ]
    own = replace(own, preprocessor=preprocessor.changed(scalers_=scalers))
    if (units or detect_units(own.values)) != "counts":
        return own
    known = _read(whole, X, reference, units, least=0)
    if preprocessor.weights_ is not None:
        sds = preprocessor.mean_over_cohorts([scaler.sd for scaler in scalers])
        measured = int((~np.isnan(known.values)).any(axis=1).sum())
        require_depth_is_harmless(preprocessor.weights_ / sds, measured)
    usual = whole.mean_over_cohorts([scaler.mean for scaler in whole.scalers_])
    anchor = own.reference
    if anchor is not None and known.reference is not None:
        anchor = anchor / depth_of(known.reference, usual)
    values = own.values / depth_of(known.values, usual)
    return AlignedSamples(own.preprocessor, values, anchor, "linear", [DEPTH_FROM_PANEL])


def require_weight(weights: pd.Series, values: Array, samples: pd.Index) -> list[str]:
    """Refuse (genes, samples) values that lack much of a signature. Notes name what is absent."""
    sizes = weights.abs()
    measured = ~np.isnan(values[sizes.to_numpy() > 0])
    sizes = sizes[sizes > 0] / sizes.sum()
    needs = f"It needs {LEAST_WEIGHT:.0%} of its weight and {LEAST_GENES:.0%} of its genes."

    def lacking(known: Array, leniency: float = 1) -> Array:
        too_light = sizes.to_numpy() @ known < leniency * LEAST_WEIGHT
        return np.asarray(too_light | (known.mean(axis=0) < leniency * LEAST_GENES))

    present = measured.any(axis=1)
    absent = sizes[~present].sort_values(ascending=False)
    if lacking(present):
        raise InputError(
            f"Only {present.sum():,} of the signature's {len(sizes):,} genes are present, with "
            f"{sizes[present].sum():.0%} of its weight. {needs} Absent are {examples(absent.index)}"
            ". `train --validate MATRIX` or `--genes MATRIX` chooses among a matrix's own genes."
        )
    notes, sparse = [], lacking(measured)
    if sparse.mean() > _MOST_SPARSE or lacking(measured, leniency=0.5).any():
        raise InputError(
            f"{examples(samples[sparse])} lack values for much of the signature. {needs} Leave "
            "those samples out."
        )
    if sparse.any():
        notes.append(f"With many values missing, so doubtful: {examples(samples[sparse], 10)}.")
    if len(absent):
        notes.append(
            f"Absent, with {absent.sum():.0%} of the weight: {examples(absent.index, 10)}."
        )
    return notes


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
