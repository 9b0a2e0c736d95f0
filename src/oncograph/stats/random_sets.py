"""Scores of random gene sets, which often predict outcome too (Venet et al. 2011)."""

import numpy as np

from oncograph.stats.outcome import Array

_POWER_STEPS = 60
_VALUES_AT_ONCE = 2**22


def leading_components(values: Array, sets: Array) -> Array:
    """Each set's first principal component, shape (sets, patients). Its sign is arbitrary.

    `values` is (genes, patients) and centred, and each row of `sets` holds row numbers in it.
    """
    components = np.empty((len(sets), values.shape[1]), values.dtype)
    step = max(_VALUES_AT_ONCE // (sets.shape[1] * values.shape[1]), 1)
    for start in range(0, len(sets), step):
        members = values[sets[start : start + step]]
        covariance = members @ members.mT
        # Power iteration on many sets at once is several times faster than an SVD of each.
        axis = np.ones((*members.shape[:2], 1), values.dtype)
        for _ in range(_POWER_STEPS):
            axis = covariance @ axis
            axis /= np.maximum(np.linalg.norm(axis, axis=1, keepdims=True), 1e-20)
        components[start : start + step] = (axis.mT @ members)[:, 0]
    return components
