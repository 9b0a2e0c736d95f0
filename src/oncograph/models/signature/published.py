"""A published signature as a model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from oncograph.cohort.scale import Units
from oncograph.cohort.weights import GeneWeights
from oncograph.errors import FitError, InputError
from oncograph.models.binary.base import BinaryModel, fit_logistic
from oncograph.models.estimator import Model
from oncograph.models.inputs import Assessment, ModelInputs, Training
from oncograph.models.parameters import estimator
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.harmonising import Harmonise
from oncograph.models.preprocessing.panels import require_weight
from oncograph.models.signature import as_published
from oncograph.models.signature.formula import FormulaMixin
from oncograph.models.survival.base import START_L2, SurvivalModel
from oncograph.models.survival.hazards import BaselineHazard
from oncograph.stats.outcome import Array
from oncograph.stats.regression import fit_cox

# A signature that points the wrong way in the training patients keeps its published direction, at
# this log hazard or odds for one SD.
_LEAST_SLOPE = 0.01


@estimator
class PublishedMixin(FormulaMixin):
    """Fixed weights. `fit` learns only their common slope and the covariates' effects.

    Parameters
    ----------
    weights : GeneWeights
        The genes and their weights, as `read_signature` fills them in.
    """

    weights: GeneWeights | None = None

    # The model that made the weights, where that is known. It is neither saved nor cloned.
    origin: Model | None = field(default=None, init=False)
    # Of the covariates' terms, after the intercept if there is one.
    clinical_coefficients_: Array = field(init=False)

    @property
    def _weights(self) -> GeneWeights:
        if self.weights is None:
            raise InputError("This signature has no weights. Make it with read_signature.")
        return self.weights

    def describe(self) -> str:
        weights = self._weights
        return f"the signature of {len(weights.genes):,} genes in {weights.name}"

    # As published.

    def as_published(self) -> Self:
        """Make it ready to score patients without a fit."""
        self.encoder_ = CovariateEncoder.fit(pd.DataFrame(index=[0]), [])
        self.coefficients_, self.columns_ = self._weights.coefficients, self._weights.genes
        self.clinical_coefficients_ = np.zeros(int(self.binary))
        self.cohorts_, self.optional_covariates_ = [""], []
        self.preprocessor_ = self.atlas_ = self.baseline_ = None
        return self

    @property
    def was_trained(self) -> bool:
        return self.preprocessor_ is not None

    @property
    def used_genes(self) -> list[str]:
        return super().used_genes if self.was_trained else self._weights.genes

    def assess(
        self,
        X: pd.DataFrame,
        *,
        units: Units | None = None,
        harmonise: Harmonise = "auto",
        reference: pd.DataFrame | None = None,
        covariates: Sequence[str] | None = None,
    ) -> Assessment:
        if not self.is_fitted or self.was_trained:
            return super().assess(
                X, units=units, harmonise=harmonise, reference=reference, covariates=covariates
            )
        if covariates:
            raise InputError("A published signature has no covariates to score with.")
        return as_published.assess(self, self._weights, X, units, harmonise, reference)

    def _require_training(self, wanted: str) -> None:
        if self.is_fitted and not self.was_trained:
            raise InputError(
                f"A published signature has no training patients, and so gives no {wanted}. Fit it "
                "first, or take `gene_score` from `assess`."
            )

    def risks(self, inputs: ModelInputs) -> pd.DataFrame:
        self._require_training("risks relative to theirs")
        return super().risks(inputs)

    def blind_to(self, X: pd.DataFrame, y: Any = None) -> Self:
        if self.origin is None or y is None:
            return self
        seen = 0
        with suppress(InputError):  # samples that it cannot read are not its own
            at_hand = [name for name in self.origin.encoder_.columns if name in X]
            seen = self.origin.assess(X, covariates=at_hand).table.training_patient.sum()
        if seen:
            raise InputError(
                f"{self._weights.name} was trained on {seen:,} of these patients, who would "
                "flatter it. Give others."
            )
        if self.origin.binary == self.binary:
            self.origin.blind_to(X, y)
        return self

    def signature(self) -> pd.DataFrame:
        if self.was_trained:
            return super().signature()
        weights = self._weights
        centres = 0.0 if weights.centres is None else weights.centres
        scales = 1.0 if weights.scales is None else weights.scales
        table = pd.DataFrame({"gene": weights.genes, "coefficient": weights.coefficients})
        return table.assign(centre=centres, scale=scales)

    def methods(self) -> list[str]:
        if self.was_trained:
            return Model.methods(self)[1:]
        return [f"The score was {self.describe()}, with its weights as given."]

    # Fitted to a cohort, as `compare` does.

    @property
    def _chosen_from(self) -> GenePreprocessor:
        """No outcome chose them, so they stand for themselves."""
        return self.fitted_preprocessor

    def _preprocessor(self) -> GenePreprocessor:
        return replace(super()._preprocessor(), gene_filter=False, scaling="standard")

    def _with_genes(self, training: Training) -> tuple[GenePreprocessor, Training]:
        (whole, training), weights = super()._with_genes(training), self._weights
        places = self.gene_names.locate(weights.genes, whole.genes_)
        found, signed = places >= 0, pd.Series(weights.coefficients, weights.genes)
        require_weight(signed, np.where(found, 0, np.nan)[:, None], training.X.index[:1])
        means = whole.mean_over_cohorts([scaler.mean for scaler in whole.scalers_])[places]
        sds = whole.mean_over_cohorts([scaler.sd for scaler in whole.scalers_])[places]
        # The model's inputs are in SDs. The weights are taken to be so too, if their own scale is
        # not this cohort's.
        coefficients = weights.coefficients
        if as_published.scale_suits(weights, *np.where(found, [means, sds], np.nan)):
            coefficients = coefficients * sds / (1 if weights.scales is None else weights.scales)
        return self._keep_genes(whole, places[found], coefficients[found], training)

    def _regress(self, training: Training, score: Array) -> Array:
        """The clinical coefficients, and last that of `score`."""
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        score = training.inputs.genes @ self.coefficients_
        if not score.std() > 0:
            raise FitError("The signature gives every patient the same score.")
        fitted = self._regress(training, score / score.std())
        self.clinical_coefficients_ = fitted[:-1]
        self.coefficients_ = self.coefficients_ * max(fitted[-1], _LEAST_SLOPE) / score.std()

    def _fitting_details(self) -> list[str]:
        return ["Its weights were kept, and only their common slope was fitted."]


@estimator
class PublishedSignature(PublishedMixin, SurvivalModel):
    """A published signature of survival. `read_signature` makes one."""

    def as_published(self) -> Self:
        # No time is within the follow-up of this hazard, so every probability is NaN.
        self.baselines_ = [BaselineHazard(np.empty(0), np.empty(0), np.empty(0), end=-1.0)]
        self.strata_, self.competing_, self.follow_up_ = [], None, np.full(4, np.inf)
        return super().as_published()

    def predict_risk_group(self, X: pd.DataFrame, **options: Any) -> Array:
        self._require_training("cut-points")
        return super().predict_risk_group(X, **options)

    def _regress(self, training: Training, score: Array) -> Array:
        terms = np.column_stack([training.inputs.covariates, score])
        return fit_cox(terms, training.outcome, self.ties, START_L2).coefficients

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return np.asarray((inputs.covariates * self.clinical_coefficients_).sum(axis=1))


@estimator
class PublishedClassifier(PublishedMixin, BinaryModel):
    """A published signature of a yes/no outcome. `read_signature` makes one."""

    def as_published(self) -> Self:
        self.labels_ = [0, 1]
        return super().as_published()

    def predict_proba(self, X: pd.DataFrame, **options: Any) -> Array:
        self._require_training("probabilities")
        return super().predict_proba(X, **options)

    def _regress(self, training: Training, score: Array) -> Array:
        terms = np.column_stack([self._clinical_terms(training.inputs), score])
        return fit_logistic(terms, training.labels)

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        intercept, slopes = self.clinical_coefficients_[0], self.clinical_coefficients_[1:]
        return np.asarray(intercept + (self._clinical_terms(inputs) * slopes).sum(axis=1))
