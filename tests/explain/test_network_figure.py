"""Drawn networks stay legible whatever the genes are called, and however important one is."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from oncograph.report.network_figure import module_networks


def drawn(graph, names, importance):
    graph = nx.relabel_nodes(graph, dict(enumerate(names)))
    nx.set_node_attributes(graph, dict(zip(names, importance, strict=True)), "effect")
    nx.set_edge_attributes(graph, True, "linked")
    figure = module_networks({"first": graph, "second": graph}, "z")
    FigureCanvasAgg(figure).draw()
    return figure, [text.get_bbox_patch() for axes in figure.axes[:2] for text in axes.texts]


@pytest.mark.parametrize(
    ("graph", "stem"),
    [
        (nx.complete_graph(25), "WWWWWWWW"),
        (nx.star_graph(24), "ENSG000002317"),
        (nx.path_graph(2), "a very long name " * 5),
    ],
)
def test_labels_never_overlap_or_leave_the_figure(graph, stem):
    figure, boxes = drawn(graph, [f"{n:02d}{stem}" for n in graph], np.ones(len(graph)))
    extents = [box.get_window_extent() for box in boxes]
    assert len(extents) == 2 * len(graph)
    assert not any(first.overlaps(second) for first, second in combinations(extents, 2))
    assert all(figure.bbox.contains(*corner) for one in extents for corner in one.corners())


def test_one_gene_cannot_flatten_the_colours():
    _, boxes = drawn(nx.path_graph(20), list(map(str, range(20))), [60, *np.linspace(0.7, 1, 19)])
    red, _, blue, _ = np.array([box.get_facecolor() for box in boxes]).T
    assert (red - blue).min() > 0.4
