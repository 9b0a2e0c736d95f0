import tracemalloc

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from oncograph import GeneNetwork, InputError
from oncograph.graph import correlation
from oncograph.graph.coarsening import graclus_pairs
from oncograph.graph.operators import degrees, propagate, shuffled, undirected
from oncograph.models.survival.graph_layer import graph_layer, pooled_features


def random_graph(rng, nodes=40, edges=50):
    source, target = rng.integers(0, nodes, (2, edges))
    return undirected(source[source != target], target[source != target], nodes)


def dense_terms(adjacency, x, order):
    """The graph filters straight from their definitions."""
    w = adjacency.toarray().astype(float) + (order == 1) * np.eye(len(x))
    scale = np.maximum(w.sum(axis=1), 1) ** -0.5
    w = scale[:, None] * w * scale
    if order == 1:
        return (w @ x)[None]
    values, vectors = np.linalg.eigh(-w)
    angles = np.arccos(np.clip(values, -1, 1))
    return np.stack([(vectors * np.cos(k * angles)) @ vectors.T @ x for k in range(order + 1)])


def test_correlation_graph_matches_scipy_across_blocks():
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(1100, 30)) + rng.normal(size=(11, 30)).repeat(100, axis=0)).round(1)
    rho = stats.spearmanr(x, axis=1).statistic
    np.fill_diagonal(rho, 0)
    ours = correlation.correlation_graph(x.astype(np.float32)).toarray()
    clear = np.abs(rho - 0.55) > 1e-5
    assert ours.sum() > 10_000
    assert_array_equal(ours[clear], rho[clear] > 0.55)


def test_correlation_graph_holds_no_dense_matrix():
    x = np.random.default_rng(0).standard_normal((12_000, 60), np.float32)
    tracemalloc.start()
    correlation.correlation_graph(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x) ** 2 / 2  # half of what even a boolean matrix would take


def test_a_near_complete_correlation_graph_is_refused(monkeypatch):
    monkeypatch.setattr(correlation, "MOST_EDGES", 100)
    with pytest.raises(InputError, match="batch effect"):
        correlation.correlation_graph(np.tile(np.arange(9, dtype=np.float32), (50, 1)))


@pytest.mark.parametrize("seed", range(6))
def test_graclus_takes_the_free_neighbour_of_least_degree(seed):
    adjacency = random_graph(np.random.default_rng(seed))
    dense, degree, free = adjacency.toarray(), degrees(adjacency), np.ones(40, bool)
    for node, partner in graclus_pairs(adjacency, np.random.default_rng(seed)).T:
        assert free[[node, partner]].all()
        if (candidates := dense[node] & free).any():
            assert candidates[partner]
            assert degree[partner] == degree[candidates].min()
        else:
            assert partner == node
        free[[node, partner]] = False
    assert not free.any()


def test_shuffling_keeps_the_shape_and_moves_the_genes():
    adjacency = random_graph(np.random.default_rng(0))
    moved = shuffled(adjacency, np.random.default_rng(1))
    spectra = [np.linalg.eigvalsh(graph.toarray().astype(float)) for graph in (adjacency, moved)]
    assert_allclose(*spectra, atol=1e-9)
    assert (moved != adjacency).nnz


def test_a_network_is_cut_to_its_strongest_edges():
    network = GeneNetwork.from_edges(list("abbcdaa"), list("bacdaaz"), [9, 9, 8, 2, 1, 99, 99])
    place = np.array([0, 1, 2, 3, -1])
    assert network.adjacency(place, 4).nnz == 8
    assert np.argwhere(np.triu(network.adjacency(place, 4, 1).toarray())).tolist() == [
        [0, 1],
        [1, 2],
    ]


@pytest.mark.parametrize("order", [1, 2, 3])
def test_propagation_matches_the_dense_formula(order):
    rng = np.random.default_rng(order)
    adjacency, x = random_graph(rng), rng.random((40, 5), np.float32)
    assert_allclose(propagate(adjacency, x, order), dense_terms(adjacency, x, order), atol=1e-5)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize(
    ("weight", "bias", "order"),
    [
        ([[0.8]], [0.1], 1),  # nothing clipped
        ([[-0.7]], [2.0], 1),
        ([[0.8]], [-0.4], 1),  # some clipped
        ([[-0.7]], [0.3], 1),
        ([[0.8, -0.7]], [-0.4, 0.3], 1),
        ([[0.8, -0.7], [0.2, 0.4], [-0.3, 0.1]], [0.0, 0.3], 2),
    ],
)
def test_fast_path_gives_the_plain_outputs_and_gradients(weight, bias, order, centred):
    rng = np.random.default_rng(0)
    adjacency, x, rows = (
        random_graph(rng),
        rng.random((40, 70), np.float32),
        rng.permutation(70)[:9],
    )
    pairs = graclus_pairs(adjacency, rng)
    hidden = rng.normal(size=(6, pairs.shape[1] * len(bias)))
    weights = {
        name: torch.tensor(value, dtype=torch.float64, requires_grad=True)
        for name, value in {"filter": weight, "filter_bias": bias, "hidden": hidden}.items()
    }

    terms = torch.tensor(dense_terms(adjacency, x[:, rows], order))
    nodes = (torch.einsum("tgn,tf->ngf", terms, weights["filter"]) + weights["filter_bias"]).relu()
    with_empty = torch.cat([nodes, torch.zeros_like(nodes[:, :1])], dim=1)
    partners = np.where(pairs[0] == pairs[1], 40, pairs[1])
    pooled = torch.maximum(with_empty[:, pairs[0]], with_empty[:, partners])
    plain = (pooled - centred * weights["filter_bias"]).flatten(1) @ weights["hidden"].T

    features = torch.tensor(pooled_features(adjacency, pairs, x, order), dtype=torch.float64)
    fast = graph_layer(weights, features, rows, centred=centred)
    assert_allclose(fast.detach(), plain.detach(), atol=1e-5)
    upstream = torch.tensor(rng.normal(size=plain.shape))
    gradients = (
        torch.autograd.grad(out, list(weights.values()), upstream, materialize_grads=True)
        for out in (fast, plain)
    )
    for ours, theirs in zip(*gradients, strict=True):
        assert_allclose(ours, theirs, atol=1e-4)
