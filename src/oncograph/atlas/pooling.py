"""From the studies' effects to what is expected of each gene in one cancer."""

from collections.abc import Sequence

import numpy as np

from oncograph.atlas.fitting import soft_threshold
from oncograph.atlas.studies import STEP, Atlas
from oncograph.stats.outcome import Array
from oncograph.vocabulary.cancers import BLOOD, CANCERS

POOLS = ("all cancers", "this cancer", "this organ")
# Studies differ by more than chance, so that events past about this many add little.
_ENOUGH_EVENTS = 100
# The spread of the shrunken effects of genes that do nothing.
_NULL_SD = 0.55
_POOLED_SHRINKAGE = 0.75
# A pool that has fewer of a cohort's genes says too little to score its patients by.
LEAST_GENES = 10
# Real cohorts reach about 2 or more, and those with shuffled names about 1.
_LEAST_COHERENCE = 1.35
_TELLING_GENES, _TELLING_STUDIES = 40, 10


def _organs(codes: Sequence[str]) -> set[str]:
    return {CANCERS[code].organ for code in codes if code in CANCERS}


def is_solid(cancers: Sequence[str]) -> bool:
    """Whether what solid tumours share is expected to hold, as it is where nothing is known."""
    return BLOOD not in _organs(cancers)


def study_weights(atlas: Atlas, cancers: Sequence[str]) -> Array:
    """(pools, studies): each study's weight in each of the `POOLS`, for a cohort of `cancers`.

    A study whose cancer is not known was borrowed by the user, and counts as the cohort's own.
    """
    members = np.zeros((len(POOLS), len(atlas.studies)))
    for column, cancer in enumerate(atlas.cancers):
        codes = cancer.split("+")
        same = not cancer or bool(set(codes) & set(cancers))
        near = not same and bool(_organs(codes) & _organs(cancers) - {BLOOD})
        members[:, column] = is_solid(codes), same, near
    events = atlas.events
    return np.asarray(members * np.sqrt(events * _ENOUGH_EVENTS / (events + _ENOUGH_EVENTS)))


def study_z(atlas: Atlas) -> Array:
    """(studies, genes): the effects on the scale of a z-score, and 0 where none was measured."""
    return np.where(atlas.measured, atlas.effects, 0) * np.float32(STEP / _NULL_SD)


def pooled_z(atlas: Atlas, weights: Array) -> Array:
    """(pools, genes): Stouffer's weighted z over the studies that measured each gene."""
    weights = weights.astype(np.float32)
    variance = weights**2 @ atlas.measured
    return np.asarray(weights @ study_z(atlas) / np.sqrt(np.maximum(variance, 1e-9)))


def pooled_effects(atlas: Atlas, cancers: Sequence[str]) -> Array:
    """(pools, genes): each pool's z, with the genes that are within its noise set to zero."""
    effects = pooled_z(atlas, study_weights(atlas, cancers))
    for z in effects:
        if np.count_nonzero(z) < LEAST_GENES:
            z[:] = 0
        else:
            z[:] = soft_threshold(z, _POOLED_SHRINKAGE * z[z != 0].std())
    return effects


def gene_evidence(atlas: Atlas, cancers: Sequence[str]) -> Array:
    """One z for each gene: from the same cancer's studies, and else from all solid cancers'."""
    weights = study_weights(atlas, cancers)
    everywhere, here, _ = pooled_z(atlas, weights)
    everywhere_known, here_known, _ = weights @ atlas.measured > 0
    elsewhere = np.where(everywhere_known & is_solid(cancers), everywhere, np.nan)
    return np.where(here_known, here, elsewhere)


def names_are_mixed_up(atlas: Atlas, centred: Array) -> bool:
    """Whether the genes of these (patients, genes) are plainly not the genes of their names.

    Genes that act alike in a study are co-expressed in any tumours, so its score varies far more
    than it does with the names shuffled. No outcome is needed to see that it does not.
    """
    z = study_z(atlas)
    z = z[np.count_nonzero(z, axis=1) >= _TELLING_GENES]
    if len(z) < _TELLING_STUDIES:
        return False
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    shuffled = np.random.default_rng(0).permuted(z, axis=1)
    as_named, by_chance = ((centred @ effects.T).var(axis=0).mean() for effects in (z, shuffled))
    return bool(as_named < _LEAST_COHERENCE * by_chance)
