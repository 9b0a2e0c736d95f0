"""Modules as NetworkX graphs, for drawing and for Cytoscape."""

from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from oncograph.explain.result import Explanation, Module
from oncograph.stats.outcome import Array

# A module with more edges keeps only a spanning tree of them, so that Cytoscape can lay it out.
MOST_EDGES = 20_000
# A drawing keeps this many of each gene's edges, or co-expressed genes would be all ink.
_DRAWN_EDGES = 2


def _strongest_edges(result: Explanation, members: Array) -> Array:
    """(2, edges): each gene's strongest ties, and those that hold the module together.

    An edge of the gene graph comes before any other, and then the higher correlation.
    """
    strength = 2.0 * result.graph[members][:, members].toarray()
    if result.scores is not None:
        strength += np.maximum(result.scores[members] @ result.scores[members].T, 0)
    np.fill_diagonal(strength, 0)
    kept = csgraph.minimum_spanning_tree(-strength).toarray() != 0
    np.put_along_axis(kept, np.argsort(-strength, axis=1)[:, :_DRAWN_EDGES], True, axis=1)
    return np.array(np.nonzero(kept & (strength > 0)))


def _graph(result: Explanation, members: Array, edges: Array, **shared: object) -> nx.Graph:
    """An edge is `linked` if it is one of the gene graph's."""
    genes, graph = result.genes.loc[members], nx.Graph()
    names = genes.gene.to_numpy()
    for gene, importance in zip(names, genes.importance, strict=True):
        graph.add_node(gene, name=gene, importance=float(importance), **shared)
    linked = result.graph[members[edges[0]], members[edges[1]]] if edges.size else []
    for first, second, is_linked in zip(*names[edges], linked, strict=True):
        graph.add_edge(first, second, linked=bool(is_linked))
    return graph


def core_graph(result: Explanation, module: Module, genes: int) -> nx.Graph:
    """The first `genes` of a module with their strongest edges, for a drawing."""
    core = module.members[:genes]
    return _graph(result, core, _strongest_edges(result, core))


def module_graph(result: Explanation, module: Module) -> nx.Graph:
    """The whole module, with the gene graph's edges among its genes."""
    among = sparse.triu(result.graph[module.members][:, module.members])
    whole = among.nnz <= MOST_EDGES
    edges = np.array((among if whole else csgraph.minimum_spanning_tree(among)).nonzero())
    if module.heat == "importance":  # its genes may be alike without passing the graph's threshold
        edges = np.hstack([edges, _strongest_edges(result, module.members)])
    return _graph(result, module.members, edges, module=module.number, all_edges=whole)


def write_graphml(result: Explanation, folder: Path) -> None:
    """One file for each heat that has modules."""
    for heat in dict.fromkeys(one.heat for one in result.found):
        graphs = [module_graph(result, one) for one in result.found if one.heat == heat]
        nx.write_graphml(nx.compose_all(graphs), folder / f"modules_{heat}.graphml")
