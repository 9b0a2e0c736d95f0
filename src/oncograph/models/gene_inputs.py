"""How an estimator finds its genes among the columns of `X`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.errors import InputError, examples
from oncograph.models.columns import as_table, gene_columns, gene_values
from oncograph.models.estimator import Model
from oncograph.models.gene_scaling import GeneScaler
from oncograph.models.harmonising import comparable_logs
from oncograph.models.reading import Reading
from oncograph.stats.outcome import Array

LEAST_GENE_SHARE = 0.2


def patient_blocks(patients: int, size: int = 256) -> list[slice]:
    return [slice(start, start + size) for start in range(0, patients, size)]


def numbered(values: Array, X: pd.DataFrame, name: str) -> pd.DataFrame:
    return pd.DataFrame(values, X.index, [f"{name} {n + 1}" for n in range(values.shape[1])])


@dataclass(kw_only=True, eq=False, repr=False)
class GeneInputs(Model):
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

    @property
    def gene_names(self) -> GeneTable:
        return self.gene_table or shipped_table()

    @property
    def used_genes(self) -> list[str]:
        """The genes that the fitted model reads."""
        raise NotImplementedError

    @property
    def gene_scalers(self) -> list[GeneScaler]:
        raise NotImplementedError

    def scaled_genes(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        """(patients, genes): the model's inputs, less those of a typical patient."""
        raise NotImplementedError

    def attribute(self, X: pd.DataFrame, scaled: Array) -> Array:
        """`attributions` of the `scaled_genes` of `X`, whose gene columns are not read again."""
        raise NotImplementedError

    def hidden_nodes(self, X: pd.DataFrame, scaled: Array) -> pd.DataFrame:
        """Each hidden node's value times its output weight. No columns without a hidden layer."""
        return pd.DataFrame(index=X.index)

    def attributions(self, X: pd.DataFrame) -> pd.DataFrame:
        """What each gene adds to each patient's log hazard or log odds: patients x genes.

        A row sums to the patient's score, less the score that they would get with typical genes.
        """
        X = as_table(X)
        with Reading() as reading:
            scaled = self.scaled_genes(X, reading)
        parts = [self.attribute(X.iloc[rows], scaled[rows]) for rows in patient_blocks(len(X))]
        return pd.DataFrame(np.vstack(parts), X.index, self.used_genes)

    def _gene_columns(self, X: pd.DataFrame) -> list[str]:
        genes = gene_columns(X, [*self.encoder_.columns, *self._label_columns])
        if not genes:
            raise InputError("X has no gene columns. For covariates alone, use `clinical`.")
        return genes

    def _aligned(self, X: pd.DataFrame, wanted: list[str]) -> Array:
        """The wanted genes' values, (genes, patients), NaN where absent."""
        available = self._gene_columns(X)
        place = pd.Index(available).get_indexer(wanted)
        if (place < 0).any():
            place = self.gene_names.locate(wanted, available)
        found = place >= 0
        if found.mean() < LEAST_GENE_SHARE:
            raise InputError(
                f"Only {found.sum():,} of the model's {len(wanted):,} genes are present, and it "
                f"needs {LEAST_GENE_SHARE:.0%}. It has {examples(wanted, 2)}; the new data has "
                f"{examples(available, 2)}. Give human symbols, Ensembl or Entrez ids."
            )
        values = gene_values(
            X, [available[n] for n in np.where(found, place, place.max()).tolist()]
        )
        if not found.all():
            values = np.where(found[:, None], values, np.nan)
        if (sparse := np.isnan(values).mean(axis=0) > 1 - LEAST_GENE_SHARE).any():
            raise InputError(
                f"{examples(X.index[sparse])} have values for under {LEAST_GENE_SHARE:.0%} of the "
                "model's genes. Leave those samples out."
            )
        return values

    def _lined_up(self, X: pd.DataFrame, scaler: GeneScaler, reading: Reading | None) -> Array:
        """Patients' log values for a scaler's genes. Without `reading` they are taken on trust."""
        values = self._aligned(X, scaler.genes)
        if reading is None:
            return scaler.logs(values, scaler.units)
        logs = comparable_logs(scaler, values, reading)
        found = {
            "genes_found": (~np.isnan(logs)).mean(axis=0).round(4),
            "unlike_training": scaler.departures(logs)[0] > scaler.distance_limit,
        }
        reading.patients.append(pd.DataFrame(found, X.index))
        return logs
