"""Modules as NetworkX graphs, for drawing and for Cytoscape."""

from pathlib import Path

import networkx as nx
import numpy as np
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


def _add_strongest_edges(graph: nx.Graph, result: Explanation, members: Array) -> None:
    """An edge is `linked` if it is one of the gene graph's."""
    names, linked = (
        result.genes.gene.loc[members].to_numpy(),
        result.graph[members][:, members].toarray(),
    )
    for first, second in _strongest_edges(result, members).T:
        graph.add_edge(names[first], names[second], linked=bool(linked[first, second]))


def core_graph(result: Explanation, module: Module, genes: int) -> nx.Graph:
    """The first `genes` of a module with their strongest edges, for a drawing.

    A gene's `effect` is its z in these patients or, without outcomes, its importance.
    """
    core, graph = module.members[:genes], nx.Graph()
    for row in result.genes.loc[core].itertuples():
        graph.add_node(row.gene, effect=row.importance if result.outcome is None else row.z)
    _add_strongest_edges(graph, result, core)
    return graph


def heat_graph(result: Explanation, heat: str) -> nx.Graph:
    """All modules of one heat, each with the gene graph's edges among its genes."""
    genes, graph = result.genes.sort_index(), nx.Graph()
    all_names, importance = genes.gene.to_numpy(), genes.importance.to_numpy()
    modules = [one for one in result.found if one.heat == heat]
    for module in modules:
        names = all_names[module.members]
        among = result.graph[module.members][:, module.members]
        whole = among.nnz <= 2 * MOST_EDGES
        for gene, own in zip(names, importance[module.members].tolist(), strict=True):
            graph.add_node(gene, name=gene, module=module.number, importance=own, all_edges=whole)
        first, second = (among if whole else csgraph.minimum_spanning_tree(among)).nonzero()
        graph.add_edges_from(zip(names[first], names[second], strict=True))
    if heat == "importance":  # its genes may be alike without passing the graph's threshold
        nx.set_edge_attributes(graph, True, "linked")
        for module in modules:
            _add_strongest_edges(graph, result, module.members)
    return graph


def write_graphml(result: Explanation, folder: Path) -> None:
    """One file for each heat that has modules."""
    for heat in dict.fromkeys(one.heat for one in result.found):
        nx.write_graphml(heat_graph(result, heat), folder / f"modules_{heat}.graphml")
