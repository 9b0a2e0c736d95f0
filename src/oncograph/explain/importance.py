"""From attributions to each gene's importance and each patient's reasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.evaluation.evidence.labels import level_name
from oncograph.explain.patients import Patients
from oncograph.explain.programmes import Programmes
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.stats.outcome import Array

_GENE_REASONS, _PROGRAMME_REASONS = 5, 3


def _signed(size: Array, slope: Array) -> Array:
    return np.where(slope < 0, -size, size)


def importance(model: Model, inputs: ModelInputs) -> Array:
    """The mean absolute attribution; positive where more expression means more risk."""
    parts = model.attribute(inputs)
    return _signed(np.abs(parts).mean(axis=0), (parts * inputs.genes).sum(axis=0))


def _largest(
    kind: str, names: list[str], patients: pd.Index, parts: Array, levels: Array, count: int
) -> pd.DataFrame:
    """Each patient's `count` largest `parts`, and whether their `levels` are above the typical."""
    count, row = min(count, len(names)), np.arange(len(parts))[:, None]
    top = np.argpartition(-np.abs(parts), max(count - 1, 0), axis=1)[:, :count]
    columns = {
        "patient": np.repeat(patients, count),
        "kind": kind,
        "reason": np.array(names, object)[top].ravel(),
        "expression": np.where(levels[row, top] > 0, "high", "low").ravel(),
        "attribution": parts[row, top].ravel(),
    }
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class Attributed:
    """What the attributions of some patients come to.

    `score_share` is each gene's covariance with `gene_score`, over that score's variance, so the
    shares sum to 1. `reasons` has each patient's largest genes and programmes.
    """

    importance: Array
    score_share: Array
    gene_score: pd.Series
    reasons: pd.DataFrame
    nodes: pd.DataFrame

    @classmethod
    def of(cls, model: Model, inputs: ModelInputs, programmes: Programmes) -> "Attributed":
        """In blocks of patients, so that the attributions of all are never held."""
        genes, names = model.used_genes, list(programmes.members)
        size, slope, total, product = np.zeros((4, len(genes)))
        sets, scores, reasons, nodes = programmes.matrix(len(genes)).T, [], [], []
        for block in inputs.blocks():
            parts = model.attribute(block)
            scores.append(parts.sum(axis=1, dtype=float))
            size += np.abs(parts).sum(axis=0)
            slope += (parts * block.genes).sum(axis=0)
            total += parts.sum(axis=0, dtype=float)
            product += scores[-1] @ parts
            reasons.append(
                _largest("gene", genes, block.patients, parts, block.genes, _GENE_REASONS)
            )
            if names:
                sums = parts @ sets, block.genes @ sets
                reasons.append(
                    _largest("programme", names, block.patients, *sums, _PROGRAMME_REASONS)
                )
            nodes.append(model.hidden_nodes(block))
        score = pd.Series(np.concatenate(scores), inputs.patients, name="gene score")
        covariance = product - total * score.mean()
        share = (
            covariance / covariance.sum() if np.ptp(score) > 1e-9 else np.full(len(genes), np.nan)
        )
        return cls(
            _signed(size / len(inputs), slope), share, score, pd.concat(reasons), pd.concat(nodes)
        )


def _covariate_words(name: str, patients: Patients) -> list[str]:
    """Numbers are as the model read them, and categories as the table has them."""
    values = patients.covariates if name in patients.covariates else patients.X
    return [level_name(name, value) for value in values.reindex(columns=[name])[name]]


def patient_reasons(own: Attributed, parts: pd.DataFrame, patients: Patients) -> pd.DataFrame:
    """Each patient's covariates, programmes and genes, the largest attribution first.

    `parts` has what each covariate adds to each patient's score.
    """
    words = [_covariate_words(name, patients) for name in parts]
    covariates = {
        "patient": np.repeat(parts.index, parts.shape[1]),
        "kind": "covariate",
        "reason": np.tile(parts.columns, len(parts)),
        "value": np.array(words, object).T.ravel(),
        "attribution": parts.to_numpy(float).ravel(),
    }
    table = pd.concat([own.reasons, pd.DataFrame(covariates)], ignore_index=True)
    place = parts.index.get_indexer(table.patient)
    table = table.assign(
        gene=table.reason.where(table.kind == "gene"), gene_score=own.gene_score.to_numpy()[place]
    ).iloc[np.lexsort((-table.attribution.abs(), place))]
    table["rank"] = table.groupby("patient").cumcount() + 1
    columns = ["patient", "rank", "kind", "reason", "gene", "expression", "value", "attribution"]
    return table[[*columns, "gene_score"]].reset_index(drop=True)
