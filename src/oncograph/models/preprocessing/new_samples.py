"""New samples as model inputs, with an account of how they compare with the training ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.cohort.scale import DESCRIPTIONS, Units
from oncograph.errors import InputError, about, examples
from oncograph.models.preprocessing.genes import LEAST_GENE_SHARE, GenePreprocessor
from oncograph.models.preprocessing.harmonising import (
    LEAST_COHORT,
    Harmonise,
    Placement,
    check_harmonise,
    place,
    place_by_reference,
    read_as_measured,
)
from oncograph.models.preprocessing.panels import read_new_samples, require_weight_by_cohort
from oncograph.models.preprocessing.scaler import GeneScaler
from oncograph.stats.outcome import Array

HARMONISED = (
    "These samples were harmonised as a cohort, as those of another scale or platform are: each "
    "gene's ranks here were mapped onto its training values. That takes them to be a mix of "
    "patients like the training ones, and makes each risk depend on the other samples. --reference "
    "fixes the mapping on a cohort of your choice."
)
_BY_REFERENCE = (
    "Each sample was harmonised alone, by its ranks among the reference samples. That takes the "
    "reference to be a mix of patients like the training ones."
)
_UNUSUAL = (
    "These samples are on the training scale but differ from the training patients as a group, as "
    "another tissue or another batch would. They were scored as measured. If they are the same "
    "disease from another laboratory, use --harmonise yes."
)


@dataclass(frozen=True)
class ScaledSamples:
    """`genes` is (samples, genes). `diagnostics` has a row for each sample.

    Its columns are `genes_found`, `unlike_training` and `resemblance`. `depend_on_each_other` says
    that the samples were harmonised as a cohort.
    """

    genes: Array
    diagnostics: pd.DataFrame
    notes: list[str]
    depend_on_each_other: bool


def _scalers_for_new_cohort(
    preprocessor: GenePreprocessor, values: Array, units: Units | None, harmonise: Harmonise
) -> tuple[list[GeneScaler], Harmonise]:
    """The training cohort of the same platform or, to harmonise with, all that share genes."""
    measured = np.asarray(~np.isnan(values).all(axis=1))
    shared = [measured[preprocessor.rows_of(scaler)] for scaler in preprocessor.scalers_]
    order = np.argsort([-rows.sum() for rows in shared], kind="stable")
    scalers = [preprocessor.scalers_[number] for number in order if shared[number].any()]
    if harmonise == "yes":
        return scalers, harmonise
    for number in order:
        scaler, rows = preprocessor.scalers_[number], shared[number]
        # Z-scores of any platform look alike, so a cohort that would lose most genes is no match.
        covers = 2 * rows.sum() >= measured.sum() or values.shape[1] < LEAST_COHORT
        if covers and rows.any() and rows.mean() >= LEAST_GENE_SHARE:
            own = values[preprocessor.rows_of(scaler)]
            if read_as_measured(scaler, own, units)[2] == "same":
                return [scaler], "no"
    if harmonise == "no":
        raise InputError("Name the training cohort that was measured alike with --cohort.")
    return scalers, "yes"


def _notes(placements: list[Placement], diagnostics: pd.DataFrame, by_reference: bool) -> list[str]:
    found = diagnostics.genes_found.mean()
    rest = "" if found == 1 else "; the others count as typical, which draws risks together"
    notes = [f"Found {found:.1%} of the model's genes{rest}."]
    for one in placements:
        if one.harmonised:
            notes.append(_BY_REFERENCE if by_reference else HARMONISED)
        else:
            notes.append(f"Scale: {DESCRIPTIONS[one.units]}.")
        if one.platform == "unusual" and len(one.unlike_training) >= LEAST_COHORT:
            notes.append(_UNUSUAL)
    if len(unlike := diagnostics.index[diagnostics.unlike_training]):
        notes.append(f"Unlike the training patients, so doubtful: {examples(unlike)}.")
    return list(dict.fromkeys(notes))


def scale_new_samples(
    preprocessor: GenePreprocessor,
    X: pd.DataFrame,
    cohort: pd.Categorical,
    units: Units | None,
    harmonise: Harmonise,
    reference: pd.DataFrame | None,
) -> ScaledSamples:
    """The arguments after `cohort` are those of `Model.assess`."""
    check_harmonise(harmonise, reference is not None)
    absent = require_weight_by_cohort(preprocessor, X, cohort)
    if reference is not None:
        with about("The reference"):
            require_weight_by_cohort(preprocessor, reference, None)
        harmonise = "yes"
    read = read_new_samples(preprocessor, X, reference, units)
    wanted = read.preprocessor.places_of(preprocessor.genes_)
    preprocessor, values, anchor, units = read.preprocessor, read.values, read.reference, read.units
    scaled, placements = np.zeros(values.shape, np.float32), []
    unlike, resemblance = np.zeros(len(X), bool), np.full(len(X), np.nan)
    found = np.zeros(len(X))
    for own, patients in preprocessor.by_cohort(cohort, len(X)):
        scalers, choice = [own] if own else [], harmonise
        if own is None:
            scalers, choice = _scalers_for_new_cohort(
                preprocessor, values[:, patients], units, harmonise
            )
        # The cohort that shares most genes comes last, so that its scaling and its flags stand.
        for scaler in reversed(scalers):
            rows = preprocessor.rows_of(scaler)
            block = np.ix_(rows, patients)
            if anchor is None:
                placement = place(scaler, values[block], units, choice)
            else:
                placement = place_by_reference(scaler, values[block], anchor[rows], units)
            scaled[block] = scaler.scale(placement.logs, preprocessor.scaling)
            resemblance[patients] = np.fmax(resemblance[patients], placement.resemblance)
        placements.append(placement)
        unlike[patients] = placement.unlike_training
        used = values[np.ix_(wanted, patients)]
        if len(scalers) == 1 and (is_wanted := np.isin(rows, wanted)).any():
            used = placement.logs[is_wanted]
        found[patients] = (~np.isnan(used)).mean(axis=0).round(4)
    diagnostics = pd.DataFrame(
        {"genes_found": found, "unlike_training": unlike, "resemblance": resemblance}, X.index
    )
    notes = _notes(placements, diagnostics, anchor is not None) + read.notes + absent
    return ScaledSamples(scaled[wanted].T, diagnostics, notes, HARMONISED in notes)
