"""Networks that end in a Cox layer, where the covariates join them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from oncograph.models.attribution import mean_gradient
from oncograph.models.gene_inputs import patient_blocks
from oncograph.models.gene_scaling import Scaling
from oncograph.models.layers import (
    Parameter,
    Precision,
    Values,
    Weights,
    take_rows,
)
from oncograph.models.network import Network
from oncograph.models.starts import glorot
from oncograph.models.survival.base import START_L2
from oncograph.models.survival.gene_model import GeneModel
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox

if TYPE_CHECKING:
    from oncograph.models.training import Trainer


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralCox(Network, GeneModel):
    """The Cox layer takes what the network makes of the genes, and the covariates.

    Parameters
    ----------
    l2 : the penalty `l2 * |w|^2` on the Cox layer, as in the paper's Eq. 12.
    scaling : genes as normal scores of their training ranks, or the paper's 0 to 1.
    start : `clinical` starts from the clinical Cox model with centred inputs, close to a ridge
        model; `random` is the paper's start.
    """

    l2: float = 0.005
    scaling: Scaling = "normal-scores"
    start: Literal["clinical", "random"] = "clinical"

    ranges: ClassVar[dict[str, tuple[float, float]]] = Network.ranges | {
        "l2": (0, 1e9),
    }

    search_space: ClassVar[dict[str, tuple[float, float]]] = {
        "l2": (0.001, 10.0),
        "learning_rate": (0.001, 0.02),
        "batch_size": (64, 1024),
    }

    @property
    def _scaling(self) -> Scaling:
        return self.scaling

    @property
    def _precision(self) -> Precision:
        return "float32"

    def _exact(self, values: Array) -> Values:
        """In float64, so that rounding cannot make a risk depend on the rest of its batch."""
        return values.astype(float)

    def _fit_features(self, logs: Array, scaled: Array) -> Array:
        """Learn whatever `_features` needs, and return the training patients' features."""
        return self._features(scaled)

    def _features(self, scaled: Array) -> Array:
        """The parameter-free part of the network: (genes, patients) to (..., patients, nodes)."""
        return np.ascontiguousarray(scaled.T)

    def _spread(self, scaled: Array) -> Array:
        """The linear part of `_features`. Integration runs behind it, so it is done only once."""
        return self._features(scaled)

    def _pool(self, spread: Values) -> Values:
        """The rest of `_features`."""
        return spread

    def _gathered(self, gradient: Array) -> Array:
        """The transpose of `_spread`, to (patients, genes)."""
        return gradient

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        """Every weight but the covariates'. `output` is the genes' part of the Cox layer."""
        raise NotImplementedError

    def _cox_inputs(
        self, weights: Weights, features: Values, rows: Array, rng: np.random.Generator | None
    ) -> Values:
        raise NotImplementedError

    def _forward(
        self,
        weights: Weights,
        features: Values,
        covariates: Values,
        rows: Array,
        rng: np.random.Generator | None,
    ) -> Values:
        genes = self._cox_inputs(weights, features, rows, rng)
        return genes @ weights["output"] + take_rows(covariates, rows) @ weights["covariates"]

    def _trainer(
        self,
        features: Array,
        covariates: Array,
        outcome: Outcome,
        start: Array,
        genes: dict[str, Parameter],
    ) -> "Trainer":
        import torch

        from oncograph.models.training import Trainer, choose_device, choose_precision

        device = choose_device(self.device)
        nodes = torch.from_numpy(features).to(device, choose_precision(self._precision, device))
        clinical = torch.from_numpy(covariates).to(device, torch.float32)
        return Trainer(
            genes | {"covariates": Parameter(start, l2=self.l2)},
            lambda weights, rows, rng: self._forward(weights, nodes, clinical, rows, rng),
            lambda risk, rows: PartialLikelihood(outcome[rows], self.ties).loss_and_gradient(risk),
            self.learning_rate,
            self.batch_size,
            device,
        )

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        features = self._fit_features(*self._fit_genes(X))
        self._fit_centring(features)
        features, covariates = self._centred(features), self.encoder_.min_max(covariates)
        rng = np.random.default_rng(self.random_state)
        genes = self._gene_parameters(features, rng)

        def trainer(rows: Array) -> "Trainer":
            if self.start == "clinical":
                start = fit_cox(covariates[rows], outcome[rows], self.ties, START_L2).coefficients
            else:
                start = glorot(
                    rng, covariates.shape[1:], len(genes["output"].start) + covariates.shape[1], 1
                )
            return self._trainer(features, covariates, outcome, start, genes)

        self._train(trainer, outcome, rng)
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
        weights, risks = {name: self._exact(w) for name, w in self.weights_.items()}, []
        for rows in patient_blocks(len(covariates)):
            genes, clinical = (self._exact(x[..., rows, :]) for x in (features, covariates))
            risks.append(self._forward(weights, genes, clinical, np.arange(len(clinical)), None))
        return np.concatenate([np.asarray(part) for part in risks])

    def _risk_from_logs(self, logs: Array, covariates: Array) -> Array:
        features = self._centred(self._features(self.scaler_.scale(logs, self.scaling)))
        return self._evaluate(features, self.encoder_.min_max(covariates))

    def _last_layer(self, weights: Weights, spread: Values) -> Values:
        """What each input of the Cox layer adds to the risk."""
        features = (self._pool(spread) - spread.new_tensor(self.centre_)) / self.length_
        rows = np.arange(features.shape[-2])
        return self._cox_inputs(weights, features, rows, None) * weights["output"]

    def attribute(self, X: pd.DataFrame, scaled: Array) -> Array:
        from oncograph.models.training import as_tensors, differentiated

        weights, end = as_tensors(self.weights_), self._spread(scaled.T + self._typical)
        score = differentiated(lambda spread: self._last_layer(weights, spread).sum(dim=1))
        start = np.broadcast_to(self._spread(self._typical), end.shape)
        return np.asarray(scaled * self._gathered(mean_gradient(score, start, end)))
