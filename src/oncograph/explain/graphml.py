"""Modules as NetworkX graphs, for drawing and for Cytoscape."""

from pathlib import Path

import networkx as nx
from scipy import sparse
from scipy.sparse import csgraph

from oncograph.explain.explanation import Explanation
from oncograph.explain.heats import Found

# A module with more edges keeps only a spanning tree of them, so that Cytoscape can lay it out.
MOST_EDGES = 20_000


def module_graph(
    explanation: Explanation, module: Found, most_genes: int | None = None
) -> nx.Graph:
    """The module, or its most important genes, with the edges among them."""
    members = module.members[:most_genes]
    edges = sparse.triu(explanation.graph[members][:, members])
    whole = edges.nnz <= MOST_EDGES
    if not whole:
        edges = csgraph.minimum_spanning_tree(edges)
    genes, graph = explanation.genes.loc[members], nx.Graph()
    for gene, importance in zip(genes.gene, genes.importance, strict=True):
        graph.add_node(
            gene, name=gene, module=module.number, importance=float(importance), all_edges=whole
        )
    names = genes.gene.to_numpy()
    graph.add_edges_from(zip(*(names[ends] for ends in edges.nonzero()), strict=True))
    return graph


def write_graphml(explanation: Explanation, folder: Path) -> None:
    """One file for each heat that has modules."""
    for heat in dict.fromkeys(one.heat for one in explanation.found):
        graphs = [module_graph(explanation, one) for one in explanation.found if one.heat == heat]
        nx.write_graphml(nx.compose_all(graphs), folder / f"modules_{heat}.graphml")
