"""P-values from null draws, and their adjustment."""

import numpy as np
from scipy.stats import false_discovery_control

from oncograph.stats.outcome import Array


def exceedance(observed: Array | float, draws: Array) -> Array:
    """The share of the draws (first axis) that reach `observed`, which counts as one of them."""
    return np.asarray((1 + (draws >= observed).sum(axis=0)) / (1 + len(draws)))


def false_discovery_rates(p_values: Array) -> Array:
    """Benjamini and Hochberg's. NaNs are not tests, and stay NaN."""
    rates, tested = np.full(len(p_values), np.nan), np.isfinite(p_values)
    rates[tested] = false_discovery_control(p_values[tested])
    return rates
