"""Permutation score tests of many columns against an outcome, beside some covariates.

The outcome enters through the residuals of a model of the covariates alone: martingale residuals
for survival, and the label less its probability for a yes/no outcome. A column's z is its partial
correlation with them, given the covariates, times the root of the degrees of freedom. Chance comes
from permuting the residuals (Freedman and Lane 1983), so no model is ever refitted.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.newton import Likelihood, newton
from oncograph.stats.outcome import Array, Outcome

# A covariate with at most this many values, such as stage, gets an effect for each of them.
_MOST_LEVELS = 6
# A weak ridge, which keeps the effect of a level without events finite.
_L2 = 0.5
# Shorter vectors than this, for each patient, are rounding error.
_NOTHING = 1e-5


def flexible_columns(covariates: Array) -> Array:
    """Standardised columns in which each stage can act as it likes, and age along a curve."""
    columns = []
    for values in covariates.T:
        levels = np.unique(values)
        if len(levels) <= _MOST_LEVELS:
            columns += [values > level for level in levels[:-1]]
        else:
            columns += [values, (values - values.mean()) ** 2]
    design = np.array(columns, float).reshape(-1, len(covariates)).T
    return np.asarray((design - design.mean(axis=0)) / np.maximum(design.std(axis=0), 1e-12))


@dataclass(frozen=True)
class ScoreTest:
    """What is left of an outcome once the covariates have had their say.

    Attributes
    ----------
    residuals : array of shape (patients,)
        Positive for those who did worse than their covariates predict.
    basis : array of shape (patients, terms)
        Orthonormal columns that span the covariates and the strata.
    stratum : array of shape (patients,)
        Residuals change places only within a stratum.
    """

    residuals: Array
    basis: Array
    stratum: Array

    @classmethod
    def beside(cls, covariates: Array, outcome: Outcome, *, binary: bool = False) -> "ScoreTest":
        """`covariates` is (patients, any), complete. With `binary`, the events are the labels."""
        flexible = flexible_columns(covariates)
        strata = (outcome.stratum[:, None] == np.unique(outcome.stratum)).astype(float)
        everything = np.hstack([strata, flexible])
        likelihood: Likelihood = PartialLikelihood(outcome)
        design = flexible
        if binary:
            # Long indicators put the intercepts almost out of the ridge's reach.
            likelihood = LogisticLikelihood(outcome.event.astype(float))
            design = np.hstack([10 * strata, flexible])
        solution = newton(likelihood, design, _L2, np.zeros(len(outcome)))
        assert solution is not None  # a ridge always leaves a maximum
        residuals = -likelihood.loss_and_gradient(design @ solution[0])[1]
        return cls(residuals, orth(everything, rcond=1e-8).astype(np.float32), outcome.stratum)

    def adjusted(self, columns: Array) -> Array:
        """What the covariates leave unexplained of (patients, any) columns, in float32."""
        columns = columns.astype(np.float32, copy=False)
        return np.asarray(columns - self.basis @ (self.basis.T @ columns))

    def unit(self, columns: Array) -> Array:
        """`adjusted` columns of length 1. One that the covariates explain whole becomes zeros."""
        adjusted = self.adjusted(columns)
        length = np.linalg.norm(adjusted, axis=0)
        return np.asarray(adjusted / np.where(length > _NOTHING * len(columns), length, np.inf))

    def runs(self, permutations: int, rng: np.random.Generator) -> Array:
        """The real residuals, then permuted ones: shape (1 + permutations, patients).

        They are scaled so that their products with `unit` columns are z-scores.
        """
        runs = np.tile(self.adjusted(self.residuals), (1 + permutations, 1))
        for label in np.unique(self.stratum):
            rows = self.stratum == label
            runs[1:, rows] = rng.permuted(runs[1:, rows], axis=1)
        freedom = max(len(self.basis) - self.basis.shape[1], 0)
        return np.asarray(self.unit(runs.T).T * np.float32(freedom**0.5))

    def max_statistic(
        self, columns: Array, permutations: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Each column's z, positive where more is worse, and its p allowing for all the columns.

        The p compares a z with the largest in size of each permutation (Westfall and Young 1993).
        """
        runs, unit = self.runs(permutations, rng), self.unit(columns)
        z = runs[0] @ unit
        blocks = np.array_split(runs[1:], 1 + permutations * len(z) // 10_000_000)
        largest = np.concatenate([np.abs(block @ unit).max(axis=1, initial=0) for block in blocks])
        return z.astype(float), family_p(z, largest)


def family_p(z: Array, largest: Array) -> Array:
    """The share of permutations whose `largest` statistic reaches each z; the real run counts."""
    # The margin makes a tie of what differs by rounding alone.
    reaching = len(largest) - np.searchsorted(np.sort(largest), np.abs(z) * (1 - 1e-5))
    return np.asarray((1 + reaching) / (1 + len(largest)))
