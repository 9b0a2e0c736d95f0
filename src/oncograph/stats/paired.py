"""Tests for the difference between two models that were scored on the same splits."""

import numpy as np
from scipy.special import stdtr

from oncograph.stats.outcome import Array


def paired_t_test(differences: Array, overlap: float = 0.0, *, one_sided: bool = False) -> float:
    """The p-value for a mean difference of zero; one-sided, against a positive one.

    `overlap` is the ratio of test to training patients. It turns the variance of the mean from
    `s^2 / n` into `s^2 (1 / n + overlap)`: the corrected resampled test of Nadeau and Bengio.
    """
    count = len(differences)
    # One and the same difference on a few tiny splits is coarseness, not certainty.
    if count < 2 or (np.ptp(differences) < 1e-12 and differences.any()):
        return np.nan
    error = np.sqrt(differences.var(ddof=1) * (1 / count + overlap))
    statistic = differences.mean() / max(error, 1e-300)
    return float(
        stdtr(count - 1, -statistic) if one_sided else 2 * stdtr(count - 1, -abs(statistic))
    )


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment. NaNs are not tests, and stay NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    steps = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(steps), 1)
    return adjusted
