"""Survival estimators that read gene columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from oncograph.models.columns import gene_values
from oncograph.models.gene_inputs import GeneInputs, patient_blocks
from oncograph.models.gene_scaling import GeneScaler, Scaling
from oncograph.models.reading import Reading
from oncograph.models.sharing import shared
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class GeneModel(GeneInputs, SurvivalModel):
    """One scaler, `scaler_`, holds all that is learned about single genes."""

    def _risk_from_logs(self, logs: Array, covariates: Array) -> Array:
        raise NotImplementedError

    def _fit_genes(self, X: pd.DataFrame) -> tuple[Array, Array]:
        """Learn `scaler_`; return its genes' training values on the log scale, and scaled."""
        genes = self._gene_columns(X)
        self.scaler_, logs = shared(
            ("genes", tuple(genes), self.units, self.gene_filter),
            lambda: GeneScaler.fit(gene_values(X, genes), genes, self.units, self.gene_filter),
        )
        key = ("scaled", id(self.scaler_), self._scaling)
        return logs, shared(key, lambda: self.scaler_.scale(logs, self._scaling))

    def _risk(self, X: pd.DataFrame, covariates: Array, reading: Reading | None) -> Array:
        logs, blocks = self._lined_up(X, self.scaler_, reading), patient_blocks(len(X), 2000)
        return np.concatenate([self._risk_from_logs(logs[:, r], covariates[r]) for r in blocks])

    @property
    def used_genes(self) -> list[str]:
        check_is_fitted(self, "cuts_")
        return self.scaler_.genes

    @property
    def gene_scalers(self) -> list[GeneScaler]:
        return [self.scaler_]

    @property
    def _scaling(self) -> Scaling:
        return "normal-scores"

    @property
    def _typical(self) -> Array:
        """A typical patient's scaled genes, (genes, 1): a normal score of 0, or the mean."""
        mean = self.scaler_.mean[:, None]
        return self.scaler_.scale(mean, "min-max") if self._scaling == "min-max" else 0 * mean

    def scaled_genes(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        check_is_fitted(self, "cuts_")
        scaled = self.scaler_.scale(self._lined_up(X, self.scaler_, reading), self._scaling)
        scaled -= self._typical
        return scaled.T
