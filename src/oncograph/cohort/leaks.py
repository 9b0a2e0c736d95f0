"""Clinical columns that stand among the genes, told by their values as well as their names."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from oncograph.cohort.copies import FEW_LEVELS, LEAST_PATIENTS, relation
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.stats.outcome import Array
from oncograph.vocabulary.genes import FEATURE_ID

# A match counts only if it is this unlikely to arise in any of the genes by chance.
_CHANCE = 1e-4
_FEW_ROWS = 5
_CANDIDATES, _CANDIDATE_CORRELATION = 8, 0.3
_SCREENED_PATIENTS = 256
_HIGHEST_LOG = 30
_BLOCK = 1024
_WORD = re.compile(r"[^\W_]+")


def is_plain_word(name: str) -> bool:
    """Symbols are in capitals, and other ids have a number."""
    return not (name.isupper() and name.isascii()) and not any(map(str.isdigit, name))


def _standardised(rows: Array) -> Array:
    """Rows whose products are near the correlations of their known values, outliers drawn in."""
    some = np.sort(rows[:, :: max(rows.shape[1] // 16, 1)], axis=1)
    middle = some[np.arange(len(some)), np.isfinite(some).sum(axis=1) // 2]
    rows = np.subtract(rows, np.nan_to_num(middle)[:, None], dtype=np.float32)
    missing = ~np.isfinite(rows)
    rows[missing] = 0
    np.copysign(np.sqrt(np.abs(rows)), rows, out=rows)
    rows -= rows.mean(axis=1, keepdims=True)
    known_share = np.maximum(1 - missing.mean(axis=1), LEAST_PATIENTS / rows.shape[1])
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows) * known_share), 1e-12)[:, None]
    return np.asarray(rows)


def _candidates(values: Array, clinical: pd.DataFrame) -> Iterator[tuple[int, str]]:
    """The few genes that correlate best with each column, which alone are worth a close look."""
    step = math.ceil(len(clinical) / _SCREENED_PATIENTS)
    some = clinical.iloc[::step]
    columns = _standardised(some.rank().to_numpy().T)
    blocks = (values[start : start + _BLOCK, ::step] for start in range(0, len(values), _BLOCK))
    correlations = np.hstack([columns @ _standardised(block).T for block in blocks])
    for heading, row in zip(some, correlations, strict=True):
        strength = np.abs(row)
        strong = np.flatnonzero(strength > _CANDIDATE_CORRELATION)
        for gene in strong[np.argsort(-strength[strong])[:_CANDIDATES]]:
            yield int(gene), heading


def _measures(heading: str, gene: str) -> bool:
    """Whether a column such as `ESR1_mRNA` is the gene's copy, and not the other way round."""
    words = _WORD.findall(heading.upper())
    return gene.upper() in words and len(words) > 1


def _copies(
    values: Array, names: Sequence[str], coarse: Array, clinical: pd.DataFrame, genes: GeneTable
) -> dict[str, str]:
    clinical = clinical.astype(float).rename(columns=str)
    if {"time", "event"} <= set(clinical):  # two ways to write both in one column
        clinical["time x event"] = clinical.time * clinical.event
        clinical["signed time"] = clinical.time * (2 * clinical.event - 1)
    clinical = clinical.loc[:, (clinical.count() >= LEAST_PATIENTS) & (clinical.nunique() > 1)]
    found: dict[str, str] = {}
    for row, heading in _candidates(values, clinical):
        name = names[row]
        known_gene = genes.knows(name)
        if name in found or (known_gene and _measures(heading, name)):
            continue
        # How many rows had the same chance to match: only a coarse one can equal a code.
        rivals = len(coarse) if row in coarse else len(names)
        plain_word = is_plain_word(name) and not known_gene
        surprise = math.log((1 if plain_word else rivals) / _CHANCE)
        column = clinical[heading].to_numpy()
        kind = relation(values[row], column, surprise, known_gene=known_gene, plain_word=plain_word)
        if kind:
            found[name] = f"{kind} the clinical column {heading!r}"
    return found


def _levels(rows: Array) -> Array:
    ordered = np.sort(rows, axis=1)
    return np.asarray((np.diff(ordered, axis=1) > 0).sum(axis=1) + 1)


def _odd_ones(rows: Array, names: Sequence[str], genes: GeneTable) -> list[int]:
    """Of some rows with a trait that genes may have too, those that are unlikely to be genes."""
    if len(rows) > len(names) / 2:
        return []
    # Where known genes or many ids have the trait, an unknown id could be one more such gene.
    if len(rows) <= _FEW_ROWS and not any(genes.knows(names[row]) for row in rows.tolist()):
        return [row for row in rows.tolist() if not FEATURE_ID.match(names[row])]
    words = [row for row in rows.tolist() if is_plain_word(names[row])]
    return [row for row in words if not genes.knows(names[row])]


def _is_balanced_code(row: Array) -> bool:
    codes, counts = np.unique(row[np.isfinite(row)], return_counts=True)
    return bool((codes % 1 == 0).all() and counts.max() <= 0.9 * counts.sum())


def _unlike_expression(
    values: Array, some: Array, coarse: Array, names: Sequence[str], genes: GeneTable
) -> dict[str, str]:
    """Rows that hold codes, or numbers far past those of log expression."""
    if values.shape[1] < 2 * FEW_LEVELS:
        return {}
    coarse = coarse[_levels(some[coarse]) > 1]
    coded = _odd_ones(coarse, names, genes)
    # Among values with decimals, a few rows of whole codes are no genes even if named MET or TP53.
    if len(coarse) <= min(_FEW_ROWS, len(names) / 4) and (some % 1 > 0).mean() > 0.5:
        coded += [row for row in coarse.tolist() if _is_balanced_code(values[row])]
    coded = [row for row in coded if 1 < _levels(values[[row]])[0] <= FEW_LEVELS]
    large = np.flatnonzero((some > _HIGHEST_LOG).mean(axis=1) > 0.25)
    off_scale = _odd_ones(large, names, genes) if len(large) < 0.2 * len(names) else []
    reasons = {"a column of codes": coded, "on another scale than the genes": off_scale}
    return {names[row]: reason for reason, rows in reasons.items() for row in rows}


def disguised_columns(
    values: Array,
    names: Sequence[str],
    clinical: pd.DataFrame,
    gene_table: GeneTable | None = None,
) -> dict[str, str]:
    """Find the "genes" whose values show them to be clinical columns.

    These are copies of a column of `clinical`, however logged, scaled, rounded or flipped, and rows
    that hold codes or are on another scale than the genes.

    Parameters
    ----------
    values : ndarray of shape (genes, patients)
        Expression on any scale. Missing values are NaN.
    names : sequence of str
        The id of each row of `values`.
    clinical : DataFrame
        Numbers, such as times, events and covariates, with a row for each column of `values`.
    gene_table : GeneTable, optional
        Tells which ids are known genes. Of those, only plain copies and codes are reported.

    Returns
    -------
    dict of str to str
        Each such id, and the reason, as in "a copy of the clinical column 'time'".
    """
    if not values.size:
        return {}
    genes = gene_table or shipped_table()
    some = np.ascontiguousarray(values[:, :: max(values.shape[1] // 32, 1)])
    coarse = np.flatnonzero(_levels(some) <= FEW_LEVELS)
    unlike = _unlike_expression(values, some, coarse, names, genes)
    return unlike | _copies(values, names, coarse, clinical, genes)
