"""Models of a yes/no outcome that read genes from cohorts on different scales."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from oncograph.cohort.scale import UNLOGGED, detect_units
from oncograph.errors import about
from oncograph.models.binary.base import BinaryModel
from oncograph.models.columns import gene_values
from oncograph.models.gene_inputs import GeneInputs
from oncograph.models.gene_scaling import GeneScaler
from oncograph.models.reading import Reading
from oncograph.models.sharing import shared
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class PooledGeneModel(GeneInputs, BinaryModel):
    """Genes become normal scores of their training ranks.

    Parameters
    ----------
    scaling : `within-cohort` ranks each cohort apart, so that neither its scale nor its cancer
        shows in the genes. `pooled` ranks all together and keeps the differences between cancers,
        as the paper does; cohorts on different scales are still ranked apart.
    """

    scaling: Literal["within-cohort", "pooled"] = "within-cohort"

    def _fit_genes(self, X: pd.DataFrame, cohort: Array) -> Array:
        """Learn `scalers_` and `genes_`; return the scores, shape (patients, genes)."""
        columns = self._gene_columns(X)

        def build() -> tuple[list[GeneScaler], list[str], Array]:
            values = gene_values(X, columns)
            groups = [cohort == place for place in range(len(self.cohorts_))]
            if self.scaling == "pooled" and len({detect_units(values[:, g]) for g in groups}) == 1:
                groups = [cohort >= 0]
            fits = []
            for name, group in zip(self.cohorts_, groups, strict=False):
                own = values.compress(group, axis=1)  # indexing would lay it out by patient
                with about(name):
                    fits.append(GeneScaler.fit(own, columns, self.units, self.gene_filter))
            kept = set().union(*(scaler.genes for scaler, _ in fits))
            genes = [gene for gene in columns if gene in kept]
            scores = np.empty((len(X), len(genes)), np.float32)
            for group, (scaler, logs) in zip(groups, fits, strict=True):
                scores[group] = _scores(scaler, logs, genes)
            return [scaler for scaler, _ in fits], genes, scores

        key = ("pooled", tuple(columns), self.units, self.gene_filter, self.scaling)
        self.scalers_, self.genes_, scores = shared(key, build)
        return scores

    def _gene_scores(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        place = cohort if len(self.scalers_) > 1 else np.minimum(cohort, 0)
        scores = np.empty((len(X), len(self.genes_)), np.float32)
        for number in np.unique(place):
            scaler, rows = self.scalers_[number], place == number
            if number < 0:
                scores[rows] = self._left_out_scores(X[rows])
            else:
                scores[rows] = _scores(
                    scaler, self._lined_up(X[rows], scaler, reading), self.genes_
                )
        return scores

    @property
    def used_genes(self) -> list[str]:
        return self.genes_

    @property
    def gene_scalers(self) -> list[GeneScaler]:
        return self.scalers_

    def scaled_genes(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        return self._gene_scores(*self._with_cohorts(X, reading), reading)

    def _left_out_scores(self, X: pd.DataFrame) -> Array:
        """Each patient of an unseen cancer is scaled, alone, as the cohort they are most like."""
        values = self._aligned(X, self.genes_)
        scores, nearest = np.zeros((len(X), len(self.genes_)), np.float32), np.full(len(X), np.inf)
        for scaler in self.scalers_:
            own = values[pd.Index(self.genes_).get_indexer(scaler.genes)]
            for units in scaler.readings:
                logs = scaler.logs(np.maximum(own, 0) if units in UNLOGGED else own, units)
                distance = scaler.departures(logs)[0]
                closer, nearest = distance < nearest, np.minimum(distance, nearest)
                scores[closer] = _scores(scaler, logs[:, closer], self.genes_)
        return scores


def _scores(scaler: GeneScaler, logs: Array, genes: list[str]) -> Array:
    """A gene that a cohort does not express counts as typical there."""
    scores = np.zeros((len(genes), logs.shape[1]), np.float32)
    scores[pd.Index(genes).get_indexer(scaler.genes)] = scaler.scale(logs, "normal-scores")
    return scores.T
