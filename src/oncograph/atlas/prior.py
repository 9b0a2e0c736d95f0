"""The atlas as one model sees it: axes in the space of its genes, and what is expected of each."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from oncograph.atlas.planning import AtlasPlan
from oncograph.atlas.pooling import (
    LEAST_GENES,
    POOLS,
    gene_evidence,
    is_solid,
    pooled_effects,
    study_weights,
    study_z,
)
from oncograph.atlas.studies import UNMEASURED, Atlas
from oncograph.stats.bayes import Prior
from oncograph.stats.outcome import Array

# The log hazard for one SD of each pool's score, and its uncertainty.
_POOL_MEAN, _POOL_SD = np.array([0.16, 0.17, 0.07]), np.array([0.09, 0.09, 0.07])
# That of all single studies' scores together, which are expected to add nothing to the pools'.
_STUDIES_SD = 0.11
_SLOPE_SD = 0.5
# A component with this share of the genes' variance counts half.
_HALVING_VARIANCE = 0.05
LEADING_COMPONENTS = 20


def damping(variances: Array) -> Array:
    """What is kept of components with these shares of the variance.

    A large programme shows in thousands of genes, so a sum over genes counts it too often.
    """
    return np.asarray(_HALVING_VARIANCE / (variances + _HALVING_VARIANCE))


@dataclass(frozen=True)
class AtlasPrior:
    """Scores for the `POOLS`, and then one for each study. They use no outcome of the cohort.

    Attributes
    ----------
    plan : AtlasPlan
    atlas : Atlas
        The studies in use, on the model's genes. It keeps neither their names nor fingerprints.
    reliability : ndarray of shape (genes,)
        Each gene's weight.
    leading, variances : ndarray of shape (genes, components) and (components,)
        The cohort's leading components, as unit vectors, and their shares of its variance.
    scales : ndarray of shape (scores,)
        Each score's SD in the training patients.
    taken_out : list of str
        The studies that were removed after the fit, since they hold the patients to be scored.
    """

    plan: AtlasPlan
    atlas: Atlas
    reliability: Array
    leading: Array
    variances: Array
    scales: Array
    taken_out: list[str]

    @classmethod
    def fit(
        cls, plan: AtlasPlan, atlas: Atlas, centred: Array, reliability: Array, components: Array
    ) -> "AtlasPrior":
        """`centred` is (patients, genes), and `components` are the axes of its components."""
        axes = components[:, :LEADING_COMPONENTS]
        leading = axes / (reliability / np.linalg.norm(reliability))[:, None]
        unscaled = cls(
            plan,
            replace(atlas, genes=[], fingerprints=atlas.fingerprints[:, :0], sites={}),
            reliability,
            leading.astype(np.float32),
            (centred @ axes).var(axis=0).astype(float),
            np.ones(len(POOLS) + len(atlas.studies)),
            taken_out=[],
        )
        spread = (centred @ unscaled.axes()).std(axis=0).astype(float)
        return replace(unscaled, scales=np.where(spread > 0, spread, 1))

    @property
    def studies(self) -> list[str]:
        """Those that it has learned from."""
        return [name for name in self.atlas.studies if name not in self.taken_out]

    def axes(self) -> Array:
        """(genes, scores): from normal scores to the atlas's scores."""
        singly = study_z(self.atlas)
        singly[np.count_nonzero(singly, axis=1) < LEAST_GENES] = 0
        effects = np.vstack([pooled_effects(self.atlas, self.plan.common_cancer), singly])
        lost = (effects @ self.leading) * (1 - damping(self.variances)).astype(np.float32)
        damped = (effects - lost @ self.leading.T) * self.reliability
        return np.ascontiguousarray(damped.T / self.scales, np.float32)

    @property
    def expected(self) -> Array:
        """Each score's expected coefficient. Solid cancers say nothing of those of the blood."""
        pools = _POOL_MEAN * [is_solid(self.plan.common_cancer), 1, 1]
        return np.append(pools, np.zeros(len(self.atlas.studies)))

    @property
    def _shape(self) -> Array:
        weights = study_weights(self.atlas, self.plan.common_cancer)
        if (self.expected[: len(POOLS)] @ weights).any():
            return self.expected
        return np.asarray(np.eye(len(self.scales))[0] * _POOL_MEAN[0])

    def expected_effects(self) -> Array:
        """Each gene's effect, as the atlas alone has it. Only their proportions matter.

        A blood cancer with no study of its own gets those of solid cancers, for want of any.
        """
        return np.asarray(self.axes() @ self._shape)

    def evidence(self) -> Array:
        """Each gene's z in the studies of the same cancer, or else of all; NaN where unmeasured."""
        return gene_evidence(self.atlas, self.plan.common_cancer)

    def relevance(self, cohort: str) -> Array:
        """How much each gene is expected to matter, either way, in one of the plan's cohorts."""
        cancer = self.plan.cancers.get(cohort, self.plan.common_cancer)
        return np.asarray(np.abs(_POOL_MEAN @ pooled_effects(self.atlas, cancer)))

    def whole_prior(self, direction: float) -> Prior:
        """The pools in fixed proportions, so that only their common slope is fitted."""
        return Prior(direction * self.expected, _SLOPE_SD * self._shape[:, None])

    def prior(self, direction: float, strength: float) -> Prior:
        """For a member that takes the atlas as it is (`direction` 1), reversed (-1) or not (0)."""
        count = len(self.atlas.studies)
        singly = np.full(count, strength**2 * _STUDIES_SD / max(count, 20) ** 0.5)
        spread = np.append(abs(direction) * _POOL_SD, singly)
        return Prior(direction * self.expected, np.diag(spread))

    def without(self, studies: Collection[str]) -> "AtlasPrior":
        """The same scores from the other studies."""
        gone = np.isin(self.atlas.studies, list(studies))[:, None]
        return replace(
            self,
            taken_out=[*self.taken_out, *studies],
            atlas=replace(self.atlas, effects=np.where(gone, UNMEASURED, self.atlas.effects)),
        )
