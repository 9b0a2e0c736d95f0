"""Figures for an explanation."""

import math

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from scipy.ndimage import distance_transform_edt

from oncograph.cohort.endpoints import TimeUnit
from oncograph.report.page import p_value
from oncograph.report.survival_figures import BLUE, GREY, ORANGE, RED, time_axis
from oncograph.stats.curves import kaplan_meier, median_split
from oncograph.stats.outcome import Array, Outcome

_EFFECT = LinearSegmentedColormap.from_list("effect", ["#3d9bd4", "#f4f4f4", "#ee7d33"])
# For one to four sets, the ellipses of a Venn diagram: centre, half axes and angle.
_ELLIPSES = {
    1: [(0.5, 0.5, 0.35, 0.35, 0)],
    2: [(x, 0.5, 0.3, 0.3, 0) for x in (0.36, 0.64)],
    3: [(x, y, 0.28, 0.28, 0) for x, y in ((0.37, 0.6), (0.63, 0.6), (0.5, 0.37))],
    4: [
        (x, y, 0.37, 0.225, angle)
        for x, y, angle in (
            (0.35, 0.42, 140),
            (0.46, 0.53, 140),
            (0.54, 0.53, 40),
            (0.65, 0.42, 40),
        )
    ],
}
MOST_VENN_SETS = len(_ELLIPSES)


def _panels(count: int, across: int, height: float) -> tuple[Figure, list[Axes]]:
    down = math.ceil(count / across)
    figure = Figure(figsize=(9.2 * min(count / across, 1), height * down))
    return figure, [figure.add_subplot(down, min(count, across), n + 1) for n in range(count)]


def importance_bars(genes: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7.5, 0.9 + 0.2 * len(genes)))
    axes = figure.subplots()
    axes.barh(range(len(genes)), genes.importance, color=np.where(genes.importance > 0, RED, BLUE))
    axes.set_yticks(range(len(genes)), genes.gene, fontsize=8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(
        ylim=(len(genes) - 0.4, -0.6), xlabel="Importance (positive: more expression, more risk)"
    )
    return figure


def module_networks(graphs: dict[str, nx.Graph]) -> Figure:
    crowded = max(map(len, graphs.values())) > 8
    figure, panels = _panels(len(graphs), *((2, 3.9) if crowded else (3, 2.4)))
    largest = max(abs(v) for graph in graphs.values() for _, v in graph.nodes(data="importance"))
    colours = ScalarMappable(Normalize(-largest, largest), _EFFECT)
    for axes, (title, graph) in zip(panels, graphs.items(), strict=True):
        place = nx.spring_layout(graph, k=4 / len(graph) ** 0.5, iterations=200, seed=0)
        nx.draw_networkx_edges(graph, place, ax=axes, edge_color="#aab1ba", width=0.6)
        for gene, importance in graph.nodes(data="importance"):
            box = {"boxstyle": "round", "fc": colours.to_rgba(importance), "ec": GREY, "lw": 0.4}
            x, y = place[gene]
            axes.text(x, y, gene[:15], ha="center", va="center", fontsize=6.5, bbox=box)
        axes.set(title=title, xlim=(-1.2, 1.2), ylim=(-1.12, 1.12))
        axes.set_axis_off()
    figure.colorbar(
        colours,
        ax=panels,
        location="bottom",
        fraction=0.06 if len(graphs) <= 3 else 0.03,
        ticks=[-largest, 0, largest],
        format="%.2g",
        label="Protective ← importance → harmful",
    )
    return figure


def median_curves(
    values: pd.DataFrame, p_values: Array, outcome: Outcome, unit: TimeUnit | None
) -> Figure:
    """The paper's Figure 4: Kaplan-Meier curves above and below each column's median."""
    figure, panels = _panels(values.shape[1], 4, 2.5)
    end, scale, label = time_axis(outcome, unit)
    for axes, (name, column), p in zip(panels, values.items(), p_values, strict=True):
        known = outcome[column.notna().to_numpy()]
        above = median_split(column.dropna().to_numpy())
        for part, colour, side in ((known[above], RED, "High"), (known[~above], BLUE, "Low")):
            if len(part):
                curve = kaplan_meier(part)
                time = np.array([0, *curve.time, part.time.max()])
                legend = f"{side} ({len(part):,})"
                axes.step(time / scale, curve.at(time), where="post", color=colour, label=legend)
        axes.set(xlim=(0, end / scale), ylim=(0, 1.02), xlabel=label)
        axes.set_title(f"{str(name)[:24]}\nlog-rank p {p_value(p)}", fontsize=9)
        axes.legend(fontsize=7, loc="lower left")
    panels[0].set_ylabel("Free of the event")
    return figure


def marker_diagrams(lists: dict[str, Array], views: dict[str, Array]) -> Figure:
    """The paper's Figure 5: a Venn diagram of the markers within each of `views`, all masks."""
    figure, panels = _panels(len(views), 3, 3.2)
    grid = np.linspace(0, 1, 200)
    x, y = np.meshgrid(grid, grid)
    radii = []
    for centre_x, centre_y, long, short, angle in _ELLIPSES[len(lists)]:
        turned = (x - centre_x + 1j * (y - centre_y)) * np.exp(-1j * np.radians(angle))
        radii.append(np.hypot(turned.real / long, turned.imag / short))
    bits = 2 ** np.arange(len(lists))
    region, membership = np.tensordot(bits, np.less(radii, 1), 1), bits @ list(lists.values())
    # Each count stands at the point of its region that is furthest from any border.
    spots = {c: distance_transform_edt(region == c).argmax() for c in range(1, 2 ** len(lists))}
    colours = (BLUE, ORANGE, "#009E73", "#CC79A7")
    for axes, (title, view) in zip(panels, views.items(), strict=True):
        for radius, colour in zip(radii, colours, strict=False):
            axes.contourf(x, y, radius, [0, 1], colors=[colour], alpha=0.25)
        for code, spot in spots.items():
            count = (membership[view] == code).sum()
            axes.text(x.flat[spot], y.flat[spot], count, ha="center", va="center", fontsize=8)
        axes.set(title=title, aspect=1, ylim=(0.05, 0.92))
        axes.set_axis_off()
    keys = [panels[0].fill([], [], color=c, alpha=0.4)[0] for c in colours[: len(lists)]]
    figure.legend(keys, [name[:30] for name in lists], loc="outside lower center", ncols=2)
    return figure
