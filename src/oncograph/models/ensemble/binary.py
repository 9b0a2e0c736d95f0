"""The ensemble for a yes/no outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from oncograph.models.binary.gene_model import PooledGeneModel
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.models.reading import Reading
from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleClassifier(EnsembleCore, PooledGeneModel):
    """The default model of a yes/no outcome. Cancers share the genes' effects, and each has its
    own intercept and its own departure from the covariates' common effects."""

    components: int = 200

    def _indicators(self, cohort: Array) -> Array:
        """An unseen cohort is the average one."""
        known = np.eye(len(self.cohorts_))[cohort]
        return np.where((cohort >= 0)[:, None], known, self.cohort_shares_)

    def _fit(self, X: pd.DataFrame, cohort: Array, labels: Array) -> None:
        scores = self._fit_genes(X, cohort)
        self._fit_members(
            LogisticLikelihood(labels),
            self.encoder_.transform(X),
            self._indicators(cohort),
            scores,
            self.genes_,
            np.ones(len(self.genes_)),
            id(self.scalers_),
        )

    def _columns(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        clinical = self.clinical_.columns(self.encoder_.transform(X), self._indicators(cohort))
        return np.hstack([clinical, self._gene_columns_of(self._gene_scores(X, cohort, reading))])

    def _design(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        return self._columns(*self._with_cohorts(X, reading), reading)

    def _logit(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        return np.asarray((self._columns(X, cohort, reading) * self.posterior_.mean).sum(axis=1))

    def _to_risk(self, score: Array) -> Array:
        return np.asarray(expit(score))
