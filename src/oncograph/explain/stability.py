"""What these patients alone teach the model: refits without its prior, on halves of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.cancers import COHORT
from oncograph.errors import FitError, InputError
from oncograph.explain.gene_sets import unit_rows
from oncograph.explain.importance import importance
from oncograph.explain.patients import Patients
from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array

HALVES, TOP_SHARE = 6, 0.05
# A refit's importances are means over this many patients at most.
_PATIENTS = 64


def _own_columns(model: Model, X: pd.DataFrame) -> pd.DataFrame:
    """Without the genes that the model left out, which every refit would screen again."""
    if not pd.Index(model.used_genes).isin(X.columns).all():
        return X
    wanted = [*model.used_genes, *model.encoder_.columns, *model.label_columns, COHORT]
    return X.loc[:, X.columns.isin(wanted)]


def _refitted_importance(model: Model, X: pd.DataFrame, y: Array) -> Array:
    """Of the model's genes, in a copy that is fitted to these patients and knows no other study.

    A fit that learns nothing gives zeros.
    """
    refit = clone(model).set_params(atlas="none", borrowed=None)
    refit.set_params(covariates=[name for name in model.encoder_.columns if name in X])
    try:
        refit.fit(X, y)
    except FitError:
        return np.zeros(len(model.used_genes))
    some = np.unique(np.linspace(0, len(X) - 1, _PATIENTS).astype(int))
    found = importance(refit, refit.held_out_inputs(X.iloc[some]))
    place = model.gene_names.locate(model.used_genes, refit.used_genes)
    return np.where(place >= 0, found[place], 0.0)


def _stability(own: Array, halves: Array) -> tuple[Array, float]:
    """`halves` is (partings, 2, genes)."""
    sizes = np.abs(halves)
    top = sizes >= np.quantile(sizes, 1 - TOP_SHARE, axis=2, keepdims=True)
    centred = (halves - halves.mean(axis=2, keepdims=True)) / (sizes.max() or 1)
    agreement = unit_rows(centred).prod(axis=1).sum(axis=1).mean()
    return (top & (halves * own > 0)).mean(axis=(0, 1)), float(agreement)


@dataclass(frozen=True)
class Refits:
    """The prior is left out of every refit, since it would make them agree by itself.

    `importance` is that of a refit on all the patients; NaN for a model without a prior.
    `stability` is the share of the halves that put each gene near the top, with its own sign.
    `agreement` is the mean correlation between the importances of two halves that share no patient.
    """

    importance: Array
    stability: Array
    agreement: float

    @classmethod
    def none(cls, genes: int) -> "Refits":
        return cls(np.full(genes, np.nan), np.full(genes, np.nan), np.nan)

    @classmethod
    def of(cls, patients: Patients, own: Array, seed: int) -> "Refits":
        """`own` are the model's importances."""
        model, y, outcome = patients.model, patients.y, patients.outcome
        # The atlas's own score has learned no gene from these patients.
        if y is None or outcome is None or model.get_params(deep=False).get("atlas_only"):
            return cls.none(len(own))
        X = _own_columns(model, patients.X)
        rng, whole = np.random.default_rng([seed, 3]), np.full(len(own), np.nan)
        orders = [outcome.stratified_order(rng) for _ in range(HALVES // 2)]
        halves = [np.sort(order[side::2]) for order in orders for side in (0, 1)]
        try:
            found = [_refitted_importance(model, X.iloc[rows], y[rows]) for rows in halves]
            if model.atlas_:
                whole = _refitted_importance(model, X, y)
        except InputError as error:
            patients.notes.append(f"The model cannot be refitted to these patients. {error}")
            return cls.none(len(own))
        return cls(whole, *_stability(own, np.reshape(found, (len(orders), 2, -1))))
