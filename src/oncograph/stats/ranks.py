"""Ranks within each gene."""

import numpy as np
from scipy.special import ndtri

from oncograph.stats.outcome import Array

_BLOCK = 512


def sorted_midranks(ordered: Array) -> Array:
    """Ranks from 0 of rows that are already sorted. Tied values share their mean rank."""
    length = ordered.shape[1]
    opens_run = np.ones(ordered.shape, bool)
    opens_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(opens_run)
    sizes = np.diff(starts, append=ordered.size)
    middles = (starts % length + (sizes - 1) / 2).astype(np.float32)
    return np.repeat(middles, sizes).reshape(ordered.shape)


def midranks(rows: Array) -> Array:
    """`scipy.stats.rankdata(rows, axis=1) - 1` in float32, without its slow stable sort."""
    order = np.argsort(rows, axis=1)
    ranks = np.empty(rows.shape, np.float32)
    np.put_along_axis(ranks, order, sorted_midranks(np.take_along_axis(rows, order, 1)), axis=1)
    return ranks


def unit_ranks(rows: Array) -> Array:
    """Centred ranks of length 1, whose products are Spearman's correlations. Constants give 0."""
    unit = np.empty(rows.shape, np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = np.ascontiguousarray(rows[start : start + _BLOCK])
        ranks = midranks(block) - np.float32((rows.shape[1] - 1) / 2)
        length = np.linalg.norm(ranks, axis=1, keepdims=True)
        unit[start : start + _BLOCK] = ranks / np.maximum(length, 1e-6)
    return unit


def midrank_scores(count: int) -> Array:
    """The normal score of each midrank among `count` values, indexed by twice the midrank."""
    return np.asarray(ndtri((np.arange(2 * count - 1) + 1) / (2 * count)), dtype=np.float32)
