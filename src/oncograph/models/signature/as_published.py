"""Scoring patients by a published formula, with no training patients to set them beside."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable
from oncograph.cohort.scale import DESCRIPTIONS, Units, detect_units
from oncograph.cohort.weights import GeneWeights
from oncograph.errors import InputError, about, listed
from oncograph.models.estimator import Model
from oncograph.models.inputs import Assessment, ModelInputs
from oncograph.models.preprocessing.columns import as_table, gene_columns, gene_values
from oncograph.models.preprocessing.harmonising import LEAST_COHORT, Harmonise, check_harmonise
from oncograph.models.preprocessing.panels import (
    DEPTH_FROM_PANEL,
    depth_of,
    require_depth_is_harmless,
    require_weight,
)
from oncograph.models.preprocessing.scaler import log_scale
from oncograph.models.survival.base import RISK_GROUPS
from oncograph.stats.outcome import Array

# In the file's own scales: how far the typical gene of a cohort, and of a few samples, may lie from
# its centre. The last is the log of the factor by which its SD may differ.
_COHORT_OFFSET, _SAMPLE_OFFSET, _SPREAD_CHANGE = 1.0, 3.0, 0.4
_LEAST_FOR_GROUPS = 10
# The counts of fewer genes than this are scaled to this mean log2 value, and not to a million.
_LEAST_FOR_LIBRARY, _USUAL_LOG_COUNT = 1000, 5.0
_AS_MEASURED = "The weights were applied to the log values as they are, each patient alone."
_BY_THE_FILE = "Each gene was standardised by the file's centre and scale, each patient alone."
_BY_THE_COHORT = (
    "Each gene was standardised by its mean and SD in these samples, so each score depends on the "
    "others. --reference fixes them on a cohort of your choice."
)
_BY_THE_REFERENCE = "Each gene was standardised by its mean and SD in the reference samples."
_WITHOUT_TRAINING = (
    "A published signature has no training patients. `risk` is its gene score, there are no "
    "probabilities, and any risk groups and percentiles are those of these samples."
)


def scaling_methods(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Sentences for a paper, from each cohort's notes."""
    ways = {
        _AS_MEASURED: "the weights were applied to the log values",
        _BY_THE_FILE: "each gene was standardised by the signature's own centre and scale",
        _BY_THE_COHORT: "each gene was standardised within the cohort",
        _BY_THE_REFERENCE: "each gene was standardised on reference samples",
    }
    cohorts = {way: [name for name in notes if note in notes[name]] for note, way in ways.items()}
    return [f"In {listed(names)}, {way}." for way, names in cohorts.items() if names]


def _log_values(
    weights: GeneWeights, X: pd.DataFrame, units: Units | None, table: GeneTable
) -> tuple[pd.DataFrame, list[str]]:
    """A column for each of the signature's genes, and notes. Too few of them are refused."""
    if not (available := gene_columns(X, [])):
        raise InputError("X has no gene columns, and the signature needs them.")
    everything, place = gene_values(X, available), table.locate(weights.genes, available)
    values = np.where((place >= 0)[:, None], everything[place], np.nan)
    notes = require_weight(pd.Series(weights.coefficients, weights.genes), values, X.index)
    units = units or detect_units(everything)
    if units == "counts" and len(everything) < _LEAST_FOR_LIBRARY:
        scales = 1 if weights.scales is None else np.nan_to_num(weights.scales, nan=1)
        require_depth_is_harmless(weights.coefficients / scales, len(everything))
        values = values / depth_of(everything, np.full(len(everything), _USUAL_LOG_COUNT))
        units, notes = "linear", [DEPTH_FROM_PANEL, *notes]
    library = np.nansum(everything, axis=0, dtype=float) if units == "counts" else None
    logs = pd.DataFrame(log_scale(values, units, library).T, X.index, weights.genes, float)
    return logs, [f"Scale: {DESCRIPTIONS[units]}.", *notes]


def scale_suits(weights: GeneWeights, means: Array, sds: Array | None) -> bool:
    """Whether the formula's centres and scales suit genes like these. Without any it suits all.

    `sds` is None for a few samples, whose means may lie further off.
    """
    if weights.centres is None or weights.scales is None:
        return True
    if np.isnan(weights.centres + weights.scales).any():
        return False
    offset = np.nanmedian(np.abs(means - weights.centres) / weights.scales)
    if sds is None:
        return bool(offset < _SAMPLE_OFFSET)
    change = np.nanmedian(np.abs(np.log(np.maximum(sds, 1e-6) / weights.scales)))
    return bool(offset < _COHORT_OFFSET and change < _SPREAD_CHANGE)


def _standardised(logs: pd.DataFrame, cohort: pd.DataFrame) -> Array:
    if len(cohort) < LEAST_COHORT:
        raise InputError(
            f"Each gene has to be standardised here, which takes {LEAST_COHORT} samples, and there "
            f"are {len(cohort)}. Give more together, or a cohort from their platform with "
            "--reference. To apply the file's numbers as they are, say --harmonise no."
        )
    spread = cohort.std(ddof=0)
    return np.asarray(((logs - cohort.mean()) / spread.where(spread > 1e-6)).fillna(0))


def _terms(
    weights: GeneWeights,
    logs: pd.DataFrame,
    harmonise: Harmonise,
    reference: pd.DataFrame | None,
) -> tuple[Array, str]:
    """What the coefficients multiply, (patients, genes), and a note on how it was got.

    `reference` holds log values too.
    """
    if reference is not None:
        with about("The reference"):
            return _standardised(logs, reference), _BY_THE_REFERENCE
    means = logs.mean().to_numpy()
    sds = logs.std().to_numpy() if len(logs) >= LEAST_COHORT else None
    if harmonise == "yes" or (harmonise == "auto" and not scale_suits(weights, means, sds)):
        return _standardised(logs, logs), _BY_THE_COHORT
    if weights.centres is None or weights.scales is None:
        # A zero would be far from typical. A gene that all samples lack shifts them all alike.
        return np.asarray(logs.fillna(logs.median()).fillna(0)), _AS_MEASURED
    return np.asarray(((logs - weights.centres) / weights.scales).fillna(0)), _BY_THE_FILE


def assess(
    model: Model,
    weights: GeneWeights,
    X: pd.DataFrame,
    units: Units | None,
    harmonise: Harmonise,
    reference: pd.DataFrame | None,
) -> Assessment:
    """As `Model.assess`."""
    check_harmonise(harmonise, reference is not None)
    X = as_table(X)
    logs, notes = _log_values(weights, X, units, model.gene_names)
    if reference is not None:
        with about("The reference"):
            reference = _log_values(weights, as_table(reference), units, model.gene_names)[0]
    terms, how = _terms(weights, logs, harmonise, reference)
    score = pd.Series(terms @ weights.coefficients, X.index)
    table = pd.DataFrame({"risk": score, "gene_score": score})
    if len(X) >= _LEAST_FOR_GROUPS and not model.binary:
        cuts = score.quantile([1 / 3, 2 / 3])
        table["risk_group"] = np.array(RISK_GROUPS)[np.searchsorted(cuts, score)]
        table["risk_percentile"] = (100 * (score.rank() - 0.5) / len(X)).round(1)
    table = table.assign(genes_found=logs.notna().mean(axis=1).round(4), training_patient=False)
    inputs = ModelInputs(X.index, np.empty((len(X), 0)), np.zeros(len(X), int), terms)
    notes += [how, _WITHOUT_TRAINING]
    return Assessment(table, notes, inputs, how == _BY_THE_COHORT, model)
