"""DR-GCN: gene-cancer links spread over a gene network weight the input of a CNN."""

from dataclasses import field
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from oncograph.cohort.cancers import linked_genes
from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError, examples, listed
from oncograph.graph.network import GeneNetwork
from oncograph.graph.operators import propagate_directed, shuffled
from oncograph.models.attribution import mean_gradient
from oncograph.models.binary.base import BinaryModel, fit_logistic
from oncograph.models.binary.convolutions import LEAK, convolution_parameters, convolve, flat_width
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.layers import Device, Parameter, Values, Weights, dropout, take_rows
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.starts import HIDDEN_RANGES, ridge_start
from oncograph.models.stopping import TRAINING_RANGES, train_network
from oncograph.models.training import Trainer, as_tensors, choose_device, differentiated
from oncograph.stats.binary import log_loss, platt
from oncograph.stats.outcome import Array

_CALIBRATION_L2 = 10.0
_CLINICAL_L2 = 0.5


@estimator
class DRGCN(BinaryModel):
    """DR-GCN: propagated gene-cancer links weight each gene, and a CNN follows.

    Parameters
    ----------
    network : GeneNetwork, optional
        The gene network that the links spread over, from `read_network`.
    gene_disease : dict of str to list of str, optional
        The genes linked to each cancer: from `read_gene_disease`, or by cohort name. None takes
        the size of each gene's effect in the atlas's other studies.
    graph : {"network", "shuffled", "none"}
        "shuffled" and "none" are the controls.
    direction : {"auto", "directed", "undirected"}
        "auto" follows the network's file.
    degree : {"in", "out"}
        Which degree normalises a directed graph.
    cancer_type : bool
        Whether the cohort joins the covariates at the last dense layer.
    hidden : int
        Units in the first dense layer.
    dropout : float
        The share of them that is dropped in each training step.
    hidden_l2 : float
        The penalty on that layer's squared weights, as a mean over its units.
    learning_rate : float
        Adam's step size.
    batch_size : int
        The most patients in one step.
    epochs : int
        The most epochs with `early_stopping`, and the exact number without.
    early_stopping : bool
        Choose the number of epochs on the fifth of the patients that also calibrates.
    patience : int
        The epochs without improvement after which that search ends.
    device : {"auto", "cpu", "cuda"}
        Where the network is trained.

    Attributes
    ----------
    weights_ : dict of str to ndarray
        The trained weights, by layer.
    """

    network: GeneNetwork | None = None
    gene_disease: dict[str, list[str]] | None = None
    graph: Literal["network", "shuffled", "none"] = "network"
    direction: Literal["auto", "directed", "undirected"] = "auto"
    degree: Literal["in", "out"] = "in"
    cancer_type: bool = True
    hidden: int = 64
    dropout: float = 0.1
    hidden_l2: float = 2.5
    learning_rate: float = 0.005
    batch_size: int = 256
    epochs: int = 20
    early_stopping: bool = True
    patience: int = 3
    device: Device = "auto"

    weights_: dict[str, Array] = field(init=False)
    epochs_: int = field(init=False)
    stopped_early_: bool = field(init=False)
    # Which of the genes have any weight, and those weights: (genes, cancers).
    weighted_: Array = field(init=False)
    gene_weights_: Array = field(init=False)
    calibration_: Array = field(init=False)

    ranges: ClassVar[Ranges] = BinaryModel.ranges | TRAINING_RANGES | HIDDEN_RANGES
    search_space: ClassVar[Ranges] = {
        "hidden_l2": (0.25, 50.0),
        "learning_rate": (0.001, 0.02),
        "dropout": (0.02, 0.5),
    }

    @property
    def _starts_from_atlas(self) -> bool:
        return not self.gene_disease

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.network is None and self.graph != "none":
            raise InputError("DR-GCN needs a network. Give --network, or choose another --model.")
        if not self.gene_disease and not self.uses_atlas:
            raise InputError(
                "Without the atlas, DR-GCN needs gene-cancer links. Give --gene-disease, or choose "
                "another --model."
            )

    def check_cohort(self, cohort: Cohort) -> None:
        if self.gene_disease:
            self.gene_weights(cohort.genes, list(cohort.label_counts().index))

    def describe(self) -> str:
        spread = "that were not propagated"
        if self.network and self.graph != "none":
            shuffling = ", shuffled" if self.graph == "shuffled" else ""
            spread = f"propagated over {self.network.name}{shuffling}"
        clinical = [*(["cancer type"] if self.cancer_type else []), *(self.covariates or ())]
        joined = f", joined at the last layer by {listed(clinical)}" if clinical else ""
        links = "gene-cancer links" if self.gene_disease else "the atlas's gene effects"
        return (
            f"DR-GCN, which weights expression by {links} {spread} and passes it through "
            f"seven convolutions and two dense layers{joined}, with probabilities calibrated on a "
            "held-out fifth of the training patients"
        )

    def _given_links(self, genes: list[str], cohorts: list[str]) -> Array:
        links = np.zeros((len(genes), len(cohorts)))
        for column, cohort in enumerate(cohorts):
            place = self.gene_names.locate(
                sorted(set(linked_genes(self.gene_disease or {}, cohort))), genes
            )
            if not (place >= 0).any():
                raise InputError(
                    f"The cancer {cohort!r} has no linked gene among those of the data and the "
                    f"network. The links cover {examples(self.gene_disease or (), 40)}: put one of "
                    "those in the cohort's file name, or give other --gene-disease links."
                )
            links[place[place >= 0], column] = 1
        return links

    def _atlas_links(self, genes: list[str]) -> Array:
        links = np.zeros((len(self.used_genes), len(self.cohorts_)))
        if self.atlas_:
            links = np.column_stack([self.atlas_.relevance(cohort) for cohort in self.cohorts_])
        links = links[pd.Index(self.used_genes).get_indexer(genes)]
        if not links.any():
            raise InputError(
                "The atlas knows none of these genes, so DR-GCN needs gene-cancer links. Give "
                "--gene-disease, or choose another --model."
            )
        return np.asarray(links)

    def gene_weights(self, genes: list[str], cohorts: list[str]) -> pd.DataFrame:
        """The paper's `H`, genes x cancers, for the genes that it gives any weight."""
        if self.network:
            inside = self.gene_names.locate(genes, self.network.genes) >= 0
            directed = self.direction == "directed" or (
                self.direction == "auto" and self.network.directed
            )
            adjacency = self.gene_names.graph_among(self.network, genes, directed=directed)
            genes, adjacency = list(np.array(genes, object)[inside]), adjacency[inside][:, inside]
        links = self._given_links(genes, cohorts) if self.gene_disease else self._atlas_links(genes)
        if self.graph == "shuffled":
            adjacency = shuffled(adjacency, np.random.default_rng([self.random_state or 0, 1]))
        if self.graph != "none":
            links = propagate_directed(adjacency, links, self.degree)
        return pd.DataFrame(links, genes, cohorts)[links.any(axis=1)]

    def _nodes(self, weights: Weights, flat: Tensor, rng: np.random.Generator | None) -> Values:
        """What each hidden unit adds to the log odds."""
        flat = functional.batch_norm(
            flat, weights.get("mean"), weights.get("variance"), training="mean" not in weights
        )
        hidden = flat @ weights["hidden"].T / flat.shape[1] ** 0.5 + weights["hidden_bias"]
        return dropout(functional.leaky_relu(hidden, LEAK), self.dropout, rng) * weights["output"]

    def _fit(self, training: Training) -> None:
        scores, labels = training.inputs.genes, training.labels
        links = self.gene_weights(self.used_genes, self.cohorts_)
        self.weighted_ = pd.Index(self.used_genes).get_indexer(links.index)
        scaled = links / (links**2).to_numpy().mean() ** 0.5
        self.gene_weights_ = np.ascontiguousarray(scaled, np.float32)  # as it is once loaded
        terms = self._clinical_terms(training.inputs, cancer_type=self.cancer_type)
        device, rng = choose_device(self.device), np.random.default_rng(self.seed_)
        expression, gene_weights, clinical = (
            torch.tensor(np.ascontiguousarray(x), dtype=torch.float32, device=device)
            for x in (scores[:, self.weighted_], self.gene_weights_, terms)
        )
        parameters = convolution_parameters(len(self.cohorts_), rng)
        parameters |= ridge_start(flat_width(len(links)), self.hidden, self.hidden_l2, 0, 1, rng)

        def forward(weights: Weights, rows: Array, rng: np.random.Generator | None) -> Values:
            flat = convolve(weights, expression, gene_weights, rows)
            # The difference of the two softmax inputs is the log odds.
            genes = self._nodes(weights, flat, rng).sum(dim=1)
            return genes + take_rows(clinical, rows) @ weights["clinical"] + weights["intercept"]

        def trainer(rows: Array) -> Trainer:
            start = fit_logistic(terms[rows], labels[rows])
            linear = {
                "intercept": Parameter(start[:1]),
                "clinical": Parameter(start[1:], l2=_CLINICAL_L2),
            }
            return Trainer(
                parameters | linear,
                forward,
                lambda logit, batch: log_loss(logit, labels[batch]),
                self.learning_rate,
                max(self.batch_size, 4),  # batch normalisation needs two patients in every batch
                device,
            )

        trained = train_network(self, trainer, training.outcome, rng, validate=True)
        self.weights_, self.epochs_ = trained.weights, trained.epochs
        self.stopped_early_, logits = trained.stopped_early, trained.outputs
        self.calibration_ = platt(logits, logits, labels[trained.rows], _CALIBRATION_L2)
        # New patients are normalised by the training patients, never by each other.
        weights = {
            name: torch.from_numpy(value).to(device) for name, value in self.weights_.items()
        }
        flat = convolve(weights, expression, gene_weights, np.arange(len(labels))).cpu().numpy()
        self.weights_ |= {"mean": flat.mean(axis=0), "variance": flat.var(axis=0)}

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        terms = self._clinical_terms(inputs, cancer_type=self.cancer_type)
        logits = terms @ self.weights_["clinical"].astype(float) + self.weights_["intercept"]
        return np.asarray(self.calibration_[0] + (1 + self.calibration_[1]) * logits)

    def _gene_score(self, inputs: ModelInputs) -> Array:
        # In float64, so that no risk depends on its batch.
        expression = torch.tensor(inputs.genes[:, self.weighted_], dtype=torch.float64)
        return np.asarray(self._calibrated_nodes(expression.contiguous()).sum(dim=1).numpy())

    def _calibrated_nodes(self, expression: Tensor) -> Values:
        weights, rows = as_tensors(self.weights_, expression.dtype), np.arange(len(expression))
        flat = convolve(weights, expression, expression.new_tensor(self.gene_weights_), rows)
        return self._nodes(weights, flat, None) * float(1 + self.calibration_[1])

    def attribute(self, inputs: ModelInputs) -> Array:
        own, parts = inputs.genes[:, self.weighted_], np.zeros_like(inputs.genes)
        score = differentiated(lambda point: self._calibrated_nodes(point).sum(dim=1))
        parts[:, self.weighted_] = own * mean_gradient(score, 0 * own, own)
        return parts

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        nodes = self._calibrated_nodes(torch.tensor(inputs.genes[:, self.weighted_]))
        return inputs.numbered(nodes.numpy(), "node")
