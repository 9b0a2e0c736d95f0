"""Integrated gradients (Sundararajan et al. 2017)."""

from collections.abc import Callable

import numpy as np

from oncograph.stats.outcome import Array

# From a point, with patients along the second axis from the end, to scores and their gradient.
Differentiated = Callable[[Array], tuple[Array, Array]]
# The share of a typical score that the attributions may fail to account for.
_TOLERANCE = 0.005
_MOST_STEPS = 81


def mean_gradient(score: Differentiated, start: Array, end: Array) -> Array:
    """The gradient averaged along the line from `start` to `end`, by the midpoint rule.

    The steps are tripled, which keeps the earlier points, until the gradient times `end - start`
    sums to the change in score.
    """
    path = end - start
    change = score(end)[0] - score(start)[0]
    total, steps = score(start + path / 2)[1], 1
    while steps < _MOST_STEPS:
        summed = (total * path).sum(axis=-1).reshape(-1, len(change)).sum(axis=0) / steps
        if np.linalg.norm(summed - change) <= _TOLERANCE * np.linalg.norm(change):
            break
        steps *= 3
        for step in range(steps):
            if step % 3 != 1:
                total += score(start + path * ((step + 0.5) / steps))[1]
    return total / steps
