"""HotNet2 against its dense formula."""

from itertools import islice

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import oncograph as og
from oncograph.explain.hotnet import HotNet
from oncograph.graph.correlation import correlation_graph
from oncograph.graph.rewiring import rewirings


def exchanged_heat(adjacency, heat, beta=0.5):
    walk = adjacency.toarray() / np.maximum(adjacency.sum(axis=0), 1)
    exchanged = beta * np.linalg.inv(np.eye(len(heat)) - (1 - beta) * walk) * heat
    np.fill_diagonal(exchanged, 0)
    return exchanged


def dense_modules(exchanged, delta):
    graph = nx.from_scipy_sparse_array(
        sparse.csr_array(exchanged >= delta), create_using=nx.DiGraph
    )
    return {frozenset(nodes) for nodes in nx.strongly_connected_components(graph) if len(nodes) > 1}


def fast_modules(adjacency, heat, **settings):
    return set(map(frozenset, og.hotnet2(adjacency, heat, **settings).modules))


def random_graph(seed):
    graph = [
        nx.gnm_random_graph(200, 260, seed),
        nx.powerlaw_cluster_graph(200, 3, 0.6, seed),
        nx.random_geometric_graph(200, 0.11, seed=seed),
    ][seed % 3]
    return nx.to_scipy_sparse_array(graph, dtype=bool)


@pytest.mark.parametrize("seed", range(9))
def test_modules_equal_the_dense_formulas(seed):
    rng, adjacency = np.random.default_rng(seed), random_graph(seed)
    heat, beta = rng.lognormal(size=200) * (rng.random(200) > 0.1), rng.uniform(0.2, 0.7)
    exchanged = exchanged_heat(adjacency, heat, beta)
    for delta in np.quantile(exchanged[exchanged > 1e-12], [0.8, 0.95, 0.985]) * 1.0001:
        expected = dense_modules(exchanged, delta)
        assert fast_modules(adjacency, heat, delta=delta, beta=beta) == expected
    assert dense_modules(exchanged, np.median(exchanged[exchanged > 1e-12]))


def test_modules_equal_the_dense_formulas_on_real_genes(real):
    values = pd.read_csv(real / "tcga/other/TCGA-BRCA.5000_genes.tsv.gz", sep="\t", nrows=3000)
    values = values.iloc[:, 1:].to_numpy()
    adjacency, heat = correlation_graph(values), values.var(axis=1)
    exchanged = exchanged_heat(adjacency, heat)
    for delta in (0.003, 0.02, 0.1):
        expected = dense_modules(exchanged, delta)
        assert len(expected) > 10
        assert fast_modules(adjacency, heat, delta=delta) == expected


def test_rewiring_keeps_each_degree_and_little_else():
    adjacency = random_graph(2)
    for graph in islice(rewirings(adjacency, np.random.default_rng(0)), 3):
        dense = graph.astype(int).toarray()
        assert (dense.sum(axis=0) == adjacency.sum(axis=0)).all()
        assert (dense == dense.T).all()
        assert (dense.max(), dense.trace()) == (1, 0)
        assert (dense * adjacency.toarray()).sum() < 0.15 * adjacency.nnz


def test_a_candidate_delta_is_the_least_that_keeps_modules_small():
    adjacency, heat = random_graph(1), np.random.default_rng(0).lognormal(size=200)
    deltas = HotNet(adjacency).candidates([heat], 1, 0)[0]
    exchanged = exchanged_heat(next(rewirings(adjacency, np.random.default_rng([0, 0]))), heat)
    for delta, size in zip(deltas, (20, 15, 10, 5), strict=True):
        above, below = (max(map(len, dense_modules(exchanged, delta * f))) for f in (1.01, 0.99))
        assert above <= size < below


def test_hot_rings_are_significant_and_scattered_heat_is_not():
    rings = nx.disjoint_union_all([nx.cycle_graph(8) for _ in range(40)])
    network = og.GeneNetwork.from_edges(*np.array(rings.edges).astype(str).T)
    rng, names = np.random.default_rng(0), np.arange(320).astype(str)
    heat = rng.uniform(1, 2, 320) * np.where(np.arange(320) < 64, 5, 1)
    found = og.hotnet2(network, dict(zip(names, heat, strict=True)), rewirings=8)
    assert found.tests.p.min() < 0.01
    assert all(int(gene) < 64 for module in found.modules[:8] for gene in module)
    scattered = og.hotnet2(network, pd.Series(rng.permutation(heat), names), rewirings=8)
    assert scattered.tests.p.median() > 0.2


@pytest.mark.parametrize(
    ("heat", "cause"), [([1, -1, 1], "zero or more"), ([1, np.nan, 1], "zero"), ([1, 1], "2 x 2")]
)
def test_bad_heat_is_refused(heat, cause):
    with pytest.raises(og.InputError, match=cause):
        og.hotnet2(np.ones((3, 3)), heat)
