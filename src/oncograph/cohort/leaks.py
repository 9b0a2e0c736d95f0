"""Clinical columns that stand among the genes, told by their values as well as their names.

A real gene may follow a clinical column closely, as XIST follows sex. What it never does is take
one value for each class, or put many patients in the column's very order.
"""

import bisect
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import gammaln

from oncograph.cohort.genes import UNKNOWN, GeneTable, shipped_table
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import unit_ranks
from oncograph.vocabulary.genes import FEATURE_ID

# A match counts only if it is this unlikely to arise in any of the genes by chance.
_CHANCE = 1e-4
_FEW_LEVELS = 6
_LEAST_PATIENTS = 8
_CANDIDATES, _CANDIDATE_CORRELATION = 8, 0.3
_SCREENED_PATIENTS, _COMPARED_PATIENTS = 256, 1000
_HIGHEST_LOG = 30
_WORD = re.compile(r"[^\W_]+")


def is_plain_word(name: str) -> bool:
    """Symbols are in capitals, and other ids have a number."""
    return not (name.isupper() and name.isascii()) and not any(map(str.isdigit, name))


def _standardised(rows: Array) -> Array:
    """Rows of mean 0 and length 1. Missing values count as middling, and outliers are drawn in."""
    some = np.sort(rows[:, :: max(rows.shape[1] // 16, 1)], axis=1)
    middle = some[np.arange(len(some)), np.isfinite(some).sum(axis=1) // 2]
    rows = np.subtract(rows, np.nan_to_num(middle)[:, None], dtype=np.float32)
    rows[~np.isfinite(rows)] = 0
    np.copysign(np.sqrt(np.abs(rows)), rows, out=rows)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return np.asarray(rows)


def _candidates(values: Array, clinical: pd.DataFrame) -> Iterator[tuple[int, str]]:
    """The few genes that correlate best with each column, which alone are worth a close look."""
    step = math.ceil(len(clinical) / _SCREENED_PATIENTS)
    some = clinical.iloc[::step]
    correlations = _standardised(some.rank().to_numpy().T) @ _standardised(values[:, ::step]).T
    for heading, known_share, row in zip(some, some.notna().mean(), correlations, strict=True):
        strength = np.abs(row)
        strong = np.flatnonzero(strength > _CANDIDATE_CORRELATION * known_share)
        for gene in strong[np.argsort(-strength[strong])[:_CANDIDATES]]:
            yield int(gene), heading


def _log_arrangements(values: Array) -> float:
    """The log of the number of ways to deal these values to the patients."""
    counts = np.unique(values, return_counts=True)[1]
    return float(gammaln(len(values) + 1) - gammaln(counts + 1).sum())


def _evidence(gene: Array, column: Array) -> float:
    """Minus the log of the chance of just this table of the two's values, as in Fisher's test."""
    pairs = gene + 1j * column
    return _log_arrangements(gene) + _log_arrangements(column) - _log_arrangements(pairs)


def _longest_rise(gene: Array, column: Array) -> int:
    """The most patients that the gene and the column put in the same strict order."""
    ends: list[float] = []
    for value in gene[np.lexsort((-gene, column))].tolist():
        place = bisect.bisect_left(ends, value)
        ends[place : place + 1] = [value]
    return len(ends)


def _discordant_share(gene: Array, column: Array) -> float:
    """Of the pairs of patients that both tell apart, those that they order differently."""
    step = math.ceil(len(gene) / _SCREENED_PATIENTS)
    gene, column = gene[::step], column[::step]
    above = gene[:, None] > gene
    against = np.count_nonzero(above & (column[:, None] < column))
    along = np.count_nonzero(above & (column[:, None] > column))
    return against / (against + along) if along else 1.0


def _is_recoding(gene: Array, column: Array, *, known_gene: bool) -> bool:
    """Whether the gene has one value for each of the column's classes, but for a few slips."""
    classes = np.unique(column, return_inverse=True)[1]
    usual = np.array([np.median(gene[classes == one]) for one in range(classes.max() + 1)])[classes]
    # A Y gene is zero in all women, so the values must be as expected in every class.
    as_usual = np.bincount(classes, gene == usual) / np.bincount(classes)
    if np.ptp(usual) > 0 and as_usual.min() >= 0.85:
        return True
    return bool(np.var(gene - usual) < (0.001 if known_gene else 0.01) * np.var(gene))


def _relation(gene: Array, column: Array, name: str, known_gene: bool, surprise: float) -> str:
    """What the gene is to the column, or nothing. Chance must be below exp(-`surprise`)."""
    both = np.flatnonzero(np.isfinite(gene) & np.isfinite(column))[:_COMPARED_PATIENTS]
    gene, column, count = gene[both].astype(float), column[both], len(both)
    if count < _LEAST_PATIENTS or _evidence(gene, column) < surprise:
        return ""
    levels = len(np.unique(column))
    if levels <= _FEW_LEVELS and _is_recoding(gene, column, known_gene=known_gene):
        return "a copy of"
    if levels < 5:
        return ""
    ranks = unit_ranks(np.stack([gene, column]))
    correlation = float(ranks[0] @ ranks[1])
    gene, strength = gene * np.sign(correlation), abs(correlation)
    discordant = _discordant_share(gene, column)
    if discordant == 0:  # as after a log, a change of unit or rounding
        return "a copy of"
    # Fisher's z, with room for the heavier tails of ranks.
    if (count - 3) * math.atanh(min(strength, 0.999)) ** 2 / 3 < surprise + 3:
        return ""
    if strength > (0.99 if known_gene else 0.97) or (discordant < 0.01 and strength > 0.8):
        return "a copy of"
    # Another endpoint's times are this one's for all who had no earlier event. By correlation
    # alone, even of 0.95, the longest rise stays under four times the root of the count.
    in_order = _longest_rise(gene, column)
    if in_order > max(4.5 * math.sqrt(count), 0.25 * count):
        return "in part a copy of"
    return "closely tied to" if strength > 0.7 and is_plain_word(name) and not known_gene else ""


def _measures(heading: str, gene: str) -> bool:
    """Whether a column such as `ESR1_mRNA` is the gene's copy, and not the other way round."""
    words = _WORD.findall(heading.upper())
    return gene.upper() in words and len(words) > 1


def _copies(
    values: Array, names: Sequence[str], coarse: Array, clinical: pd.DataFrame, genes: GeneTable
) -> dict[str, str]:
    clinical = clinical.astype(float).rename(columns=str)
    clinical = clinical.loc[:, (clinical.count() >= _LEAST_PATIENTS) & (clinical.nunique() > 1)]
    found: dict[str, str] = {}
    for row, heading in _candidates(values, clinical):
        name = names[row]
        known_gene = genes.knows(name)
        if name in found or (known_gene and _measures(heading, name)):
            continue
        # How many rows had the same chance to match: only a coarse one can equal a code.
        rivals = len(coarse) if row in coarse else len(names)
        if is_plain_word(name) and not known_gene:
            rivals = 1
        column = clinical[heading].to_numpy()
        if relation := _relation(values[row], column, name, known_gene, math.log(rivals / _CHANCE)):
            found[name] = f"{relation} the clinical column {heading!r}"
    return found


def _levels(rows: Array) -> Array:
    ordered = np.sort(rows, axis=1)
    return np.asarray((np.diff(ordered, axis=1) > 0).sum(axis=1) + 1)


def _odd_ones(rows: Array, names: Sequence[str], genes: GeneTable) -> list[int]:
    """Of some rows with a trait that genes may have too, those that are unlikely to be genes."""
    if len(rows) > len(names) / 2:
        return []
    matches = zip(rows.tolist(), genes.matches(names[row] for row in rows.tolist()), strict=True)
    unknown = [row for row, (sureness, _) in matches if sureness == UNKNOWN]
    # Where known genes or many ids have the trait, an unknown id could be one more such gene.
    no_gene_has_it = len(unknown) == len(rows) <= 5
    return [
        row
        for row in unknown
        if is_plain_word(names[row]) or (no_gene_has_it and not FEATURE_ID.match(names[row]))
    ]


def _is_balanced_code(row: Array) -> bool:
    codes, counts = np.unique(row[np.isfinite(row)], return_counts=True)
    return bool((codes % 1 == 0).all() and counts.max() <= 0.9 * counts.sum())


def _unlike_expression(
    values: Array, some: Array, coarse: Array, names: Sequence[str], genes: GeneTable
) -> dict[str, str]:
    """Rows that hold codes, or numbers far past those of log expression."""
    if values.shape[1] < 2 * _FEW_LEVELS or all(map(FEATURE_ID.match, names)):
        return {}
    levels = _levels(values[coarse])
    coarse = coarse[(levels > 1) & (levels <= _FEW_LEVELS)]
    coded = _odd_ones(coarse, names, genes)
    # Among values with decimals, a few rows of whole codes are no genes even if named MET or TP53.
    if len(coarse) <= min(5, len(names) / 4) and (some % 1 > 0).mean() > 0.5:
        coded += [row for row in coarse.tolist() if _is_balanced_code(values[row])]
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
    coarse = np.flatnonzero(_levels(some) <= _FEW_LEVELS)
    unlike = _unlike_expression(values, some, coarse, names, genes)
    return unlike | _copies(values, names, coarse, clinical, genes)
