import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from oncograph.graph.correlation import correlation_graph
from oncograph.graph.nearest import nearest_and_graph
from oncograph.stats.ranks import unit_ranks


@pytest.mark.parametrize("genes", [7, 700])
def test_the_nearest_genes_are_those_of_the_whole_correlation_matrix(genes):
    x = np.random.default_rng(0).normal(size=(genes, 30))
    x[1] = x[0]
    nearest, graph = nearest_and_graph(unit_ranks(x), 20, 0.4)
    rho = stats.spearmanr(x, axis=1).statistic
    assert (nearest[:, 0] == np.arange(genes)).all()
    assert all(len(set(row)) == min(genes, 20) for row in nearest)
    assert_allclose(np.take_along_axis(rho, nearest, 1), -np.sort(-rho)[:, :20], atol=1e-5)
    assert not (graph != correlation_graph(x, 0.4)).nnz
