"""Logistic regression: on cancer type and covariates, and with genes too."""

from dataclasses import field
from typing import ClassVar

import numpy as np

from oncograph.errors import listed
from oncograph.models.binary.base import BinaryModel, fit_logistic
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.outcome import Array


def _linear(coefficients: Array, terms: Array) -> Array:
    # A plain sum gives equal patients exactly equal scores, which a BLAS product may not.
    slopes = coefficients[1 : 1 + terms.shape[1]]
    return np.asarray(coefficients[0] + (terms * slopes).sum(axis=1))


@estimator
class ClinicalLogistic(BinaryModel):
    """Logistic regression on cancer type and the covariates.

    With `covariates=[]` it is the `cancer-type` baseline. It reads no genes, so the parameters
    about them have no effect.
    """

    coefficients_: Array = field(init=False)

    @property
    def family(self) -> str:
        return "clinical"

    @property
    def uses_genes(self) -> bool:
        return False

    def describe(self) -> str:
        return f"logistic regression on {listed(['cancer type', *(self.covariates or ())])}"

    def _fit(self, training: Training) -> None:
        self.coefficients_ = fit_logistic(self._clinical_terms(training.inputs), training.labels)

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return _linear(self.coefficients_, self._clinical_terms(inputs))


@estimator
class GeneLogistic(BinaryModel):
    """Ridge logistic regression on cancer type, the covariates and all genes.

    Parameters
    ----------
    l2 : float
        The ridge penalty on the genes, once a patient's genes are scaled to length 1.
    """

    l2: float = 1.0

    coefficients_: Array = field(init=False)

    ranges: ClassVar[Ranges] = BinaryModel.ranges | {"l2": (1e-6, 1e9)}
    search_space: ClassVar[Ranges] = {"l2": (0.05, 20.0)}

    def describe(self) -> str:
        inputs = listed(["all genes", "cancer type", *(self.covariates or ())])
        return f"ridge logistic regression on {inputs}"

    @property
    def _shrinkage(self) -> float:
        return float((self.l2 * len(self.used_genes)) ** 0.5)

    def _fit(self, training: Training) -> None:
        inputs = training.inputs
        terms = self._clinical_terms(inputs)
        # In float32, which halves the time of every step.
        design = np.hstack([terms, inputs.genes], dtype=np.float32)
        design[:, terms.shape[1] :] /= self._shrinkage
        self.coefficients_ = fit_logistic(design, training.labels)

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return _linear(self.coefficients_, self._clinical_terms(inputs))

    @property
    def gene_effects(self) -> Array:
        return self.coefficients_[-len(self.used_genes) :] / self._shrinkage
