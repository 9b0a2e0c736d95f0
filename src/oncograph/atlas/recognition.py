"""Telling which studies of the atlas hold some patients, from their ids or from their values.

What a study gave to the atlas is a weighted sum of its patients, so it carries their noise. Past
their leading components, which hold the biology that a cancer's cohorts share, these patients can
rebuild that sum as no others can. Two things show it: the weights that rebuild it follow the
patients' outcomes (`agreement`), and they are larger than strangers' would be (`excess`).
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from oncograph.atlas.fitting import SHRINKAGE, martingale_residuals
from oncograph.atlas.studies import STEP, Atlas
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.samples import source_site
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.ranks import midranks

LEAST_PATIENTS, _LEAST_GENES = 12, 40
# A small study's fingerprint shows in few genes and patients, which is quicker.
_GENES_FOR_EACH_EVENT, _PATIENTS_FOR_EACH_EVENT = 50, 3
_FINGERPRINT_BLOCK, _SUMMARY_BLOCK, _MOST_PATIENTS = 130, 500, 1000
# The limits of the evidence, which is about a z-score. A large study of the patients' own cancer
# is one of few, and would flatter them most, so less is enough there.
_SURE, _SURE_IN_OWN_CANCER = 4.5, 3.5
# Real effects agree a little too, which thousands of patients make significant.
_LEAST_CORRELATION = 0.14
# The usual `excess` of another cohort of the same cancer, and how far above 1 it is enough alone.
_USUAL_EXCESS, _EXCESS_ERRORS = 0.6, 7.0


def _are_sure(likenesses: pd.DataFrame, lenient: Array) -> Array:
    """Which rows of `agreement`, `excess` and `components` show that a study holds the patients."""
    agreement, excess, components = likenesses[["agreement", "excess", "components"]].to_numpy().T
    unusual = np.log(np.maximum(excess / max(np.median(excess), _USUAL_EXCESS), 1))
    evidence = agreement + 2.5 * unusual * np.sqrt(np.minimum(components / 100, 1))
    limit = np.where(lenient & (agreement > 2), _SURE_IN_OWN_CANCER, _SURE)
    limit = np.maximum(limit, _LEAST_CORRELATION * np.sqrt(components))
    return np.asarray((evidence > limit) | (excess > 1 + _EXCESS_ERRORS * np.sqrt(3 / components)))


def _projections(gram: Array, products: Array) -> tuple[Array, Array]:
    """The patients' components, leading first, and some vectors' coordinates on their axes."""
    variances, components = np.linalg.eigh(gram)
    kept = np.flatnonzero(variances > 1e-4 * variances.mean() + 1e-9)[::-1]
    return components[:, kept], components[:, kept].T @ products / np.sqrt(variances[kept, None])


def _inside_and_outside(coordinates: Array, lengths: Array, genes: int) -> tuple[Array, Array]:
    """Vectors' mean square on each trailing axis, and on each axis that the patients lack."""
    squares, count = coordinates**2, len(coordinates)
    outside = np.maximum(lengths - squares.sum(axis=0), 1e-6 * lengths + 1e-9) / (genes - count)
    return squares[count // 2 :].mean(axis=0), outside


def _strangers_ratio(gram: Array, genes: int) -> float | None:
    """Inside over outside for every fifth patient, as a stranger to the others."""
    held = np.arange(len(gram)) % 5 == 0
    mean = gram[~held].mean(axis=0)
    gram = gram - mean - mean[:, None] + mean[~held].mean()
    _, coordinates = _projections(gram[~held][:, ~held], gram[~held][:, held])
    if len(coordinates) < LEAST_PATIENTS // 2:
        return None
    inside, outside = _inside_and_outside(coordinates, gram.diagonal()[held], genes)
    return float(inside.mean() / outside.mean())


def likeness(scores: Array, residuals: Array, sums: Array, block: int) -> pd.DataFrame:
    """Compare (genes, patients) normal scores with (studies, genes) sums of patients.

    The table has a row for each study, or none where too few patients differ from each other.
    """
    genes, patients = scores.shape
    sums = sums.astype(np.float32)
    blocks = math.ceil(patients / min(block, genes // 2))
    weights, outcomes, excesses = [], [], []
    for rows in np.array_split(np.arange(patients), blocks):
        centred = scores[:, rows[0] : rows[-1] + 1]
        centred = centred - centred.mean(axis=1, keepdims=True)
        gram = (centred.T @ centred).astype(float)
        if strangers := _strangers_ratio(gram, genes):
            components, coordinates = _projections(gram, (sums @ centred).T)
            inside, outside = _inside_and_outside(coordinates, (sums**2).sum(axis=1), genes)
            leading = min(len(coordinates) // 4, 40)
            weights.append(coordinates[leading:] / np.sqrt(outside))
            outcomes.append(residuals[rows] @ components[:, leading:])
            excesses.append(inside / outside / strangers)
    if not weights:
        return pd.DataFrame()
    weight, outcome = np.vstack(weights), np.concatenate(outcomes)
    lengths = np.linalg.norm(weight, axis=0) * np.linalg.norm(outcome) + 1e-9
    agreement = outcome @ weight / lengths * math.sqrt(len(outcome))
    excess = np.mean(excesses, axis=0)
    return pd.DataFrame({"agreement": agreement, "excess": excess, "components": len(outcome)})


def _spaced(count: int, most: int) -> Array:
    """At most so many of `count` places, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _likenesses(atlas: Atlas, scores: Array, residuals: Array) -> Iterator[pd.DataFrame]:
    """How well the patients rebuild each study, by the study's row in the atlas."""
    measured, printed = atlas.measured, atlas.fingerprints.any(axis=1)
    for row in np.flatnonzero(printed):
        genes, events = np.flatnonzero(measured[row]), atlas.events[row]
        genes = genes[_spaced(len(genes), _GENES_FOR_EACH_EVENT * events)]
        some = _spaced(len(residuals), max(_FINGERPRINT_BLOCK, _PATIENTS_FOR_EACH_EVENT * events))
        sums = atlas.fingerprints[row, genes][None]
        if len(genes) >= _LEAST_GENES:
            like = likeness(scores[genes][:, some], residuals[some], sums, _FINGERPRINT_BLOCK)
            yield like.set_axis([row][: len(like)])
    # Published z-scores are sums of patients too. They share their genes, and so the work.
    rows = np.flatnonzero(~printed)
    genes = np.flatnonzero(measured[rows].all(axis=0))
    effects = atlas.effects[rows][:, genes]
    sums = effects + np.sign(effects) * (SHRINKAGE / STEP)
    if len(rows) and len(genes) >= _LEAST_GENES:
        like = likeness(scores[genes], residuals, sums, _SUMMARY_BLOCK)
        yield like.set_axis(rows[: len(like)])


def _normal_scores(values: Array) -> Array:
    """Of each gene's ranks, with the tails cut as a model cuts them. A missing value is typical."""
    missing = np.isnan(values)
    known = (~missing).sum(axis=1, keepdims=True, dtype=np.float32)
    shares = np.clip((midranks(values) + 0.5) / known, 0.015, 0.985)
    return np.where(missing, 0, ndtri(shares))


def cancers_by_ids(atlas: Atlas, patients: Iterable[object]) -> list[str]:
    """For each patient, the TCGA cohort that their barcode belongs to; empty if they have none."""
    sites = ((source_site(str(patient)) or "").upper() for patient in patients)
    return [atlas.sites.get(site, "") for site in sites]


def studies_holding(
    atlas: Atlas,
    expression: pd.DataFrame,
    outcome: Outcome | None,
    cancers: Sequence[str],
    table: GeneTable,
) -> list[str]:
    """The studies that hold some of one cohort's patients.

    Parameters
    ----------
    atlas : Atlas
    expression : DataFrame of shape (patients, genes)
        On any scale, with genes under any ids.
    outcome : Outcome or None
        Of any endpoint. Without it, a large study is told only from many genes.
    cancers : sequence of str
        The codes of the patients' cancer, if it is known.
    table : GeneTable
    """
    by_id = cancers_by_ids(atlas, expression.index)
    named = {f"TCGA-{code}" for code in by_id}
    found = [study for study in atlas.studies if study in named]
    others = np.flatnonzero([not code for code in by_id])
    if len(others) < LEAST_PATIENTS or not atlas.studies:
        return found
    # Only the agreement with outcomes gains from many patients.
    others = others[_spaced(len(others), _MOST_PATIENTS if outcome else _FINGERPRINT_BLOCK)]
    atlas = atlas.on_genes(expression.columns.tolist(), table)
    genes = np.flatnonzero(atlas.measured.any(axis=0))
    if len(genes) < _LEAST_GENES:
        return found
    values = expression.iloc[others, genes].to_numpy(np.float32, na_value=np.nan).T
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    atlas = atlas.on_genes([atlas.genes[column] for column in genes[varies]])
    residuals = np.zeros(len(others)) if outcome is None else martingale_residuals(outcome)[others]
    scores = _normal_scores(values[varies])
    if parts := [part for part in _likenesses(atlas, scores, residuals) if len(part)]:
        likenesses = pd.concat(parts)
        studies = np.array(atlas.studies)[likenesses.index]
        lenient = np.isin(studies, [f"TCGA-{code}" for code in cancers])
        found += studies[_are_sure(likenesses, lenient)].tolist()
    return found
