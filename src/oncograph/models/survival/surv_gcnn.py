"""Surv_GCNN (Ramirez et al. 2021): a graph convolution, pooling, a hidden layer and a Cox layer."""

from dataclasses import field
from typing import ClassVar, Literal

import joblib
import numpy as np
from scipy import sparse

from oncograph.errors import InputError
from oncograph.graph.coarsening import graclus_pairs
from oncograph.graph.correlation import correlation_graph
from oncograph.graph.network import USUAL_DEGREE, GeneNetwork
from oncograph.graph.operators import propagate, shuffled, union
from oncograph.models.ensemble.survival import Ensemble
from oncograph.models.estimator import Model
from oncograph.models.inputs import Training
from oncograph.models.layers import Parameter, Values, Weights
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.survival.graph_layer import graph_layer, pooled_features
from oncograph.models.survival.network import FILTER_BIAS, CoxNetwork
from oncograph.stats.outcome import Array

# At this SD, beside 1 for a pair, a lone gene gets about the importance of a connected one.
_UNPAIRED_SD = 0.6
# A node that hardly varies is not blown up further than this.
_MOST_STRETCH = 5


@estimator
class SurvGCNN(CoxNetwork):
    """Surv_GCNN: a graph convolution, pooling and a hidden layer before the Cox layer.

    Parameters
    ----------
    network : GeneNetwork, optional
        Known interactions between genes, from `read_network`.
    graph : {"auto", "correlation", "network", "both", "shuffled"}
        Which graph joins the genes. "auto" is "both" with a network and "correlation" without.
        "shuffled" is the control: the network, or failing that the correlation graph, with its
        genes in random places.
    correlation : float
        Genes are joined where Spearman's correlation in the training patients is above this.
    network_degree : float
        A weighted network is cut to its strongest edges, about this many for each gene.
    filters : int
        The number of graph filters.
    order : int
        1 is the paper's filter. More takes Chebyshev polynomials up to that order.

    Attributes
    ----------
    adjacency_ : sparse array of shape (genes, genes)
        The graph among `used_genes`.
    pairs_ : ndarray of shape (2, pairs)
        The genes that are pooled together.
    """

    network: GeneNetwork | None = None
    graph: Literal["auto", "correlation", "network", "both", "shuffled"] = "auto"
    correlation: float = 0.55
    network_degree: float = USUAL_DEGREE
    filters: int = 1
    order: int = 1

    adjacency_: sparse.csr_array = field(init=False)
    pairs_: Array = field(init=False)

    ranges: ClassVar[Ranges] = CoxNetwork.ranges | {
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

    @property
    def _starts_from_atlas(self) -> bool:
        return True

    def without_genes(self) -> Model:
        """With the atlas, the start has the ensemble's clinical prior, and so does this."""
        plain = super().without_genes()
        if not self.uses_atlas or (self.is_fitted and self.atlas_ is None):
            return plain
        shared = {k: v for k, v in plain.get_params().items() if k in Ensemble().get_params()}
        return Ensemble(gene_strength=0, early_weight=0, **shared)

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.network is None and self.graph in ("network", "both"):
            raise InputError(f"graph={self.graph} needs a network. Give one with --network.")
        if not isinstance(self.network, GeneNetwork | None):
            raise InputError("network must be what oncograph.read_network returns.")

    def describe(self) -> str:
        correlation = f"gene pairs with a Spearman correlation above {self.correlation}"
        network = f"the network {self.network.name}" if self.network else correlation
        source = {
            "correlation": correlation,
            "network": network,
            "both": f"the union of {network} and the {correlation}",
            "shuffled": f"{network}, with the genes shuffled",
        }[self.graph_kind]
        return (
            "Surv_GCNN (Ramirez et al. 2021): a graph convolution, Graclus max pooling and a "
            f"hidden layer of {self.hidden} units, on a graph of {source}"
        )

    def _fitting_details(self) -> list[str]:
        return [f"The graph had {self.adjacency_.nnz // 2:,} edges.", *super()._fitting_details()]

    def _correlation_graph(self, training: Training) -> sparse.csr_array:
        values, preprocessor = training.inputs.genes.T, self.fitted_preprocessor
        if len(preprocessor.scalers_) == 1:
            # Normal scores tie the few most extreme patients, which the paper's graph does not.
            (scaler,) = preprocessor.scalers_
            values = scaler.imputed(scaler.logs(preprocessor.aligned(training.X), scaler.units))
        return correlation_graph(values, self.correlation)

    def _fit_features(self, training: Training) -> Array:
        graphs: dict[tuple[str, float], sparse.csr_array] = {}
        if (network := self.network) and self.graph_kind != "correlation":
            key = (joblib.hash(network), self.network_degree)
            graphs[key] = training.once(
                key,
                lambda: self.gene_names.graph_among(network, self.used_genes, self.network_degree),
            )
        if self.graph_kind == "both" or not graphs:
            key = ("correlation", self.correlation)
            graphs[key] = training.once(key, lambda: self._correlation_graph(training))

        def build() -> tuple[sparse.csr_array, Array, Array]:
            rng = np.random.default_rng([self.seed_, 1])
            adjacency, *other = graphs.values()
            if other:
                adjacency = union(adjacency, other[0])
            if self.graph_kind == "shuffled":
                adjacency = shuffled(adjacency, rng)
            pairs, scaled = graclus_pairs(adjacency, rng), self._scaled(training.inputs.genes)
            return adjacency, pairs, pooled_features(adjacency, pairs, scaled, self.order)

        self.adjacency_, self.pairs_, features = training.once(
            (self.graph_kind, *graphs, self.order, self.seed_), build
        )
        return features

    def _fit_centring(self, features: Array) -> None:
        """A clinical start also evens the nodes out, or it would lean on genes without neighbours.

        Smoothing shrinks a connected node, and two genes share a pooled node's weight where a lone
        gene keeps all of its own.
        """
        super()._fit_centring(features)
        if self.start == "clinical":
            wanted = np.where(self.pairs_[0] == self.pairs_[1], _UNPAIRED_SD, 1)
            sd = features[0, 0].std(axis=0)
            sd = np.maximum(sd, sd.max() / _MOST_STRETCH) if sd.any() else np.ones(len(sd))
            self.length_ = (sd / wanted * np.linalg.norm(wanted)).astype(np.float32)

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
