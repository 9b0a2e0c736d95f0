"""The ensemble for survival."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from oncograph.cohort.scale import CENTRED
from oncograph.models.columns import as_table
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.models.reading import Reading
from oncograph.models.survival.gene_model import GeneModel
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array, Outcome

# On the log2 scale. Genes that vary more are measured more surely, up to about here.
_FULL_WEIGHT_SD = 2.0


@dataclass(kw_only=True, eq=False, repr=False)
class Ensemble(EnsembleCore, GeneModel):
    """The default survival model.

    Parameters
    ----------
    early_weight : an event counts as the number at risk to this power. What was measured at
        diagnosis says most about the events that come soon after.
    """

    early_weight: float = 0.5

    ranges: ClassVar[dict[str, tuple[float, float]]] = EnsembleCore.ranges | {
        "early_weight": (0, 4)
    }

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        scores, scaler = self._fit_genes(X)[1].T, self.scaler_
        weights = np.minimum(scaler.sd, _FULL_WEIGHT_SD)
        if scaler.units in CENTRED:
            weights = np.ones(len(weights))
        emphasis = np.maximum(outcome.at_risk(outcome.time), 1) ** self.early_weight
        likelihood = PartialLikelihood(
            outcome, self.ties, emphasis / emphasis[outcome.event].mean()
        )
        design = self._fit_members(
            likelihood, covariates, None, scores, scaler.genes, weights, id(scaler)
        )
        return np.asarray(design @ self.posterior_.mean)

    def _columns(self, logs: Array, covariates: Array) -> Array:
        genes = self._gene_columns_of(self.scaler_.scale(logs, "normal-scores").T)
        return np.hstack([self.clinical_.columns(covariates), genes])

    def _risk_from_logs(self, logs: Array, covariates: Array) -> Array:
        return np.asarray(self._columns(logs, covariates) @ self.posterior_.mean)

    def _design(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        check_is_fitted(self, "cuts_")
        X = as_table(X)
        return self._columns(self._lined_up(X, self.scaler_, reading), self.encoder_.transform(X))

    def _to_risk(self, score: Array) -> Array:
        return score - self.mean_risk_

    def gene_coefficients(self) -> pd.Series:
        """The log hazard for one unit of each gene's normal score."""
        return pd.Series(self._gene_effects, self.scaler_.genes)
