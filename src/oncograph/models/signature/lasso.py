"""The lasso Cox model, with which most published signatures were made."""

from dataclasses import field, replace
from typing import ClassVar

import numpy as np

from oncograph.errors import FitError
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.signature.formula import SIZE_RANGE, FormulaMixin
from oncograph.models.survival.base import START_L2, SurvivalModel
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.lasso import LassoFit, LassoProblem
from oncograph.stats.outcome import Array


@estimator
class LassoCox(FormulaMixin, SurvivalModel):
    """A Cox model with the lasso penalty on standardised log expression, as `glmnet` fits it.

    It is a baseline for `Signature`. The covariates are always kept, under a ridge.

    Parameters
    ----------
    size : int
        The penalty is lowered for as long as at most this many genes are in the model.

    Attributes
    ----------
    penalty_ : float
        The penalty that was reached, for each patient: glmnet's `lambda`.
    """

    size: int = 20

    penalty_: float = field(init=False)
    chosen_from_: GenePreprocessor = field(init=False)
    covariate_coefficients_: Array = field(init=False)

    ranges: ClassVar[Ranges] = SurvivalModel.ranges | SIZE_RANGE
    search_space: ClassVar[Ranges] = {"size": (2, 100)}

    def describe(self) -> str:
        return f"a lasso Cox model of at most {self.size} genes"

    def _preprocessor(self) -> GenePreprocessor:
        return replace(super()._preprocessor(), scaling="standard")

    def _with_genes(self, training: Training) -> tuple[GenePreprocessor, Training]:
        self.chosen_from_, training = super()._with_genes(training)
        inputs = training.inputs
        spread = inputs.covariates.std(axis=0)
        spread = np.where(spread > 1e-9, spread, 1)
        covariates = (inputs.covariates - inputs.covariates.mean(axis=0)) / spread
        likelihood = PartialLikelihood(training.outcome, self.ties)
        best: LassoFit | None = None
        for fit in LassoProblem(likelihood, inputs.genes, covariates, START_L2).path():
            if np.count_nonzero(fit.coefficients) > self.size:
                break
            best = fit
        if best is None or not best.coefficients.any():
            raise FitError(f"The lasso has no step with 1 to {self.size} genes. Raise its size.")
        self.penalty_ = float(best.penalty / len(inputs))
        self.covariate_coefficients_ = best.free / spread
        places = np.flatnonzero(best.coefficients)
        return self._keep_genes(self.chosen_from_, places, best.coefficients[places], training)

    def _fit(self, training: Training) -> None:
        """Choosing the genes was the whole fit."""

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return np.asarray((inputs.covariates * self.covariate_coefficients_).sum(axis=1))

    @property
    def _chosen_from(self) -> GenePreprocessor:
        return self.chosen_from_

    def _fitting_details(self) -> list[str]:
        return [f"A penalty of {self.penalty_:.3g} kept {len(self.used_genes)} genes."]
