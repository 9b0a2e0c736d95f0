"""Logistic regression: on cancer type and covariates, and with genes too."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from oncograph.models.binary.base import BinaryModel, fit_logistic
from oncograph.models.binary.gene_model import PooledGeneModel
from oncograph.models.reading import Reading
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class ClinicalLogistic(BinaryModel):
    """Cancer type and the covariates. With `covariates=[]` it is the `cancer-type` baseline."""

    def _fit(self, X: pd.DataFrame, cohort: Array, labels: Array) -> None:
        self.coefficients_ = fit_logistic(self._clinical_terms(X, cohort), labels)

    def _logit(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        # A plain sum gives equal patients exactly equal scores, which a BLAS product may not.
        terms = self._clinical_terms(X, cohort) * self.coefficients_[1:]
        return np.asarray(self.coefficients_[0] + terms.sum(axis=1))


@dataclass(kw_only=True, eq=False, repr=False)
class GeneLogistic(PooledGeneModel):
    """Cancer type, covariates and all genes. `l2` is the ridge on genes scaled to length 1."""

    l2: float = 1.0

    ranges: ClassVar[dict[str, tuple[float, float]]] = {"l2": (1e-6, 1e9)}
    search_space: ClassVar[dict[str, tuple[float, float]]] = {"l2": (0.05, 20.0)}

    def _design(self, X: pd.DataFrame, cohort: Array, scores: Array) -> Array:
        shrunk = scores / (self.l2 * scores.shape[1]) ** 0.5
        return np.hstack([self._clinical_terms(X, cohort), shrunk])

    def _fit(self, X: pd.DataFrame, cohort: Array, labels: Array) -> None:
        self.coefficients_ = fit_logistic(
            self._design(X, cohort, self._fit_genes(X, cohort)), labels
        )

    def _logit(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        design = self._design(X, cohort, self._gene_scores(X, cohort, reading))
        return np.asarray(self.coefficients_[0] + design @ self.coefficients_[1:])

    def attribute(self, X: pd.DataFrame, scaled: Array) -> Array:
        genes = scaled.shape[1]
        return np.asarray(scaled * (self.coefficients_[-genes:] / (self.l2 * genes) ** 0.5))
