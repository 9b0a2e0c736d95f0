"""What the survival and the yes/no ensemble share."""

from dataclasses import field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.samples import id_hashes
from oncograph.errors import InputError, listed
from oncograph.models.ensemble import priors
from oncograph.models.ensemble.blocks import (
    Block,
    Borrowed,
    borrowed_axes,
    principal_axes,
    screened_axis,
)
from oncograph.models.ensemble.priors import ClinicalDesign
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.bayes import Posterior, mixture
from oncograph.stats.newton import Likelihood
from oncograph.stats.outcome import Array

ENSEMBLE_RANGES: Ranges = {"gene_strength": (0, 100), "components": (1, 5000)}


@estimator
class EnsembleMixin:
    """Linear models that differ in how much they expect of genes and covariates, averaged by how
    well each explains the training patients. It stands before a kind of `Model` among the bases.

    Parameters
    ----------
    borrowed : Borrowed, optional
        What other cohorts learned, from `read_borrowed`.
    gene_strength : float
        Scales the prior on all gene effects. 0 leaves the genes out.
    components : int
        The most principal components of the genes.
    clinical_prior : bool
        Expect age, stage and grade to act as they do in most cancers.
    stage_guidance : bool
        Expect genes that go with stage and grade to go with the outcome.
    screening : bool
        Let single genes in where they say far more than chance beside the covariates.

    Attributes
    ----------
    blocks_ : dict of str to ndarray of shape (genes, columns)
        The axes of each named block of gene columns in the design.
    posterior_ : Posterior
        The mean and covariance of the coefficients: the clinical ones, then each block's.
    """

    borrowed: Borrowed | None = None
    gene_strength: float = 1.0
    components: int = 100
    clinical_prior: bool = True
    stage_guidance: bool = True
    screening: bool = True

    clinical_: ClinicalDesign = field(init=False)
    gene_centre_: Array = field(init=False)
    blocks_: dict[str, Array] = field(init=False)
    posterior_: Posterior = field(init=False)

    @property
    def family(self) -> str:
        return "ensemble" if self.gene_strength else "ensemble-no-genes"

    @property
    def uses_genes(self) -> bool:
        return bool(self.gene_strength)

    @property
    def search_space(self) -> Ranges:
        return {"gene_strength": (0.25, 4.0)} if self.gene_strength else {}

    def without_genes(self) -> Model:
        """The ensemble's own clinical part."""
        bare: Model = clone(self).set_params(gene_strength=0, borrowed=None)
        return bare

    def describe(self) -> str:
        if not self.gene_strength:
            return "the ensemble's clinical part, without genes"
        inputs = [f"up to {self.components} principal components of the genes"]
        if self.screening:
            inputs.append("a score of any genes that passed a Bonferroni screen")
        if self.borrowed:
            inputs.append(f"risk scores learned on {listed(self.borrowed.cohorts)}")
        return (
            f"a Bayesian average of linear models on {listed([*inputs, 'any covariates'])}, under "
            "Gaussian priors of differing strength, each weighted by its Laplace evidence"
        )

    def _cohort_indicators(self, inputs: ModelInputs) -> Array | None:
        """(patients, cohorts) where each cohort has its own intercept and slopes."""
        return None

    def _gene_blocks(
        self, model: Model, training: Training, centred: Array, weights: Array
    ) -> list[Block]:
        key = ("axes", self.components, model.binary)
        axes = training.once(key, lambda: principal_axes(centred, weights, self.components))
        extent = self.clinical_.standard(training.inputs.covariates) @ self.clinical_.extent
        if not self.stage_guidance:
            extent = np.zeros_like(extent)
        prior = priors.component_prior((centred @ axes).astype(float), extent)
        blocks = [Block("component", axes, prior)]
        if self.borrowed:
            if np.isin(id_hashes(training.inputs.patients), self.borrowed.patient_hashes).any():
                raise InputError(
                    "Some of these patients are among those borrowed from. Call read_borrowed "
                    "with this cohort as its study."
                )
            axes = borrowed_axes(self.borrowed, centred, model.used_genes, model.gene_names)
            if axes.shape[1]:
                blocks.append(Block("borrowed", axes, priors.borrowed_prior(axes.shape[1] - 1)))
        return blocks

    def _fit_members(
        self, model: Model, training: Training, likelihood: Likelihood, weights: Array
    ) -> None:
        """Learn the posterior. `model` is this one, and `weights` weigh the genes' components."""
        inputs = training.inputs
        self.clinical_ = ClinicalDesign.fit(
            model.encoder_, inputs.covariates, survival=not model.binary
        )
        cohorts = self._cohort_indicators(inputs)
        clinical = self.clinical_.columns(inputs.covariates, cohorts)
        clinical_priors = self.clinical_.priors(
            None if cohorts is None else cohorts.shape[1], informed=self.clinical_prior
        )
        self.gene_centre_ = inputs.genes.mean(axis=0)
        centred = inputs.genes - self.gene_centre_
        blocks, strengths = [], {0.0: 1.0}
        if self.gene_strength:
            blocks = self._gene_blocks(model, training, centred, weights)
            strengths = dict(priors.GENE_STRENGTHS)
            if not inputs.covariates.shape[1]:  # without genes there would be no ranking at all
                del strengths[0.0]

        def fit() -> Posterior:
            members = [
                priors.joint(prior, [b.prior(strength * self.gene_strength) for b in blocks], odds)
                for strength, odds in strengths.items()
                for prior in clinical_priors
            ]
            columns = [centred @ block.axes.astype(np.float32) for block in blocks]
            return mixture(likelihood, np.hstack([clinical, *columns]), members)[0]

        self.posterior_ = fit()
        if self.screening and self.gene_strength:
            residuals = -likelihood.loss_and_gradient(self._clinical_score(inputs))[1]
            if (axis := screened_axis(centred, residuals)).any():
                blocks.append(Block("screened", axis[:, None], priors.screened_prior))
                self.posterior_ = fit()
        self.blocks_ = {block.name: block.axes.astype(np.float32) for block in blocks}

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
        scores = np.concatenate([some.genes.astype(float) @ effects for some in inputs.blocks()])
        return np.asarray(scores - self.gene_centre_ @ effects)

    def _score_sd(self, inputs: ModelInputs) -> Array:
        columns = [self._clinical_columns(inputs), *self._block_columns(inputs).values()]
        return self.posterior_.spread(np.hstack(columns))

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        """The columns of the blocks are a linear hidden layer."""
        coefficients = self._block_coefficients()
        nodes = [
            inputs.numbered(columns * coefficients[name], name)
            for name, columns in self._block_columns(inputs).items()
        ]
        return pd.concat(nodes, axis=1)

    def predict_interval(self: Any, X: pd.DataFrame, **options: Any) -> Array:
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
