"""Networks that end in a Cox layer, where the covariates join them."""

from collections.abc import Iterable
from dataclasses import field
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from oncograph.atlas.prior import AtlasPrior
from oncograph.models.attribution import mean_gradient
from oncograph.models.inputs import ModelInputs, Training, patient_blocks
from oncograph.models.layers import (
    Device,
    Parameter,
    Precision,
    Values,
    Weights,
    dropout,
    product,
    relu,
    take_rows,
)
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.scaler import Scaling
from oncograph.models.starts import HIDDEN_RANGES, glorot, ridge_start
from oncograph.models.stopping import TRAINING_RANGES, train_network
from oncograph.models.survival.base import START_L2, SurvivalModel
from oncograph.models.survival.informed_start import informed_start
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox

if TYPE_CHECKING:
    from oncograph.models.training import Trainer

# A front end's first bias. Centred features are short vectors, so 1 leaves all of them unclipped.
FILTER_BIAS = {"clinical": 1.0, "random": 0.1}
LINEAR_SEARCH: Ranges = {
    "l2": (0.001, 10.0),
    "learning_rate": (0.001, 0.02),
    "batch_size": (64, 1024),
}


@estimator
class CoxNetwork(SurvivalModel):
    """Genes pass a front end and a hidden layer, and meet the covariates in a Cox layer.

    Parameters
    ----------
    hidden : int
        Units in the hidden layer.
    dropout : float
        The share of them that is dropped in each training step.
    hidden_l2 : float
        The penalty on the hidden layer's squared weights, as a mean over its units.
    l2 : float
        The penalty `l2 * |w|^2` on the Cox layer, as in the paper's Eq. 12.
    scaling : {"normal-scores", "min-max"}
        Genes enter as normal scores of their training ranks, or from 0 to 1 as in the paper.
    start : {"clinical", "random"}
        "clinical" starts from the clinical Cox model, with centred inputs, close to a ridge
        model. "random" is the paper's start.
    learning_rate : float
        Adam's step size.
    batch_size : int
        The most patients in one step.
    epochs : int
        The most epochs with `early_stopping`, and the exact number without.
    early_stopping : bool
        Choose the number of epochs on a fifth of the training patients, then train that long on
        all of them.
    patience : int
        The epochs without improvement after which that search ends.
    precision : {"auto", "float32", "bfloat16"}
        Of the hidden layer's products in training. "auto" is bfloat16 on a processor that has it.
        Weights and predictions are never rounded to it.
    device : {"auto", "cpu", "cuda"}
        Where the network is trained.

    Attributes
    ----------
    weights_ : dict of str to ndarray
        The trained weights, by layer.
    epochs_ : int
        The number of epochs that they were trained for.
    """

    hidden: int = 256
    dropout: float = 0.1
    hidden_l2: float = 2.5
    l2: float = 0.005
    scaling: Scaling = "normal-scores"
    start: Literal["clinical", "random"] = "clinical"
    learning_rate: float = 0.005
    batch_size: int = 512
    epochs: int = 30
    early_stopping: bool = True
    patience: int = 5
    precision: Precision = "auto"
    device: Device = "auto"

    weights_: dict[str, Array] = field(init=False)
    epochs_: int = field(init=False)
    stopped_early_: bool = field(init=False)
    # Each gene's effect through the atlas's score, if there is one.
    atlas_effects_: Array | None = field(init=False)
    centre_: Array = field(init=False)
    length_: float | Array = field(init=False)

    ranges: ClassVar[Ranges] = (
        SurvivalModel.ranges | TRAINING_RANGES | HIDDEN_RANGES | {"l2": (0, 1e9)}
    )
    search_space: ClassVar[Ranges] = LINEAR_SEARCH | {
        "hidden": (32, 512),
        "dropout": (0.02, 0.5),
        "hidden_l2": (0.25, 50.0),
    }
    # A bias at which the activation is close to linear.
    _active_bias: ClassVar[float] = 1.0

    # The front end. Here there is none.

    def _fit_features(self, training: Training) -> Array:
        """Learn whatever `_features` needs, and return the training patients' features."""
        return self._features(self._scaled(training.inputs.genes))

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

    def _front_parameters(
        self, features: Array, rng: np.random.Generator
    ) -> tuple[dict[str, Parameter], int]:
        """The front end's weights, and how many values it hands to the hidden layer."""
        return {}, features.shape[-1]

    def _front(self, weights: Weights, features: Values, rows: Array) -> Values:
        """The front end's output times the hidden layer's weights: (patients, hidden)."""
        return product(take_rows(features, rows), weights["hidden"], features)

    # The hidden layer.

    def _activation(self, values: Values) -> Values:
        return relu(values)

    def _cox_inputs(
        self, weights: Weights, features: Values, rows: Array, rng: np.random.Generator | None
    ) -> Values:
        hidden = self._activation(self._front(weights, features, rows) + weights["hidden_bias"])
        return dropout(hidden, self.dropout, rng)

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        """Every weight but the covariates'. `output` is the genes' part of the Cox layer."""
        parameters, width = self._front_parameters(features, rng)
        units, l2 = self.hidden, self.hidden_l2 / self.hidden
        if self.start == "random":
            return parameters | {
                "hidden": Parameter(glorot(rng, (units, width), width, units), l2=l2),
                "hidden_bias": Parameter(np.zeros(units)),
                "output": Parameter(glorot(rng, (units,), units, 1), l2=self.l2),
            }
        return parameters | ridge_start(
            width, units, self.hidden_l2, self.l2, self._active_bias, rng
        )

    # Training.

    def _preprocessor(self) -> GenePreprocessor:
        preprocessor = super()._preprocessor()
        preprocessor.scaling = self.scaling
        return preprocessor

    def _scaled(self, genes: Array) -> Array:
        """(genes, patients), on the paper's scale from 0 to 1 where that is asked for."""
        if self.scaling == "min-max":
            return np.asarray(genes.T + self.fitted_preprocessor.typical[:, None])
        return np.ascontiguousarray(genes.T)

    def _trainer(
        self, features: Array, covariates: Array, outcome: Outcome, start: dict[str, Parameter]
    ) -> "Trainer":
        import torch

        from oncograph.models.training import Trainer, choose_device, choose_precision

        device = choose_device(self.device)
        nodes = torch.from_numpy(features).to(device, choose_precision(self.precision, device))
        clinical = torch.from_numpy(covariates).to(device, torch.float32)

        def forward(weights: Weights, rows: Array, rng: np.random.Generator | None) -> Values:
            genes = self._cox_inputs(weights, nodes, rows, rng) @ weights["output"]
            return genes + take_rows(clinical, rows) @ weights["covariates"]

        def loss(risk: Array, rows: Array) -> tuple[float, Array]:
            return PartialLikelihood(outcome[rows], self.ties).loss_and_gradient(risk)

        return Trainer(start, forward, loss, self.learning_rate, self.batch_size, device)

    def _fit(self, training: Training) -> Array:
        features, outcome = self._fit_features(training), training.outcome
        self._fit_centring(features)
        features = self._centred(features)
        covariates = self.encoder_.min_max(training.inputs.covariates)
        rng, terms = np.random.default_rng(self.seed_), covariates.shape[1]
        genes = self._gene_parameters(features, rng)
        informed = informed_start(self, self.atlas_, training) if self.atlas_ else None
        if informed is not None:
            covariates = np.column_stack([covariates, informed.score])

        def trainer(rows: Array) -> "Trainer":
            if informed is not None:
                first = np.append(informed.covariates, 1.0)
            elif self.start == "clinical":
                first = fit_cox(covariates[rows], outcome[rows], self.ties, START_L2).coefficients
            else:
                first = glorot(rng, (terms,), len(genes["output"].start) + terms, 1)
            start = genes | {"covariates": Parameter(first, l2=self.l2)}
            return self._trainer(features, covariates, outcome, start)

        trained = train_network(self, trainer, outcome, rng)
        self.weights_, self.epochs_ = trained.weights, trained.epochs
        self.stopped_early_, self.atlas_effects_ = trained.stopped_early, None
        if self.atlas_ and informed is not None:
            self.weights_["covariates"], slope = np.split(self.weights_["covariates"], [terms])
            self.weights_["atlas"] = slope * informed.atlas
            self._use_atlas(self.atlas_)
        blocks = (features[..., rows, :] for rows in patient_blocks(len(outcome)))
        return self._score_features(blocks, training.inputs, np.float32)

    def _use_atlas(self, atlas: AtlasPrior) -> None:
        self.atlas_effects_ = atlas.axes() @ self.weights_["atlas"]

    def _atlas_parts(self, inputs: ModelInputs) -> Array:
        """What each gene adds through the atlas's score, which goes straight to the Cox layer."""
        effects = 0.0 if self.atlas_effects_ is None else self.atlas_effects_.astype(float)
        return np.asarray(inputs.genes * effects)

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

    def _fitting_details(self) -> list[str]:
        sentence = f"Training with Adam (learning rate {self.learning_rate:.3g}, seed {self.seed_})"
        sentence += f" ran for {self.epochs_} epochs"
        if self.atlas_:
            sentence += " from a Bayesian Cox fit of the atlas's scores and any covariates"
        elif self.start == "clinical" and self.encoder_.columns:
            sentence += " from the clinical Cox fit"
        if self.stopped_early_:
            sentence += ", a number chosen on a held-out fifth of the training patients"
        return [f"{sentence}."]

    # Scores and attributions.

    def _as_values(self, array: Array, dtype: type) -> Values:
        """What the layers compute on, outside training."""
        return array.astype(dtype, copy=False)

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        terms = self.encoder_.min_max(inputs.covariates)
        return np.asarray(terms @ self.weights_["covariates"].astype(float))

    def _score_features(self, blocks: Iterable[Array], inputs: ModelInputs, dtype: type) -> Array:
        weights, scores = {n: self._as_values(w, dtype) for n, w in self.weights_.items()}, []
        for block in blocks:
            rows = np.arange(block.shape[-2])
            last = self._cox_inputs(weights, self._as_values(block, dtype), rows, None)
            scores.append(np.asarray(last @ weights["output"], float))
        atlas = 0 if self.atlas_effects_ is None else inputs.weighted_genes(self.atlas_effects_)
        return np.asarray(np.concatenate(scores) + atlas)

    def _gene_score(self, inputs: ModelInputs) -> Array:
        blocks = (self._centred(self._features(self._scaled(b.genes))) for b in inputs.blocks())
        # In float64, so that rounding cannot make a risk depend on the rest of its batch.
        return self._score_features(blocks, inputs, np.float64)

    def _last_layer(self, weights: Weights, spread: Values) -> Values:
        """What each input of the Cox layer adds to the risk."""
        centre, length = spread.new_tensor(self.centre_), spread.new_tensor(self.length_)
        features = (self._pool(spread) - centre) / length
        rows = np.arange(features.shape[-2])
        return self._cox_inputs(weights, features, rows, None) * weights["output"]

    def attribute(self, inputs: ModelInputs) -> Array:
        from oncograph.models.training import as_tensors, differentiated

        weights, end = as_tensors(self.weights_), self._spread(self._scaled(inputs.genes))
        score = differentiated(lambda spread: self._last_layer(weights, spread).sum(dim=1))
        start = np.broadcast_to(self._spread(self._scaled(0 * inputs.genes[:1])), end.shape)
        through_network = inputs.genes * self._gathered(mean_gradient(score, start, end))
        return np.asarray(through_network + self._atlas_parts(inputs), np.float32)

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        from oncograph.models.training import as_tensors

        tensors = as_tensors(self.weights_ | {"inputs": self._spread(self._scaled(inputs.genes))})
        nodes = inputs.numbered(self._last_layer(tensors, tensors["inputs"]).numpy(), "node")
        return nodes.assign(atlas=self._atlas_parts(inputs).sum(axis=1)) if self.atlas_ else nodes
