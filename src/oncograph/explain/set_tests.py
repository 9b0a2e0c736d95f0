"""Whether sets of genes, each as a whole, go with the outcome in these patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.errors import InputError
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.score_test import ScoreTest, family_p

LEVEL = 0.05
USUAL_PERMUTATIONS, LEAST_PERMUTATIONS, MOST_PERMUTATIONS = 999, 19, 9999
# So many activities, or z-scores, are held at a time.
_CELLS = 1_000_000
_COLUMNS = ("z", "p", "z_alone", "p_alone")


def checked_permutations(asked: int | None) -> int:
    if asked is None:
        return USUAL_PERMUTATIONS
    if asked and not LEAST_PERMUTATIONS <= asked <= MOST_PERMUTATIONS:
        raise InputError(
            f"Give 0 permutations, or {LEAST_PERMUTATIONS} to {MOST_PERMUTATIONS:,}. Fewer "
            "could never reach p = 0.05."
        )
    return asked


@dataclass(frozen=True)
class SetTests:
    """Score tests of any sets' activities. No model, and so no prior, has a part in them.

    `tests` holds the test beside the covariates and then, if there are any, the test without them.
    `runs` holds the real and the permuted residuals of each.
    """

    unit: Array
    tests: list[ScoreTest]
    runs: list[Array]

    @classmethod
    def of(
        cls,
        unit: Array,
        covariates: Array,
        outcome: Outcome | None,
        binary: bool,
        permutations: int,
        seed: int,
    ) -> "SetTests":
        """`unit` is from `unit_scores`. Without an outcome, every result is NaN."""
        if outcome is None:
            return cls(unit, [], [])
        designs = [covariates, covariates[:, :0]] if covariates.shape[1] else [covariates]
        tests = [ScoreTest.beside(design, outcome, binary=binary) for design in designs]
        rng = np.random.default_rng([seed, 2])
        return cls(unit, tests, [test.runs(permutations, rng) for test in tests])

    def table(self, sets: sparse.csr_array) -> pd.DataFrame:
        """`z` and `p` beside the covariates, then `z_alone` and `p_alone`, for each row of `sets`.

        Each p allows for all the rows, by the largest statistic of each permutation.
        """
        count = sets.shape[0]
        if not self.tests:
            return pd.DataFrame(np.nan, range(count), _COLUMNS)
        permutations = len(self.runs[0]) - 1
        z, largest = np.empty((len(self.tests), count)), np.zeros((len(self.tests), permutations))
        step = max(_CELLS // max(self.runs[0].shape), 256)
        for start in range(0, count, step):
            activity = (sets[start : start + step] @ self.unit).T
            for number, (test, runs) in enumerate(zip(self.tests, self.runs, strict=True)):
                found = runs @ test.unit(activity)
                z[number, start : start + step] = found[0]
                largest[number] = np.maximum(largest[number], np.abs(found[1:]).max(axis=1))
        p = np.array(list(map(family_p, z, largest))) if permutations else np.full_like(z, np.nan)
        return pd.DataFrame(dict(zip(_COLUMNS, (z[0], p[0], z[-1], p[-1]), strict=True)))
