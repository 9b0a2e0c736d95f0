"""What the survival and the yes/no ensemble share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.atlas.pooling import POOLS
from oncograph.atlas.prior import LEADING_COMPONENTS, AtlasPrior
from oncograph.errors import InputError, listed
from oncograph.models.ensemble import priors
from oncograph.models.ensemble.priors import Belief, ClinicalDesign
from oncograph.models.ensemble.strong_genes import STRONG_SD, strong_genes
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.bayes import Posterior, Prior, average, mixture
from oncograph.stats.newton import Likelihood
from oncograph.stats.outcome import Array

ENSEMBLE_RANGES: Ranges = {"gene_strength": (0, 100), "components": (1, 5000)}


@dataclass(frozen=True)
class Block:
    """Some columns of the design, which are the centred genes times `axes`."""

    name: str
    axes: Array
    prior: Callable[[Belief], Prior]


@estimator
class EnsembleMixin(Model):
    """Linear models that differ in how much they expect of genes and covariates, averaged by how
    well each explains the training patients. It stands before a kind of `Model` among the bases.

    Parameters
    ----------
    gene_strength : float
        Scales the prior on all gene effects. 0 leaves the genes out.
    components : int
        The most principal components of the genes.
    clinical_prior : bool
        Expect age, stage and grade to act as they do in most cancers.
    stage_guidance : bool
        Expect genes that go with stage and grade to go with the outcome.
    screening : bool
        Let a few strong genes in by themselves, as far as the evidence supports that.
    atlas_only : bool
        Take the atlas's score as it is, and fit only its slope and the covariates.

    Attributes
    ----------
    blocks_ : dict of str to ndarray of shape (genes, columns)
        The axes of each named block of gene columns in the design.
    posterior_ : Posterior
        The mean and covariance of the coefficients: the clinical ones, then each block's.
    """

    gene_strength: float = 1.0
    components: int = 100
    clinical_prior: bool = True
    stage_guidance: bool = True
    screening: bool = True
    atlas_only: bool = False

    clinical_: ClinicalDesign = field(init=False)
    gene_centre_: Array = field(init=False)
    blocks_: dict[str, Array] = field(init=False)
    posterior_: Posterior = field(init=False)

    # The size of an effect on this model's score, for one on the log hazard.
    atlas_scale: ClassVar[float] = 1.0

    @property
    def family(self) -> str:
        return "ensemble" if self.gene_strength else "ensemble-no-genes"

    @property
    def uses_genes(self) -> bool:
        return bool(self.gene_strength)

    @property
    def search_space(self) -> Ranges:  # type: ignore[override]
        return {"gene_strength": (0.25, 4.0)} if self.gene_strength else {}

    def without_genes(self) -> Model:
        """The ensemble's own clinical part."""
        bare: Model = clone(self).set_params(gene_strength=0, atlas_only=False, borrowed=None)
        return bare

    def describe(self) -> str:
        if not self.gene_strength:
            return "the ensemble's clinical part, without genes"
        if self.atlas_only:
            return "the atlas's gene score, with only its slope and any covariates fitted"
        inputs = [f"up to {self.components} principal components of the genes"]
        if self.uses_atlas:
            inputs.append("gene scores from an atlas of other studies")
        if self.screening:
            inputs.append("a score of any genes that stood out from the rest")
        return (
            f"a Bayesian average of linear models on {listed([*inputs, 'any covariates'])}, under "
            "Gaussian priors of differing strength, each weighted by its Laplace evidence"
        )

    def _cohort_indicators(self, inputs: ModelInputs) -> Array | None:
        """(patients, cohorts) where each cohort has its own intercept and slopes."""
        return None

    @property
    def _starts_from_atlas(self) -> bool:
        return True

    def principal_axes(self, training: Training, count: int = LEADING_COMPONENTS) -> Array:
        # The atlas's few are the first of the ensemble's own.
        return super().principal_axes(training, max(self.components, LEADING_COMPONENTS))[:, :count]

    @property
    def _event_is_harm(self) -> bool:
        return True

    def _gene_blocks(self, training: Training, centred: Array) -> list[Block]:
        blocks, atlas = [], self.atlas_
        if self.atlas_only:
            if atlas is None or not atlas.axes().any():
                raise InputError(
                    "The atlas has no score for these genes. Name them by "
                    "symbol, Ensembl or Entrez id and leave --atlas on, or choose another --model."
                )
            return [Block("atlas", atlas.axes(), lambda belief: atlas.whole_prior(belief.atlas))]
        axes = self.principal_axes(training, self.components)
        covariates = training.inputs.covariates
        extent = self.clinical_.standard(covariates) @ self.clinical_.extent(covariates)
        if not self.stage_guidance:
            extent = np.zeros_like(extent)
        prior = priors.component_prior((centred @ axes).astype(float), extent)
        blocks.append(Block("component", axes, prior))
        if atlas:
            blocks.append(Block("atlas", atlas.axes(), partial(priors.atlas_prior, atlas)))
        return blocks

    def _beliefs(self, covariates: Array) -> dict[Belief, float]:
        if not self.gene_strength:
            return {priors.NO_GENES: 1.0}
        odds = priors.beliefs(
            self.atlas_scale if self.atlas_ else 0,
            self.gene_strength * self.clinical_.gene_strength,
            directed=self._event_is_harm,
        )
        if not covariates.shape[1]:  # without genes there would be no ranking at all
            del odds[priors.NO_GENES]
        return odds

    def _fit_members(self, training: Training, likelihood: Likelihood) -> None:
        inputs, covariates = training.inputs, training.inputs.covariates
        self.clinical_ = ClinicalDesign.fit(self.encoder_, covariates, survival=not self.binary)
        cohorts = self._cohort_indicators(inputs)
        clinical_priors = self.clinical_.priors(
            covariates, None if cohorts is None else cohorts.shape[1], informed=self.clinical_prior
        )
        self.gene_centre_ = inputs.genes.mean(axis=0)
        centred = training.centred
        blocks = self._gene_blocks(training, centred) if self.gene_strength else []
        self.blocks_ = {block.name: block.axes for block in blocks}
        design = np.hstack(
            [self.clinical_.columns(covariates, cohorts), *(centred @ b.axes for b in blocks)]
        )
        members = [
            priors.joint(prior, [block.prior(belief) for block in blocks], odds)
            for belief, odds in self._beliefs(covariates).items()
            for prior in clinical_priors
        ]
        self.posterior_ = mixture(likelihood, design, members)[0]
        if self.screening and self.gene_strength and not self.atlas_only:
            self._add_strong_genes(likelihood, design, members, centred)

    def _add_strong_genes(
        self, likelihood: Likelihood, design: Array, members: list[Prior], centred: Array
    ) -> None:
        reliability, dense = self.fitted_preprocessor.reliability, self.posterior_
        if found := strong_genes(likelihood, design, dense, centred, reliability):
            axis, chance = found
            slab = Prior(np.zeros(1), np.full((1, 1), STRONG_SD))
            members = [priors.joint(member, [slab], 1) for member in members]
            sparse = mixture(likelihood, np.column_stack([design, centred @ axis]), members)[0]
            dense = replace(
                dense, mean=np.append(dense.mean, 0), covariance=np.pad(dense.covariance, (0, 1))
            )
            self.posterior_ = average([dense, sparse], np.array([1 - chance, chance]))
            self.blocks_["strong genes"] = axis[:, None]

    def _use_atlas(self, atlas: AtlasPrior) -> None:
        self.blocks_ = self.blocks_ | {"atlas": atlas.axes()}

    def _clinical_columns(self, inputs: ModelInputs) -> Array:
        return self.clinical_.columns(inputs.covariates, self._cohort_indicators(inputs))

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        columns = self._clinical_columns(inputs)
        # A plain sum gives equal patients exactly equal scores, which a BLAS product may not.
        return np.asarray((columns * self.posterior_.mean[: columns.shape[1]]).sum(axis=1))

    def _block_coefficients(self) -> dict[str, Array]:
        widths = [axes.shape[1] for axes in self.blocks_.values()]
        first = len(self.posterior_.mean) - sum(widths)
        parts = np.split(self.posterior_.mean[first:], np.cumsum(widths, dtype=int))
        return dict(zip(self.blocks_, parts, strict=False))

    def _block_columns(self, inputs: ModelInputs) -> dict[str, Array]:
        """In float64, so that rounding cannot make a risk depend on the rest of its batch."""
        columns = {}
        for name, axes in self.blocks_.items():
            exact = axes.astype(float)
            products = np.vstack([some.genes.astype(float) @ exact for some in inputs.blocks()])
            columns[name] = products - self.gene_centre_ @ exact
        return columns

    @property
    def gene_effects(self) -> Array:
        parts = [self.blocks_[name] @ own for name, own in self._block_coefficients().items()]
        return np.asarray(np.sum(parts, axis=0))

    def _gene_score(self, inputs: ModelInputs) -> Array:
        effects = self.gene_effects
        return np.asarray(inputs.weighted_genes(effects) - self.gene_centre_ @ effects)

    def _score_sd(self, inputs: ModelInputs) -> Array:
        columns = [self._clinical_columns(inputs), *self._block_columns(inputs).values()]
        return self.posterior_.spread(np.hstack(columns))

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        """The columns of the blocks are a linear hidden layer."""
        coefficients, nodes = self._block_coefficients(), []
        for name, columns in self._block_columns(inputs).items():
            parts = columns * coefficients[name]
            if name == "atlas":
                names = [f"atlas: {pool}" for pool in (*POOLS, "single studies")]
                parts = np.add.reduceat(np.pad(parts, ((0, 0), (0, 1))), range(len(names)), axis=1)
                nodes.append(pd.DataFrame(parts, inputs.patients, names).loc[:, parts.any(axis=0)])
            elif name == "strong genes":
                nodes.append(pd.DataFrame(parts, inputs.patients, [name]))
            else:
                nodes.append(inputs.numbered(parts, name))
        return pd.concat(nodes, axis=1)

    def predict_interval(self, X: pd.DataFrame, **options: Any) -> Array:
        """The 95% credible interval of each patient's risk.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        ndarray of shape (patients, 2)
        """
        return np.array(self._assessed(X, options).table[["risk_low", "risk_high"]])
