"""Networks that end in a Cox layer, where the covariates join them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from oncograph.models.clinical import START_L2
from oncograph.models.gene_model import GeneModel
from oncograph.models.gene_scaling import Scaling
from oncograph.models.sharing import shared
from oncograph.models.training import (
    Device,
    Parameter,
    Trainer,
    Weights,
    choose_device,
    take_rows,
)
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox

_VALIDATION_SHARE = 0.2
_LEAST_VALIDATION_EVENTS = 2
_PREDICTION_BATCH = 512


def wide_pace(width: int) -> float:
    """Adam moves every weight by the learning rate, so a wider layer needs a lower one."""
    return float(75 / width**0.5)


def glorot(rng: np.random.Generator, shape: tuple[int, ...], fan_in: int, fan_out: int) -> Array:
    return np.asarray((2 * rng.random(shape, np.float32) - 1) * (6 / (fan_in + fan_out)) ** 0.5)


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralCox(GeneModel):
    """The Cox layer takes what the network makes of the genes, and the covariates.

    Parameters
    ----------
    l2 : the penalty `l2 * |w|^2` on the Cox layer, as in the paper's Eq. 12.
    scaling : genes as normal scores of their training ranks, or the paper's 0 to 1.
    start : `clinical` starts from the clinical Cox model with centred inputs, close to a ridge
        model; `random` is the paper's start.
    epochs : the most epochs with `early_stopping`, and the exact number without.
    early_stopping : choose the number of epochs on a fifth of the training patients, then train
        that long on all of them.
    patience : epochs without improvement before that search ends.
    """

    l2: float = 0.005
    scaling: Scaling = "normal-scores"
    start: Literal["clinical", "random"] = "clinical"
    learning_rate: float = 0.005
    batch_size: int = 512
    epochs: int = 30
    early_stopping: bool = True
    patience: int = 5
    random_state: int = 0
    device: Device = "auto"

    ranges: ClassVar[dict[str, tuple[float, float]]] = {
        "l2": (0, 1e9),
        "learning_rate": (1e-9, 10),
        "batch_size": (2, 10_000_000),
        "epochs": (1, 100_000),
        "patience": (1, 100_000),
        "random_state": (0, 2**32 - 1),
    }

    search_space: ClassVar[dict[str, tuple[float, float]]] = {
        "l2": (0.001, 10.0),
        "learning_rate": (0.001, 0.02),
        "batch_size": (64, 1024),
    }

    def _fit_features(self, logs: Array, scaled: Array) -> Array:
        """Learn whatever `_features` needs, and return the training patients' features."""
        return self._features(scaled)

    def _features(self, scaled: Array) -> Array:
        """The parameter-free part of the network: (genes, patients) to (..., patients, nodes)."""
        return np.ascontiguousarray(scaled.T)

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        """Every weight but the covariates'. `cox` is the genes' part of the Cox layer."""
        raise NotImplementedError

    def _cox_inputs(
        self, weights: Weights, features: Tensor, rows: Array, rng: np.random.Generator | None
    ) -> Tensor:
        raise NotImplementedError

    def _forward(
        self,
        weights: Weights,
        features: Tensor,
        covariates: Tensor,
        rows: Array,
        rng: np.random.Generator | None,
    ) -> Tensor:
        genes = self._cox_inputs(weights, features, rows, rng)
        return genes @ weights["cox"] + take_rows(covariates, rows) @ weights["covariates"]

    def _trainer(
        self,
        features: Array,
        covariates: Array,
        outcome: Outcome,
        start: Array,
        genes: dict[str, Parameter],
    ) -> Trainer:
        device = choose_device(self.device)
        inputs = [torch.from_numpy(x).to(device, torch.float32) for x in (features, covariates)]
        return Trainer(
            genes | {"covariates": Parameter(start, l2=self.l2)},
            lambda weights, rows, rng: self._forward(weights, inputs[0], inputs[1], rows, rng),
            lambda risk, rows: PartialLikelihood(outcome[rows], self.ties).loss_and_gradient(risk),
            self.learning_rate,
            self.batch_size,
            device,
        )

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        logs = self._fit_genes(X)
        scaled = shared(
            ("scaled", id(self.scaler_), self.scaling),
            lambda: self.scaler_.scale(logs, self.scaling),
        )
        features = self._fit_features(logs, scaled)
        self._fit_centring(features)
        features, covariates = self._centred(features), self.encoder_.min_max(covariates)
        rng = np.random.default_rng(self.random_state)
        genes = self._gene_parameters(features, rng)

        def trainer(rows: Array) -> Trainer:
            if self.start == "clinical":
                start = fit_cox(covariates[rows], outcome[rows], self.ties, START_L2).coefficients
            else:
                start = glorot(
                    rng, covariates.shape[1:], len(genes["cox"].start) + covariates.shape[1], 1
                )
            return self._trainer(features, covariates, outcome, start, genes)

        everyone, self.epochs_ = np.arange(len(outcome)), self.epochs
        self.stopped_early_ = False
        if self.early_stopping:
            held = _validation_rows(outcome, rng)
            rest = np.setdiff1d(everyone, held)
            if outcome.event[held].sum() >= _LEAST_VALIDATION_EVENTS:
                self.epochs_ = trainer(rest).best_epoch(rest, held, self.epochs, self.patience, rng)
                self.stopped_early_ = True
        self.weights_ = trainer(everyone).train(everyone, self.epochs_, rng)
        return self._evaluate(features, covariates)

    def _fit_centring(self, features: Array) -> None:
        """A clinical start gives each node mean 0, and a patient's vector a length near 1."""
        self.centre_, self.length_ = np.zeros((1, features.shape[-1]), np.float32), 1.0
        if self.start == "clinical":
            # The first slab is what a positive filter passes on.
            first = features[(0,) * (features.ndim - 2)]
            self.centre_ = first.mean(axis=0, keepdims=True)
            self.length_ = float(first.var(axis=0).sum() ** 0.5) or 1.0

    def _centred(self, features: Array) -> Array:
        centred = np.asarray(features - self.centre_)
        centred /= self.length_
        return centred

    def _evaluate(self, features: Array, covariates: Array) -> Array:
        """In float64, so that rounding cannot make a risk depend on the rest of its batch."""
        weights = {
            name: torch.tensor(value, dtype=torch.float64) for name, value in self.weights_.items()
        }
        risks = []
        for start in range(0, len(covariates), _PREDICTION_BATCH):
            genes, clinical = (
                torch.tensor(x[..., start : start + _PREDICTION_BATCH, :], dtype=torch.float64)
                for x in (features, covariates)
            )
            risks.append(self._forward(weights, genes, clinical, np.arange(len(clinical)), None))
        return torch.cat(risks).numpy()

    def _risk_from_logs(self, logs: Array, covariates: Array) -> Array:
        features = self._centred(self._features(self.scaler_.scale(logs, self.scaling)))
        return self._evaluate(features, self.encoder_.min_max(covariates))


def _validation_rows(outcome: Outcome, rng: np.random.Generator) -> Array:
    """A fifth of the patients with an event, and a fifth of the others."""
    groups = [rng.permutation(np.flatnonzero(outcome.event == kind)) for kind in (True, False)]
    return np.concatenate([rows[: round(_VALIDATION_SHARE * len(rows))] for rows in groups])
