"""Choosing a few genes whose weighted sum imitates a score of many."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from oncograph.stats.outcome import Array

CANDIDATES = 1000
# The ridge of the gene with the 50th largest effect, as a multiple of a gene's own variance. It
# spreads the weight over genes that say the same, so that the noise of any one matters less.
_RIDGE, _REFERENCE_RANK = 1.0, 50


@dataclass(frozen=True)
class GenePath:
    """Genes in the order in which they were chosen, and their coefficients at every size.

    Column `k` of `coefficients`, which is (genes, sizes), is the signature of the first `k + 1`.
    """

    places: Array
    coefficients: Array

    def first(self, size: int) -> tuple[Array, Array]:
        """The places and coefficients of at most `size` genes."""
        size = min(size, len(self.places))
        return self.places[:size], self.coefficients[:size, size - 1]


def greedy_ridge(x: Array, target: Array, penalties: Array, steps: int) -> GenePath:
    """Forward selection: each step adds the column that most lowers the penalised squared error.

    One Cholesky factor grows by a row at each step, and gives the exact ridge fit at every size.
    """
    steps = min(steps, x.shape[1])
    # Of each column, once the chosen ones are projected out: its product with the target, and
    # its squared length.
    products, lengths = target @ x, (x**2).sum(axis=0) + penalties
    factor, gains, places = np.zeros((steps, x.shape[1])), np.zeros(steps), np.zeros(steps, int)
    for step in range(steps):
        merit = products**2 / lengths
        merit[places[:step]] = -1
        places[step] = best = merit.argmax()
        row = x[:, best] @ x - factor[:step, best] @ factor[:step]
        row[best] += penalties[best]
        factor[step] = row / np.sqrt(lengths[best])
        gains[step] = products[best] / np.sqrt(lengths[best])
        products, lengths = products - gains[step] * factor[step], lengths - factor[step] ** 2
        lengths[places[: step + 1]] = 1  # they are spent, and must not divide by zero
    inverse = solve_triangular(factor[:, places], np.eye(steps))
    return GenePath(places, np.cumsum(inverse * gains, axis=1))


def best_candidates(effects: Array) -> Array:
    """The rising places of the genes with the largest effects in the full model."""
    count = min(CANDIDATES, np.count_nonzero(effects))
    return np.sort(np.argsort(-np.abs(effects), kind="stable")[:count])


def imitate(genes: Array, score: Array, effects: Array, steps: int) -> GenePath:
    """From standardised (patients, genes) values, the full model's score, and its effects.

    Among a hundred patients many genes follow the score by chance. A gene's ridge is therefore
    the lighter, the more the full model itself leans on it.
    """
    x, score, sizes = genes.astype(float), score - score.mean(), np.abs(effects)
    reference = np.sort(sizes)[-min(_REFERENCE_RANK, len(sizes))]
    path = greedy_ridge(x, score, len(x) * np.maximum(_RIDGE * reference / sizes, 1e-3), steps)
    # The ridge also shrinks the whole score, which would draw the patients' risks together.
    fitted = x[:, path.places] @ path.coefficients
    stretch = score @ fitted / np.maximum((fitted**2).sum(axis=0), 1e-300)
    return GenePath(path.places, path.coefficients * stretch)
