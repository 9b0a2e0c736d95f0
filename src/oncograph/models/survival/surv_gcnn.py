"""Surv_GCNN (Ramirez et al. 2021): a graph convolution, pooling, a hidden layer and a Cox layer."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.coarsening import graclus_pairs
from oncograph.graph.correlation import correlation_graph
from oncograph.graph.network import USUAL_DEGREE, GeneNetwork
from oncograph.graph.operators import propagate, shuffled, union
from oncograph.models.layers import (
    Parameter,
    Values,
    Weights,
)
from oncograph.models.sharing import shared
from oncograph.models.survival.graph_layer import graph_layer, pooled_features
from oncograph.models.survival.hidden_layer import FILTER_BIAS, HiddenLayerCox
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class SurvGCNN(HiddenLayerCox):
    """A graph convolutional Cox network. It also takes the parameters of its base classes.

    Parameters
    ----------
    network : from `read_network`.
    graph : `auto` is `both` with a network and `correlation` without. `shuffled` is the control:
        the network, or failing that the correlation graph, with its genes dealt at random.
    correlation : genes are joined where Spearman's correlation in training is above this.
    network_degree : a weighted network is cut to its strongest edges, about this many a gene.
    filters : graph filters.
    order : 1 is the paper's filter; more takes Chebyshev polynomials up to that order.
    """

    network: GeneNetwork | None = None
    graph: Literal["auto", "correlation", "network", "both", "shuffled"] = "auto"
    correlation: float = 0.55
    network_degree: float = USUAL_DEGREE
    filters: int = 1
    order: int = 1

    ranges: ClassVar[dict[str, tuple[float, float]]] = HiddenLayerCox.ranges | {
        "correlation": (0, 1),
        "network_degree": (0.01, 1e6),
        "filters": (1, 64),
        "order": (1, 10),
    }

    @property
    def graph_kind(self) -> str:
        """`graph`, with `auto` settled."""
        if self.graph == "auto":
            return "both" if self.network else "correlation"
        return self.graph

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.network is None and self.graph in ("network", "both"):
            raise InputError(f"graph={self.graph} needs a network. Give one with --network.")
        if not isinstance(self.network, GeneNetwork | None):
            raise InputError("network must be what oncograph.read_network returns.")

    def _fit_features(self, logs: Array, scaled: Array) -> Array:
        network, genes = self.network, id(self.scaler_)
        graphs = {}
        if network and self.graph_kind != "correlation":
            key = ("network", genes, id(network), self.network_degree)
            graphs[key] = shared(
                key,
                lambda: self.gene_names.graph_among(
                    network, self.scaler_.genes, self.network_degree
                ),
            )
        if self.graph_kind == "both" or not graphs:
            key = ("correlation", genes, 0, self.correlation)
            graphs[key] = shared(
                key, lambda: correlation_graph(self.scaler_.imputed(logs), self.correlation)
            )

        def build() -> tuple[sparse.csr_array, Array, Array]:
            rng = np.random.default_rng([self.random_state, 1])
            adjacency, *other = graphs.values()
            if other:
                adjacency = union(adjacency, other[0])
            if self.graph_kind == "shuffled":
                adjacency = shuffled(adjacency, rng)
            pairs = graclus_pairs(adjacency, rng)
            return adjacency, pairs, pooled_features(adjacency, pairs, scaled, self.order)

        self.adjacency_, self.pairs_, features = shared(
            (self.graph_kind, *graphs, self.scaling, self.order, self.random_state), build
        )
        return features

    def _features(self, scaled: Array) -> Array:
        return pooled_features(self.adjacency_, self.pairs_, scaled, self.order)

    def _spread(self, scaled: Array) -> Array:
        terms = propagate(self.adjacency_, np.ascontiguousarray(scaled), self.order)
        return np.ascontiguousarray(terms.swapaxes(1, 2))

    def _pool(self, spread: Values) -> Values:
        import torch

        first, second = (spread.index_select(2, torch.tensor(nodes)) for nodes in self.pairs_)
        if len(spread) == 1:
            first, second = torch.maximum(first, second), torch.minimum(first, second)
        return torch.stack([first, second])

    def _gathered(self, gradient: Array) -> Array:
        # Every term's operator is symmetric.
        terms = [self._spread(one.T)[term] for term, one in enumerate(gradient)]
        return np.asarray(np.sum(terms, axis=0))

    def _front_parameters(
        self, features: Array, rng: np.random.Generator
    ) -> tuple[dict[str, Parameter], int]:
        terms = features.shape[1]
        # The first filter starts by passing the first term on. Others must differ to learn apart.
        weight = rng.normal(0, 0.5, (terms, self.filters))
        weight[:, 0] = np.eye(terms)[0]
        bias = np.full(self.filters, FILTER_BIAS[self.start])
        parameters = {"filter": Parameter(weight), "filter_bias": Parameter(bias)}
        return parameters, features.shape[-1] * self.filters

    def _front(self, weights: Weights, features: Values, rows: Array) -> Values:
        return graph_layer(weights, features, rows, centred=self.start == "clinical")
