"""Figures for an explanation."""

import math
import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from scipy.ndimage import distance_transform_edt

from oncograph.cohort.endpoints import TimeUnit
from oncograph.evaluation.evidence.risk_groups import time_axis
from oncograph.explain.set_tests import LEVEL
from oncograph.report.page import p_is
from oncograph.report.plots.forest import plot_forest
from oncograph.report.plots.style import BLUE, GREY, ORANGE, RED
from oncograph.stats.curves import kaplan_meier
from oncograph.stats.outcome import Array, Outcome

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


def programme_forest(programmes: pd.DataFrame, adjusted: bool) -> Figure:
    """The ratio for one SD of each programme; if `adjusted`, also that without covariates."""
    ratios = programmes.filter(regex="_ratio$|^ci_|_ratio_alone$" if adjusted else "_ratio$|^ci_")
    labels = [
        name if len(name) <= 50 else f"{name[:34]}…{name[-15:]}" for name in programmes.programme
    ]
    figure = Figure()
    plot_forest(ratios.assign(label=labels), figure)
    return figure


def importance_bars(genes: pd.DataFrame) -> Figure:
    """Where genes were tested, those that are not significant are pale."""
    figure = Figure(figsize=(7.5, 0.9 + 0.2 * len(genes)))
    axes = figure.subplots()
    colours = to_rgba_array(
        np.where(genes.importance > 0, RED, BLUE).tolist(), np.where(genes.p > LEVEL, 0.35, 1)
    )
    axes.barh(range(len(genes)), genes.importance, color=colours)
    axes.set_yticks(range(len(genes)), genes.gene, fontsize=8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(
        ylim=(len(genes) - 0.4, -0.6), xlabel="Importance (positive: more expression, more risk)"
    )
    return figure


@dataclass(frozen=True)
class Split:
    """Two groups of patients. `above` leaves out those whose value is unknown."""

    title: str
    above: pd.Series
    high: str = "high"
    low: str = "low"


def split_curves(
    splits: list[tuple[Split, float]], patients: pd.Index, outcome: Outcome, unit: TimeUnit | None
) -> Figure:
    """The paper's Figure 4: Kaplan-Meier curves for each split, with its log-rank p unless NaN."""
    figure, panels = _panels(len(splits), 4, 2.6)
    end = float(np.quantile(outcome.time, 0.97))
    scale, shown_unit = time_axis(end, unit)
    label = shown_unit.capitalize()
    for axes, (split, p) in zip(panels, splits, strict=True):
        known, above = outcome[patients.get_indexer(split.above.index)], split.above.to_numpy()
        for part, colour, side in (
            (known[above], RED, split.high),
            (known[~above], BLUE, split.low),
        ):
            if len(part):
                curve = kaplan_meier(part)
                time = np.array([0, *curve.time, part.time.max()])
                legend = f"{side[:20]} ({len(part):,})"
                axes.step(time / scale, curve.at(time), where="post", color=colour, label=legend)
        axes.set(xlim=(0, end / scale), ylim=(0, 1.02), xlabel=label)
        title = textwrap.fill(split.title.replace("_", " "), 26, max_lines=3, placeholder="…")
        axes.set_title(title if np.isnan(p) else f"{title}\nlog-rank {p_is(p)}", fontsize=8.5)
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
