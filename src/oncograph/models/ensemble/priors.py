"""The ensemble's members. Each is a prior on the coefficients of one shared design.

The constants are the same for every cohort. docs/atlas.md says how they were chosen.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from oncograph.atlas.prior import AtlasPrior, damping
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.stats.bayes import Prior
from oncograph.stats.outcome import Array

# Each covariate's share in how far the disease has come.
EXTENT = {"stage": 0.2, "t_stage": 0.1, "n_stage": 0.1, "m_stage": 0.08, "grade": 0.1}
# The log hazard or odds expected of one SD of that extent and of age, and their uncertainty.
_EXTENT, _EXTENT_SD, _AGE, _AGE_SD = 0.4, 0.17, 0.2, 0.16
_AGE_SQUARED, _CURVE_SD = 0.05, 0.07
_EACH_SD, _OTHER_SD, _VAGUE_SD, _COHORT_SD = 0.06, 0.03, 0.4, 2.0
_VAGUE_ODDS = 0.02
# A pooled cohort's departure from the common coefficients, as a share of their uncertainty.
_DEPARTURE = 0.4
# The SD of the components' coefficients, and the power of `damping` that it falls by.
_COMPONENT_SD, _DAMPING_POWER = 0.7, 0.6
# Where stage and grade are not given, the genes carry what those would have said.
_WITHOUT_EXTENT = 1.3
# A component needs about this share of the variance to count as a programme.
_PROGRAMME_VARIANCE = 0.02
_GUIDANCE, _GUIDANCE_RIDGE = 0.15, 5.0


class Belief(NamedTuple):
    """What a member expects of the genes.

    `atlas` is the multiple of the atlas's effects: 1 as it is, -1 reversed, and 0 not at all.
    `strength` is a multiple of the usual size of the cohort's own effects. With `programmes` they
    lie in the large components, and otherwise in all.
    """

    atlas: float
    strength: float
    programmes: bool = False


NO_GENES = Belief(0, 0)
_BELIEF_ODDS = {
    Belief(1, 1): 1.0,
    Belief(1, 0.5): 0.2,
    Belief(1, 2, programmes=True): 0.01,
    Belief(0, 1): 0.2,
    Belief(-1, 1): 0.02,
    NO_GENES: 0.03,
}


def beliefs(atlas: float, strength: float, *, directed: bool = True) -> dict[Belief, float]:
    """The members' beliefs, scaled by these multiples, and their odds.

    Unless `directed`, the event is as likely to be good news as bad.
    """
    odds: dict[Belief, float] = defaultdict(float)
    signs = (1,) if directed else (1, -1)
    for (usual_atlas, usual_strength, programmes), weight in _BELIEF_ODDS.items():
        for sign in signs:
            belief = Belief(sign * atlas * usual_atlas, strength * usual_strength, programmes)
            odds[belief] += weight / len(signs)
    return dict(odds)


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

    def extent(self, covariates: Array) -> Array:
        """The coefficients that sum up how far the disease has come, to a score of SD 1.

        Stage says as much when it is given alone as beside its parts, T, N and M.
        """
        shares = np.array([EXTENT.get(kind, 0.0) for kind in self.kinds])
        return np.asarray(shares / max((self.standard(covariates) @ shares).std(), *shares, 0.01))

    @property
    def gene_strength(self) -> float:
        """How much is left for the genes to say, as a multiple of what is usual."""
        return 1.0 if EXTENT.keys() & self.kinds else _WITHOUT_EXTENT

    def priors(self, covariates: Array, cohorts: int | None, *, informed: bool) -> list[Prior]:
        """One that expects nothing, and one that expects age and stage to act as usual."""
        extent, age = self.extent(covariates), np.array([k == "age" for k in self.kinds], float)
        each = np.where(extent > 0, _EACH_SD, [_OTHER_SD if k else _VAGUE_SD for k in self.kinds])
        slopes = [(np.zeros(len(age)), _VAGUE_SD * np.eye(len(age)), _VAGUE_ODDS)]
        if informed:
            root = np.column_stack([np.diag(each), _EXTENT_SD * extent, _AGE_SD * age])
            usual = _EXTENT * extent + _AGE * self.survival * age
            # Without covariates the two are the same.
            slopes = [(usual, root, 1.0), *(slopes if self.kinds else [])]
        priors = []
        for mean, root, odds in slopes:
            blocks = [root, _CURVE_SD * np.eye(len(self._curved))]
            if cohorts is not None:
                blocks += [
                    _COHORT_SD * np.eye(1 + cohorts),
                    *[_DEPARTURE * root] * (cohorts if cohorts > 1 else 0),
                ]
            whole = block_diag(*blocks)
            means = np.concatenate([mean, np.full(len(self._curved), _AGE_SQUARED * mean.any())])
            priors.append(Prior(np.pad(means, (0, len(whole) - len(means))), whole, odds))
        return priors


def component_prior(components: Array, extent: Array) -> Callable[[Belief], Prior]:
    """Genes that go with advanced disease are expected to go with the outcome.

    The components' prior mean is a share of their ridge fit to `extent`, which uses no outcome.
    """
    ridge = _GUIDANCE_RIDGE * np.eye(components.shape[1])
    mean = _GUIDANCE * np.linalg.solve(components.T @ components + ridge, components.T @ extent)
    variances = components.var(axis=0)

    def prior(belief: Belief) -> Prior:
        shape = damping(variances) ** _DAMPING_POWER
        if belief.programmes:
            shape = variances / (variances + _PROGRAMME_VARIANCE)
        sd = _COMPONENT_SD * belief.strength * shape
        return Prior(min(belief.strength, 1) * mean, np.diag(sd))

    return prior


def atlas_prior(atlas: AtlasPrior, belief: Belief) -> Prior:
    # Single studies' scores are diffuse, like the minor components.
    return atlas.prior(belief.atlas, 0 if belief.programmes else belief.strength)


def joint(clinical: Prior, blocks: list[Prior], odds: float) -> Prior:
    mean = np.concatenate([one.mean for one in (clinical, *blocks)])
    root = block_diag(*(one.root for one in (clinical, *blocks)))
    return Prior(mean, root, clinical.weight * odds)
