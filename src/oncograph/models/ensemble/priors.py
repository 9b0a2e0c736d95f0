"""The ensemble's members. Each is a prior on the coefficients of one shared design.

The constants were chosen once, on development splits of TCGA, and are the same for every cohort.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.stats.bayes import Prior
from oncograph.stats.outcome import Array

# The log hazard or odds expected of one SD, in most cancers.
EXTENT = {"stage": 0.2, "t_stage": 0.1, "n_stage": 0.1, "m_stage": 0.08, "grade": 0.1}
AGE, AGE_SQUARED = 0.25, 0.04
_EACH_SD, _TOGETHER_SD, _CURVE_SD, _VAGUE_SD, _COHORT_SD = 0.1, 0.4, 0.07, 0.4, 2.0

# Multiples of the genes' usual effect, and the odds of each.
GENE_STRENGTHS = {0.0: 0.03, 0.5: 0.1, 1.0: 1.0, 2.0: 0.003}
_VAGUE_ODDS = 0.02
_COMPONENT_SD = 0.5
_BORROWED, _BORROWED_SD, _SOURCE_SD = 0.15, 0.1, 0.04
_GUIDANCE = 0.5


@dataclass(frozen=True)
class ClinicalDesign:
    """Standardised covariates and, for survival, squared age. With several cohorts, each also gets
    an intercept and its own departure from every coefficient."""

    centre: Array
    spread: Array
    kinds: list[str]
    survival: bool

    @classmethod
    def fit(
        cls, encoder: CovariateEncoder, covariates: Array, *, survival: bool
    ) -> "ClinicalDesign":
        spread = covariates.std(axis=0)
        kinds = [encoder.kinds.get(name, "") for name in encoder.sources]
        return cls(covariates.mean(axis=0), np.where(spread > 1e-9, spread, 1), kinds, survival)

    def standard(self, covariates: Array) -> Array:
        return np.asarray((covariates - self.centre) / self.spread)

    @property
    def _curved(self) -> list[int]:
        return [n for n, kind in enumerate(self.kinds) if kind == "age" and self.survival]

    def columns(self, covariates: Array, cohorts: Array | None = None) -> Array:
        """`cohorts` holds indicators, (patients, cohorts), and brings a common intercept."""
        z = self.standard(covariates)
        parts = [z, np.minimum(z[:, self._curved] ** 2, 9) - 1]
        if cohorts is not None:
            parts += [np.ones((len(z), 1)), cohorts]
            parts += [z * member[:, None] for member in cohorts.T] if cohorts.shape[1] > 1 else []
        return np.hstack(parts)

    @property
    def extent(self) -> Array:
        """The coefficients that sum up how far the disease has come."""
        return np.array([EXTENT.get(kind, 0.0) for kind in self.kinds])

    @property
    def usual(self) -> Array:
        """The coefficients that age and stage have in most cancers."""
        return np.asarray(self.extent + [AGE * (k == "age" and self.survival) for k in self.kinds])

    def priors(self, cohorts: int | None, *, informed: bool) -> list[Prior]:
        """One that expects nothing, and one that expects age and stage to act as usual."""
        usual = self.usual
        each = np.diag([_EACH_SD if kind else _VAGUE_SD for kind in self.kinds])
        slopes = [(np.zeros(len(usual)), _VAGUE_SD * np.eye(len(usual)), _VAGUE_ODDS)]
        if informed:
            slopes.append((usual, np.column_stack([each, _TOGETHER_SD * usual]), 1.0))
        priors = []
        for mean, root, odds in slopes:
            blocks = [root, _CURVE_SD * np.eye(len(self._curved))]
            if cohorts is not None:
                blocks += [
                    _COHORT_SD * np.eye(1 + cohorts),
                    *[root] * (cohorts if cohorts > 1 else 0),
                ]
            whole = block_diag(*blocks)
            means = np.concatenate([mean, np.full(len(self._curved), AGE_SQUARED * mean.any())])
            priors.append(Prior(np.pad(means, (0, len(whole) - len(means))), whole, odds))
        return priors


def _scaled_prior(mean: Array, sd: Array) -> Callable[[float], Prior]:
    return lambda strength: Prior(min(strength, 1) * mean, np.diag(strength * sd))


def component_prior(components: Array, extent: Array) -> Callable[[float], Prior]:
    """Genes that go with advanced disease are expected to go with the outcome.

    The components' prior mean is a share of their ridge fit to `extent`, which uses no outcome.
    """
    count = components.shape[1]
    guided = np.linalg.solve(components.T @ components + np.eye(count), components.T @ extent)
    return _scaled_prior(_GUIDANCE * guided, np.full(count, _COMPONENT_SD))


def borrowed_prior(lenders: int) -> Callable[[float], Prior]:
    """For the lenders' mean score, and then for each one's."""
    mean = np.append(_BORROWED, np.zeros(lenders))
    return _scaled_prior(mean, np.append(_BORROWED_SD, np.full(lenders, _SOURCE_SD)))


def screened_prior(strength: float) -> Prior:
    """The screened score is on the scale of its effect already, in every member."""
    return Prior(np.zeros(1), np.ones((1, 1)))


def joint(clinical: Prior, blocks: list[Prior], odds: float) -> Prior:
    mean = np.concatenate([one.mean for one in (clinical, *blocks)])
    root = block_diag(*(one.root for one in (clinical, *blocks)))
    return Prior(mean, root, clinical.weight * odds)
