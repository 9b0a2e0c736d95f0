"""From attributions to each gene's importance and each patient's reasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs, patient_blocks
from oncograph.stats.outcome import Array

REASONS = 5


def _signed(size: Array, slope: Array) -> Array:
    return np.where(slope < 0, -size, size)


def importance(model: Model, inputs: ModelInputs) -> Array:
    """The mean absolute attribution; positive where more expression means more risk."""
    parts, scaled = model.attribute(inputs), inputs.genes
    return _signed(np.abs(parts).mean(axis=0), (parts * scaled).sum(axis=0))


@dataclass(frozen=True)
class Attributed:
    """`gene_score` is the genes' part of each patient's score."""

    importance: Array
    gene_score: pd.Series
    reasons: pd.DataFrame
    nodes: pd.DataFrame

    @classmethod
    def of(cls, model: Model, X: ModelInputs) -> "Attributed":
        """In blocks of patients, so that the attributions of all are never held."""
        scaled = X.genes
        size, slope = np.zeros((2, scaled.shape[1]))
        scores, reasons, nodes, genes = np.empty(len(X)), [], [], np.array(model.used_genes)
        for rows in patient_blocks(len(X)):
            parts = model.attribute(X[rows])
            size += np.abs(parts).sum(axis=0)
            slope += (parts * scaled[rows]).sum(axis=0)
            scores[rows] = parts.sum(axis=1, dtype=float)
            reasons.append(_reasons(X.patients[rows], genes, parts, scaled[rows]))
            nodes.append(model.hidden_nodes(X[rows]))
        table = pd.concat(reasons, ignore_index=True)
        table["gene_score"] = np.repeat(scores, len(table) // len(X))
        gene_score = pd.Series(scores, X.patients, name="gene score")
        return cls(_signed(size / len(X), slope), gene_score, table, pd.concat(nodes))


def _reasons(patients: pd.Index, genes: Array, parts: Array, scaled: Array) -> pd.DataFrame:
    count, row = min(REASONS, len(genes)), np.arange(len(parts))[:, None]
    top = np.argpartition(-np.abs(parts), count - 1, axis=1)[:, :count]
    top = top[row, np.argsort(-np.abs(parts[row, top]), axis=1)]
    return pd.DataFrame(
        {
            "patient": np.repeat(patients, count),
            "rank": np.tile(np.arange(1, count + 1), len(parts)),
            "gene": genes[top].ravel(),
            "expression": np.where(scaled[row, top] > 0, "high", "low").ravel(),
            "attribution": parts[row, top].ravel(),
        }
    )
