"""DR-GCN: gene-cancer links spread over a gene network weight the input of a CNN."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from oncograph.cohort.cancers import linked_genes
from oncograph.errors import InputError, examples
from oncograph.graph.network import GeneNetwork
from oncograph.graph.operators import propagate_directed, shuffled
from oncograph.models.attribution import mean_gradient
from oncograph.models.binary.base import fit_logistic
from oncograph.models.binary.convolutions import LEAK, convolution_parameters, convolve, flat_width
from oncograph.models.binary.gene_model import PooledGeneModel
from oncograph.models.gene_inputs import numbered
from oncograph.models.layers import Parameter, Values, Weights, dropout, take_rows
from oncograph.models.network import Network
from oncograph.models.reading import Reading
from oncograph.models.starts import HIDDEN_RANGES, ridge_start
from oncograph.models.training import Trainer, as_tensors, choose_device, differentiated
from oncograph.stats.binary import log_loss, platt
from oncograph.stats.outcome import Array, Outcome

_CALIBRATION_L2 = 10.0
_CLINICAL_L2 = 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class DRGCN(Network, PooledGeneModel):
    """The propagated links weight each gene; seven convolutions and two dense layers follow.

    Parameters
    ----------
    network : from `read_network`.
    gene_disease : from `read_gene_disease`, or lists of genes by cohort name.
    graph : `none` and `shuffled` are the controls.
    direction : `auto` follows the network's file.
    degree : which degree normalises a directed graph.
    cancer_type : whether the cohort joins the covariates at the last dense layer.
    hidden : units in the first dense layer.
    dropout : the share of them dropped in each training step.
    hidden_l2 : the penalty on that layer's squared weights, as a mean over its units.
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
    batch_size: int = 256
    epochs: int = 20
    patience: int = 3

    ranges: ClassVar[dict[str, tuple[float, float]]] = Network.ranges | HIDDEN_RANGES
    search_space: ClassVar[dict[str, tuple[float, float]]] = {
        "hidden_l2": (0.25, 50.0),
        "learning_rate": (0.001, 0.02),
        "dropout": (0.02, 0.5),
    }

    def check_parameters(self) -> None:
        super().check_parameters()
        if not self.gene_disease or (self.network is None and self.graph != "none"):
            raise InputError(
                "DR-GCN needs a network and gene-cancer links. Give --network and --gene-disease, "
                "or choose another --model."
            )

    def gene_weights(self, genes: list[str], cohorts: list[str]) -> pd.DataFrame:
        """The paper's `H`, genes x cancers, for the genes that it gives any weight."""
        if self.network:
            inside = self.gene_names.locate(genes, self.network.genes) >= 0
            directed = self.direction == "directed" or (
                self.direction == "auto" and self.network.directed
            )
            adjacency = self.gene_names.graph_among(self.network, genes, directed=directed)
            genes, adjacency = list(np.array(genes, object)[inside]), adjacency[inside][:, inside]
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
        if self.graph == "shuffled":
            adjacency = shuffled(adjacency, np.random.default_rng([self.random_state, 1]))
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

    def _forward(
        self, weights: Weights, flat: Tensor, clinical: Tensor, rng: np.random.Generator | None
    ) -> Values:
        """The difference of the two softmax inputs, which is the log odds."""
        genes = self._nodes(weights, flat, rng).sum(dim=1)
        return genes + clinical @ weights["clinical"] + weights["intercept"]

    def _fit(self, X: pd.DataFrame, cohort: Array, labels: Array) -> None:
        scores = self._fit_genes(X, cohort)
        links = self.gene_weights(self.genes_, self.cohorts_)
        self.weighted_ = pd.Index(self.genes_).get_indexer(links.index)
        scaled = links / (links**2).to_numpy().mean() ** 0.5
        self.gene_weights_ = np.ascontiguousarray(scaled, np.float32)  # as it is once loaded
        terms = self._clinical_terms(X, cohort, cancer_type=self.cancer_type)
        device, rng = choose_device(self.device), np.random.default_rng(self.random_state)
        expression, gene_weights, clinical = (
            torch.tensor(np.ascontiguousarray(x), dtype=torch.float32, device=device)
            for x in (scores[:, self.weighted_], self.gene_weights_, terms)
        )
        parameters = convolution_parameters(len(self.cohorts_), rng)
        parameters |= ridge_start(flat_width(len(links)), self.hidden, self.hidden_l2, 0, 1, rng)

        def forward(weights: Weights, rows: Array, rng: np.random.Generator | None) -> Values:
            flat = convolve(weights, expression, gene_weights, rows)
            return self._forward(weights, flat, take_rows(clinical, rows), rng)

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

        held, logits = self._train(trainer, Outcome.of_labels(labels, cohort), rng, validate=True)
        self.calibration_ = platt(logits, logits, labels[held], _CALIBRATION_L2)
        # New patients are normalised by the training patients, never by each other.
        weights = {
            name: torch.from_numpy(value).to(device) for name, value in self.weights_.items()
        }
        flat = convolve(weights, expression, gene_weights, np.arange(len(labels))).cpu().numpy()
        self.weights_ |= {"mean": flat.mean(axis=0), "variance": flat.var(axis=0)}

    def _logit(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        scores = self._gene_scores(X, cohort, reading)[:, self.weighted_]
        terms = self._clinical_terms(X, cohort, cancer_type=self.cancer_type)
        expression, gene_weights, clinical = (
            torch.tensor(x, dtype=torch.float64) for x in (scores, self.gene_weights_, terms)
        )
        weights = as_tensors(self.weights_, torch.float64)  # so that no risk depends on its batch
        flat = convolve(weights, expression, gene_weights, np.arange(len(X)))
        logits = self._forward(weights, flat, clinical, None).numpy()
        return np.asarray(self.calibration_[0] + (1 + self.calibration_[1]) * logits)

    def _calibrated_nodes(self, expression: Tensor) -> Values:
        weights, rows = as_tensors(self.weights_), np.arange(len(expression))
        flat = convolve(weights, expression, torch.tensor(self.gene_weights_), rows)
        return self._nodes(weights, flat, None) * float(1 + self.calibration_[1])

    def attribute(self, X: pd.DataFrame, scaled: Array) -> Array:
        own, parts = scaled[:, self.weighted_], np.zeros_like(scaled)
        score = differentiated(lambda point: self._calibrated_nodes(point).sum(dim=1))
        parts[:, self.weighted_] = own * mean_gradient(score, 0 * own, own)
        return parts

    def hidden_nodes(self, X: pd.DataFrame, scaled: Array) -> pd.DataFrame:
        nodes = self._calibrated_nodes(torch.tensor(scaled[:, self.weighted_]))
        return numbered(nodes.numpy(), X, "node")
