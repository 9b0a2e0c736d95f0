"""What the survival and the yes/no ensemble share."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn.base import clone

from oncograph.errors import InputError
from oncograph.models.ensemble.priors import GENE_STRENGTHS, ClinicalDesign, gene_prior, joint
from oncograph.models.gene_inputs import GeneInputs, numbered, patient_blocks
from oncograph.models.reading import Reading
from oncograph.models.sharing import shared
from oncograph.stats.bayes import Prior, mixture
from oncograph.stats.curves import Z_95
from oncograph.stats.newton import Likelihood
from oncograph.stats.outcome import Array

# A cohort that shares fewer genes with the model has little to lend.
LEAST_SHARED_GENES = 50
_SCREENING_LEVEL = 0.05
_POWER_STEPS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Borrowed:
    """What other cohorts learned: each one's log hazard for a normal score of each gene.

    `coefficients` is (genes, cohorts). `notes` says what was read and left out.
    """

    cohorts: list[str]
    genes: list[str]
    coefficients: Array
    patient_hashes: Array
    notes: list[str]

    def __repr__(self) -> str:
        return f"Borrowed({', '.join(self.cohorts)})"


def principal_axes(scores: Array, weights: Array, count: int) -> Array:
    """(genes, count): from centred scores to components whose variances sum to about 1."""
    scale = (weights / np.linalg.norm(weights)).astype(np.float32)
    count, squared = min(count, *scores.shape), scale[:, None] ** 2
    # A randomised SVD from a fixed start. It orthogonalises among the patients alone, where
    # scikit-learn's spends most of its time doing so among the genes.
    basis = np.random.default_rng(0).standard_normal((len(scores), count + 10), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(scores @ (squared * (scores.T @ basis)))[0]
    loadings = (scores.T @ basis).astype(float) * scale[:, None]
    variance, turn = (
        part[..., ::-1][..., :count] for part in np.linalg.eigh(loadings.T @ loadings)
    )
    length = np.sqrt(np.where(variance > 1e-8 * variance[0], variance, np.inf))
    return np.asarray(loadings @ (turn / length) * scale[:, None], np.float32)


def screened_axis(centred: Array, residuals: Array) -> Array:
    """Each gene's effect on the residuals, shrunk to zero unless it passes Bonferroni's limit.

    A few dozen genes hardly show in the components of twenty thousand, however strong they are.
    """
    residuals = residuals.astype(np.float32)
    error = np.sqrt(np.einsum("pg,pg,p->g", centred, centred, residuals**2)) + np.float32(1e-6)
    z, limit = residuals @ centred / error, -ndtri(_SCREENING_LEVEL / 2 / centred.shape[1])
    return np.asarray(np.sign(z) * np.maximum(np.abs(z) - limit, 0) / error, np.float32)


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleCore(GeneInputs):
    """Linear models that differ in how much they expect of genes and covariates, averaged by how
    well each explains the training patients.

    Parameters
    ----------
    borrowed : from `read_borrowed`.
    gene_strength : scales the prior on all gene effects; 0 leaves genes out.
    components : the most principal components of the genes.
    clinical_prior : expect age, stage and grade to act as they do in most cancers.
    stage_guidance : expect genes that go with stage and grade to go with the outcome.
    screening : let single genes in where they say far more than chance beside the covariates.
    """

    borrowed: Borrowed | None = None
    gene_strength: float = 1.0
    components: int = 100
    clinical_prior: bool = True
    stage_guidance: bool = True
    screening: bool = True

    ranges: ClassVar[dict[str, tuple[float, float]]] = {
        "gene_strength": (0, 100),
        "components": (1, 5000),
    }

    @property
    def search_space(self) -> dict[str, tuple[float, float]]:  # type: ignore[override]
        return {"gene_strength": (0.25, 4.0)} if self.gene_strength else {}

    def _design(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        raise NotImplementedError

    def _to_risk(self, score: Array) -> Array:
        raise NotImplementedError

    def _start_fit(self, X: pd.DataFrame, y: Array) -> pd.DataFrame:
        X = super()._start_fit(X, y)
        if self.borrowed:
            if np.isin(self.patient_hashes_, self.borrowed.patient_hashes).any():
                raise InputError(
                    "Some of these patients are among those borrowed from. Call read_borrowed "
                    "with this cohort as its study."
                )
            # A validation on the lenders' patients would not be external either.
            self.patient_hashes_ = np.union1d(self.patient_hashes_, self.borrowed.patient_hashes)
        return X

    def without_genes(self) -> Self:
        """The ensemble's own clinical part: what its genes have to beat."""
        bare: Self = clone(self).set_params(gene_strength=0, borrowed=None)
        return bare

    def _borrowed_axes(self, centred: Array, genes: list[str]) -> Array:
        """From scores to the lenders' mean risk, then to each one's, scaled to unit variance."""
        if not self.borrowed:
            return np.empty((len(genes), 0))
        place = self.gene_names.locate(genes, self.borrowed.genes)
        each = self.borrowed.coefficients[place] * (place >= 0)[:, None]
        each = each[:, np.count_nonzero(each, axis=0) >= LEAST_SHARED_GENES]
        if not each.shape[1]:
            return np.asarray(each)
        risks = centred @ each
        return np.column_stack([each.mean(axis=1) / risks.mean(axis=1).std(), each / risks.std()])

    def _fit_members(
        self,
        likelihood: Likelihood,
        covariates: Array,
        cohorts: Array | None,
        scores: Array,
        genes: list[str],
        weights: Array,
        scaler: Hashable,
    ) -> Array:
        """Learn the posterior from (patients, genes) normal scores; return the training design.

        `scaler` tells these scores from those of other models on the same patients.
        """
        self.clinical_ = ClinicalDesign.fit(self.encoder_, covariates, survival=cohorts is None)
        self.gene_centre_ = scores.mean(axis=0)
        centred = scores - self.gene_centre_
        axes = shared(
            ("axes", scaler, self.components),
            lambda: principal_axes(centred, weights, self.components),
        )
        borrowed = self._borrowed_axes(centred, genes)
        self.axes_ = np.hstack([axes, borrowed], dtype=np.float32)
        features = (centred @ self.axes_).astype(float)
        extent = self.clinical_.standard(covariates) @ self.clinical_.extent * self.stage_guidance

        count = None if cohorts is None else cohorts.shape[1]
        clinical = self.clinical_.priors(count, informed=self.clinical_prior)
        # Without covariates, leaving genes out would leave no ranking at all.
        strengths = {s: odds for s, odds in GENE_STRENGTHS.items() if s or covariates.shape[1]}
        if not self.gene_strength:
            strengths = {0.0: 1.0}
        sources, components = max(borrowed.shape[1] - 1, 0), features[:, : axes.shape[1]]
        members = [
            joint(
                prior, gene_prior(components, extent, sources, strength * self.gene_strength), odds
            )
            for strength, odds in strengths.items()
            for prior in clinical
        ]
        design = np.hstack([self.clinical_.columns(covariates, cohorts), features])
        self.posterior_, _ = mixture(likelihood, design, members)
        if self.screening and self.gene_strength:
            known = slice(design.shape[1] - features.shape[1])
            offset = design[:, known] @ self.posterior_.mean[known]
            residuals = -likelihood.loss_and_gradient(offset)[1]
            if (axis := screened_axis(centred, residuals)).any():
                self.axes_ = np.column_stack([self.axes_, axis])
                design = np.column_stack([design, centred @ axis])
                members = [joint(one, Prior(np.zeros(1), np.ones((1, 1))), 1) for one in members]
                self.posterior_, _ = mixture(likelihood, design, members)
        return design

    def _gene_columns_of(self, scores: Array) -> Array:
        # In float64, so that rounding cannot make a risk depend on the rest of its batch.
        axes, blocks = self.axes_.astype(float), patient_blocks(len(scores))
        return np.vstack([(scores[r] - self.gene_centre_).astype(float) @ axes for r in blocks])

    @property
    def _axis_effects(self) -> Array:
        return self.posterior_.mean[-self.axes_.shape[1] :]

    @property
    def _gene_effects(self) -> Array:
        return np.asarray(self.axes_ @ self._axis_effects.astype(np.float32))

    def attribute(self, X: pd.DataFrame, scaled: Array) -> Array:
        return np.asarray(scaled * self._gene_effects)

    def hidden_nodes(self, X: pd.DataFrame, scaled: Array) -> pd.DataFrame:
        """The components, and then any borrowed and screened scores, are a linear hidden layer."""
        return numbered(self._gene_columns_of(scaled) * self._axis_effects, X, "component")

    def risk_with_interval(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        """(patients, 3): the risk, then its interval."""
        design = self._design(X, reading)
        score, margin = design @ self.posterior_.mean, Z_95 * self.posterior_.spread(design)
        return self._to_risk(np.column_stack([score, score - margin, score + margin]))

    def predict_interval(self, X: pd.DataFrame) -> Array:
        """The 95% credible interval of each patient's risk, shape (patients, 2)."""
        with Reading() as reading:
            return self.risk_with_interval(X, reading)[:, 1:]
