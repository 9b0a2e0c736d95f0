"""Sets of genes as the rows of a sparse matrix, and their activity in each patient."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.cohort.genes import GeneTable
from oncograph.errors import InputError, examples
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import midrank_scores, midranks

GeneSets = Mapping[str, Sequence[str]]
_BLOCK = 512


def membership(sets: Sequence[Array], genes: int) -> sparse.csr_array:
    """(sets, genes), with 1 for a member. Each set lists the numbers of distinct genes."""
    bounds = np.cumsum([0, *map(len, sets)])
    members = np.concatenate([np.empty(0, int), *sets])
    return sparse.csr_array(
        (np.ones(len(members), np.float32), members, bounds), (len(sets), genes)
    )


def located(sets: GeneSets, genes: list[str], table: GeneTable, what: str) -> dict[str, Array]:
    """The numbers among `genes` of each set's members. `what` names the sets in a refusal."""
    listed = pd.Index(list(dict.fromkeys(chain(*sets.values()))))
    place = table.locate(listed.tolist(), genes)
    if sets and not (place >= 0).any():
        raise InputError(
            f"The {what} name no gene of the model. They have {examples(listed[:2])}, and the "
            f"model {examples(genes[:2])}. Give human symbols, Ensembl or Entrez ids."
        )
    return {name: np.setdiff1d(place[listed.get_indexer(own)], -1) for name, own in sets.items()}


def unit_rows(values: Array) -> Array:
    """Rows of length 1, whose products are correlations if they are centred. Zeros stay."""
    return np.asarray(values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-4))


def _normal_scores(values: Array) -> Array:
    """Of the ranks within each row, centred."""
    count = values.shape[1]
    scores = midrank_scores(count)[(2 * midranks(values)).astype(np.intp)]
    return np.asarray(scores - scores.mean(axis=1, keepdims=True))


def unit_scores(scaled: Array, cohort: Array | None = None) -> Array:
    """(patients, genes) to (genes, patients): centred normal scores of the ranks, of length 1.

    The sum of a set's rows is its activity. Ranks make that the same for every model and scale.
    They are taken within each cohort, or genes would correlate by how the cohorts differ.
    """
    cohort = np.zeros(len(scaled)) if cohort is None else cohort
    members = [np.flatnonzero(cohort == label) for label in np.unique(cohort)]
    unit = np.empty(scaled.shape[::-1], np.float32)
    for start in range(0, len(unit), _BLOCK):
        block = slice(start, start + _BLOCK)
        for patients in members:
            unit[block, patients] = _normal_scores(scaled.T[block].take(patients, axis=1))
        unit[block] = unit_rows(unit[block])
    return unit
