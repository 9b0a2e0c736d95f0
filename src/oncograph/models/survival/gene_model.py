"""Survival estimators that read gene columns."""

from dataclasses import dataclass

import pandas as pd

from oncograph.models.columns import gene_values
from oncograph.models.gene_inputs import GeneInputs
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

    def _fit_genes(self, X: pd.DataFrame, scaling: Scaling) -> tuple[Array, Array]:
        """Learn `scaler_`; return its genes' training values on the log scale, and scaled."""
        genes = self._gene_columns(X)
        self.scaler_, logs = shared(
            ("genes", tuple(genes), self.units, self.gene_filter),
            lambda: GeneScaler.fit(gene_values(X, genes), genes, self.units, self.gene_filter),
        )
        key = ("scaled", id(self.scaler_), scaling)
        return logs, shared(key, lambda: self.scaler_.scale(logs, scaling))

    def _risk(self, X: pd.DataFrame, covariates: Array, reading: Reading | None) -> Array:
        return self._risk_from_logs(self._lined_up(X, self.scaler_, reading), covariates)
