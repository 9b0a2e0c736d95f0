"""Survival estimators that read gene columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.scale import Units
from oncograph.errors import InputError, examples
from oncograph.models.base import SurvivalModel
from oncograph.models.columns import as_table, gene_columns, gene_values
from oncograph.models.gene_scaling import GeneScaler
from oncograph.models.sharing import shared
from oncograph.stats.outcome import Array

LEAST_GENE_SHARE = 0.2


@dataclass(frozen=True)
class Expression:
    """New patients' values for a model's genes, on its log scale; NaN where missing."""

    logs: Array
    units: Units


@dataclass(kw_only=True, eq=False, repr=False)
class GeneModel(SurvivalModel):
    """Every column of `X` that is not clinical is a gene, under any id that the gene table knows.

    Parameters
    ----------
    units : the scale of the training values; `auto` works it out.
    gene_filter : keep genes with log2 mean above 0.7 and SD above 0.4. Centred values ignore it.
    gene_table : from `read_gene_table`; None takes the shipped table.
    """

    units: Literal["auto", "counts", "linear", "log", "z-scores", "log-ratios"] = "auto"
    gene_filter: bool = True
    gene_table: GeneTable | None = None

    def _risk_from_logs(self, logs: Array, covariates: Array) -> Array:
        raise NotImplementedError

    @property
    def _names(self) -> GeneTable:
        return self.gene_table or shipped_table()

    def _gene_columns(self, X: pd.DataFrame) -> list[str]:
        genes = gene_columns(X, [*self.encoder_.columns, self.strata])
        if not genes:
            raise InputError("X has no gene columns. For covariates alone, use `clinical`.")
        return genes

    def _fit_genes(self, X: pd.DataFrame) -> Array:
        """Learn `scaler_`, and return the training values of its genes on the log scale."""
        genes = self._gene_columns(X)
        self.scaler_, logs = shared(
            ("genes", tuple(genes), self.units, self.gene_filter),
            lambda: GeneScaler.fit(gene_values(X, genes), genes, self.units, self.gene_filter),
        )
        return logs

    def _aligned(self, X: pd.DataFrame) -> Array:
        wanted, available = self.scaler_.genes, self._gene_columns(X)
        place = pd.Index(available).get_indexer(wanted)
        if (place < 0).any():
            place = self._names.locate(wanted, available)
        found = place >= 0
        if found.mean() < LEAST_GENE_SHARE:
            raise InputError(
                f"Only {found.sum():,} of the model's {len(wanted):,} genes are present, and it "
                f"needs {LEAST_GENE_SHARE:.0%}. It has {examples(wanted, 2)}; the new data has "
                f"{examples(available, 2)}. Give human symbols, Ensembl or Entrez ids."
            )
        values = np.full((len(wanted), len(X)), np.nan, np.float32)
        values[found] = gene_values(X, [available[n] for n in place[found]])
        if (sparse := np.isnan(values).mean(axis=0) > 1 - LEAST_GENE_SHARE).any():
            raise InputError(
                f"{examples(X.index[sparse])} have values for under {LEAST_GENE_SHARE:.0%} of the "
                "model's genes. Leave those samples out."
            )
        return values

    def expression(self, X: pd.DataFrame, units: Units | None = None) -> Expression:
        """Line new patients up with the training data, or refuse them if most are unlike it."""
        return Expression(*self.scaler_.comparable_logs(self._aligned(as_table(X)), units))

    def risk_from_expression(self, X: pd.DataFrame, expression: Expression) -> Array:
        """`predict` for expression that is already lined up."""
        return self._risk_from_logs(expression.logs, self.encoder_.transform(X)) - self.mean_risk_

    def predict_held_out(self, X: pd.DataFrame) -> Array:
        logs = self.scaler_.logs(self._aligned(X), self.scaler_.units)
        return self.risk_from_expression(X, Expression(logs, self.scaler_.units))

    def _risk(self, X: pd.DataFrame, covariates: Array) -> Array:
        return self._risk_from_logs(self.expression(X).logs, covariates)
