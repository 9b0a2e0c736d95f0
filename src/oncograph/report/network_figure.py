"""Modules drawn as networks whose labels never overlap."""

import math

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from oncograph.stats.outcome import Array

_EFFECT = LinearSegmentedColormap.from_list("effect", ["#3d9bd4", "#f4f4f4", "#ee7d33"])
# Lengths are in points. Each gene gets a cell of its own, and its label is made to fit that cell.
_CELL_WIDTH, _CELL_HEIGHT, _CELLS_ACROSS = 62, 25, 5
_LABEL_WIDTH, _FONT, _LINE_LETTERS = 47, 7.5, 10
_PANEL_WIDTH, _TITLE_HEIGHT, _KEY_HEIGHT = 345, 40, 50
_FILLED_CELLS = 0.6
# The colours saturate at this quantile of the drawn genes, so that no one gene sets the scale.
_SATURATED = 0.85


def _cells(rows: int) -> Array:
    """Their centres, like bricks in a wall."""
    return np.array(
        [
            ((column - (across - 1) / 2) * _CELL_WIDTH, (row - (rows - 1) / 2) * _CELL_HEIGHT)
            for row in range(rows)
            for across in [_CELLS_ACROSS - row % 2]
            for column in range(across)
        ]
    )


def _places(graph: nx.Graph, cells: Array) -> dict[str, Array]:
    """A spring layout, with each gene then moved to a free cell nearby."""
    free = np.array(list(nx.spring_layout(graph, iterations=200, weight=None, seed=0).values()))
    # Ranks spread the genes evenly where a few stragglers would squeeze the rest together.
    even = (free.argsort(axis=0).argsort(axis=0) + 0.5) / len(graph) - 0.5
    reach = np.ptp(cells, axis=0) * min((len(graph) / _FILLED_CELLS / len(cells)) ** 0.5, 1)
    _, taken = linear_sum_assignment(cdist(even * reach, cells, "sqeuclidean"))
    return dict(zip(graph, cells[taken], strict=True))


def _label(gene: str) -> tuple[str, float]:
    """At most two lines, and a size of type at which they fit a cell."""
    lines = [gene]
    if len(gene) > _LINE_LETTERS:
        half = min(math.ceil(len(gene) / 2), 2 * _LINE_LETTERS)
        lines = [gene[:half], gene[half : 2 * half]]
    font = FontProperties(size=_FONT)
    width = max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return "\n".join(lines), _FONT * min(
        _LABEL_WIDTH / max(width, 1), 1 if lines == [gene] else 0.8
    )


def _bowed(start: Array, end: Array) -> Path:
    """A slight curve, so that an edge does not hide behind the genes in line with it."""
    across, up = (end - start) * 0.15
    bend = (start + end) / 2 + (-up, across)
    return Path([start, bend, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])


def _draw(axes: Axes, graph: nx.Graph, cells: Array, colours: ScalarMappable) -> None:
    place = _places(graph, cells)
    for linked, style in ((True, "solid"), (False, (0, (1.5, 2)))):
        edges = [
            _bowed(place[a], place[b]) for a, b, k in graph.edges(data="linked") if k == linked
        ]
        lines = PathCollection(edges, facecolors="none", edgecolors="#6b7580", linestyles=style)
        lines.set(linewidth=0.7 if linked else 1.0, transform=axes.transData)
        axes.add_collection(lines)
    for gene, effect in graph.nodes(data="effect"):
        text, size = _label(gene)
        box = {"boxstyle": "round", "fc": colours.to_rgba(effect), "ec": "#555", "lw": 0.4}
        x, y = place[gene]
        axes.text(x, y, text, ha="center", va="center", fontsize=size, bbox=box)


def module_networks(graphs: dict[str, nx.Graph], measure: str) -> Figure:
    """Each graph under its title.

    Nodes have an `effect`, which `measure` names. Edges are dotted unless they are `linked`.
    """
    most = max(map(len, graphs.values()))
    rows = math.ceil(most / _FILLED_CELLS / (_CELLS_ACROSS - 0.5)) + 1
    across, down = min(len(graphs), 2), math.ceil(len(graphs) / 2)
    inner = rows * _CELL_HEIGHT
    width, height = across * _PANEL_WIDTH, down * (inner + _TITLE_HEIGHT) + _KEY_HEIGHT
    # Without a layout engine, a point of the axes stays a point on the page.
    figure = Figure(figsize=(width / 72, height / 72))
    figure.set_layout_engine("none")
    sizes = [abs(value) for graph in graphs.values() for _, value in graph.nodes(data="effect")]
    limit = float(np.quantile(sizes, _SATURATED))
    colours = ScalarMappable(Normalize(-limit, limit), _EFFECT)
    for number, (title, graph) in enumerate(graphs.items()):
        row, column = divmod(number, across)
        bottom = 1 - (row + 1) * (inner + _TITLE_HEIGHT) / height
        axes = figure.add_axes((column / across, bottom, 1 / across, inner / height))
        _draw(axes, graph, _cells(rows), colours)
        axes.set(xlim=(-_PANEL_WIDTH / 2, _PANEL_WIDTH / 2), ylim=(-inner / 2, inner / 2))
        axes.set_title(title, fontsize=9, pad=3)
        axes.set_axis_off()
    key = figure.add_axes((0.5 - 90 / width, 34 / height, 180 / width, 8 / height))
    figure.colorbar(
        colours,
        key,
        orientation="horizontal",
        extend="both",
        ticks=[-limit, 0, limit],
        format="%.2g",
        label=f"Protective ← {measure} → harmful",
    )
    return figure
