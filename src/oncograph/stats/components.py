"""Principal components of many weighted genes."""

import numpy as np

from oncograph.stats.outcome import Array

_POWER_STEPS = 4
# Up to about this many patients for each component, an exact answer is the quicker one.
_MOST_EXACT = 8


def _leading_patterns(scores: Array, scale: Array, count: int) -> Array:
    """(patients, about count): an orthonormal basis of the leading components."""
    if len(scores) <= _MOST_EXACT * count and len(scores) <= scores.shape[1]:
        weighted = scores * scale
        return np.asarray(np.linalg.eigh(weighted @ weighted.T)[1][:, -count:])
    # A randomised SVD from a fixed start. It orthogonalises among the patients alone, where
    # scikit-learn's spends most of its time doing so among the genes.
    basis = np.random.default_rng(0).standard_normal((len(scores), count + 10), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(scores @ (scale[:, None] ** 2 * (scores.T @ basis)))[0]
    return basis


def principal_axes(scores: Array, weights: Array, count: int) -> Array:
    """(genes, count): from centred scores to components whose variances sum to about 1."""
    scale, count = (weights / np.linalg.norm(weights)).astype(np.float32), min(count, *scores.shape)
    loadings = scale[:, None] * (scores.T @ _leading_patterns(scores, scale, count))
    variance, turn = np.linalg.eigh((loadings.T @ loadings).astype(float))
    variance, turn = variance[::-1][:count], turn[:, ::-1][:, :count]
    length = np.sqrt(np.where(variance > 1e-6 * variance[0], variance, np.inf))
    return np.asarray(loadings @ (turn / length).astype(np.float32) * scale[:, None])
