"""Whether one gene's values were made from a clinical column.

A real gene may follow a column closely, as XIST follows sex. What it never does is take one value
for each class, or put many patients in the column's very order.
"""

import bisect
import math

import numpy as np
from scipy.special import gammaln

from oncograph.stats.outcome import Array
from oncograph.stats.ranks import unit_ranks

FEW_LEVELS = 6
LEAST_PATIENTS = 8
_PAIRED_PATIENTS, _COMPARED_PATIENTS = 256, 1000
_LEAST_PROPORTIONAL = 12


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
    """Of the pairs of patients that both tell apart, those that they order differently.

    A copy tells apart only patients whom the column does. A gene that is mostly zero may agree
    with the column on the few others by chance, so there the share counts as 1.
    """
    step = math.ceil(len(gene) / _PAIRED_PATIENTS)
    gene, column = gene[::step], column[::step]
    above = gene[:, None] > gene
    against = np.count_nonzero(above & (column[:, None] < column))
    along = np.count_nonzero(above & (column[:, None] > column))
    if 2 * (against + along) <= np.count_nonzero(above):
        return 1.0
    return against / (against + along)


def _is_proportional_in_part(gene: Array, column: Array) -> bool:
    """Whether many patients, with times short and long, have the column's value in another unit."""
    positive = np.flatnonzero((gene > 0) & (column > 0))[:_PAIRED_PATIENTS]
    ratios = np.log(gene[positive] / column[positive])
    if len(ratios) < _LEAST_PROPORTIONAL:
        return False
    equal = np.abs(ratios[:, None] - ratios) < 0.003
    times = np.unique(column[positive][equal[equal.sum(axis=1).argmax()]])
    enough = max(_LEAST_PROPORTIONAL, 0.3 * len(np.unique(column[positive])))
    return len(times) >= enough and bool(times[-1] > 2 * times[0])


def _is_recoding(gene: Array, column: Array, *, known_gene: bool) -> bool:
    """Whether the gene has one value for each of the column's classes, but for a few slips."""
    classes = np.unique(column, return_inverse=True)[1]
    usual = np.array([np.median(gene[classes == one]) for one in range(classes.max() + 1)])[classes]
    # A Y gene is zero in all women, so the values must be as expected in every class.
    as_usual = np.bincount(classes, gene == usual) / np.bincount(classes)
    if np.ptp(usual) > 0 and as_usual.min() >= 0.85:
        return True
    return bool(np.var(gene - usual) < (0.001 if known_gene else 0.01) * np.var(gene))


def relation(
    gene: Array, column: Array, surprise: float, *, known_gene: bool, plain_word: bool
) -> str:
    """What the gene is to the column, or nothing. Chance must be below exp(-`surprise`)."""
    both = np.flatnonzero(np.isfinite(gene) & np.isfinite(column))[:_COMPARED_PATIENTS]
    gene, column, count = gene[both].astype(float), column[both], len(both)
    if count < LEAST_PATIENTS or _evidence(gene, column) < surprise:
        return ""
    levels = len(np.unique(column))
    if levels <= FEW_LEVELS and _is_recoding(gene, column, known_gene=known_gene):
        return "a copy of"
    if levels < 5:
        return ""
    ranks = unit_ranks(np.stack([gene, column]))
    correlation = float(ranks[0] @ ranks[1])
    gene, strength = gene * np.sign(correlation), abs(correlation)
    discordant = _discordant_share(gene, column)
    if discordant == 0:  # as after a log, a change of unit or rounding
        return "a copy of"
    if _is_proportional_in_part(np.abs(gene), column):
        return "a copy of" if strength > 0.99 else "in part a copy of"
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
    return "closely tied to" if strength > 0.7 and plain_word else ""
