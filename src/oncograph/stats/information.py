"""One test of whether some thousands of genes say anything of an outcome beside the covariates.

Signal comes in three shapes, and each has its statistic: the genes that matter in other studies (a
prior score's z), many weak genes (the weighted sum of all squared z), and a few strong ones (the
largest z). The test takes the smallest of their weighted p-values, and judges it by the same
permutations, so that looking three ways costs no more than it must.
"""

import numpy as np
from scipy.stats import rankdata

from oncograph.stats.outcome import Array
from oncograph.stats.permutation import exceedance
from oncograph.stats.score_test import ScoreTest

# The share of the level that each statistic gets.
_PRIOR, _MANY, _FEW = 0.7, 0.2, 0.1
_MOST_PERMUTATIONS, _LEAST_PERMUTATIONS = 4999, 499
# Permutations times patients times genes: about a quarter of a second.
_BUDGET = 1.5e10
_GENE_BLOCK = 2000
# The permutations are always the same ones, so that no seed can change the answer.
_SEED = 0


def information_test(
    test: ScoreTest, genes: Array, weights: Array, prior_score: Array | None = None
) -> float:
    """The p-value for (patients, genes) values that were scaled without their outcomes.

    `weights` weigh the genes. `prior_score` must come from other patients, and rise with risk.
    """
    count = int(np.clip(_BUDGET / genes.size, _LEAST_PERMUTATIONS, _MOST_PERMUTATIONS))
    runs = test.runs(count, np.random.default_rng(_SEED))
    squares, largest = np.zeros((2, len(runs)))
    for start in range(0, genes.shape[1], _GENE_BLOCK):
        block = slice(start, start + _GENE_BLOCK)
        z_squared = np.square(runs @ test.unit(genes[:, block]))
        squares += z_squared @ (weights[block] ** 2).astype(np.float32)
        largest = np.maximum(largest, z_squared.max(axis=1))
    statistics = [(_MANY, squares), (_FEW, largest)]
    if prior_score is not None and np.ptp(prior_score) > 0:
        statistics.append((_PRIOR, runs @ test.unit(prior_score[:, None])[:, 0]))
    smallest = np.min([rankdata(-values, "max") / share for share, values in statistics], axis=0)
    return float(exceedance(-smallest[0], -smallest[1:]))
