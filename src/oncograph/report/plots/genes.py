"""A heat map of genes along the risk, and the model among random gene sets."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from oncograph.report.plots.style import (
    RED,
    SMALL,
    Canvas,
    axes_on,
    label_axes,
    text_width,
    write,
    write_beside,
)

_LIMIT_Z = 2.5


def plot_heat_map(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw the expression of a model's leading genes, with the patients in order of risk.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.heat_map`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    z = table.drop(columns=["patient", "risk", "event"])
    genes, patients = len(z.columns), len(z)
    left = text_width([*z.columns, "Event"]) + 0.15
    axes = axes_on(ax, 3.6, max(0.14 * (genes + 1.5), 1), left=left, right=0.7, bottom=0.35)
    cells: dict[str, Any] = {"aspect": "auto", "interpolation": "none"}
    image = axes.imshow(z.to_numpy().T, "RdBu_r", vmin=-_LIMIT_Z, vmax=_LIMIT_Z, **cells)
    shades, strip = ListedColormap(["#eeeeee", "black"]), (-0.5, patients - 0.5, -1, -2)
    axes.imshow([table.event], shades, vmin=0, vmax=1, extent=strip, **cells)
    axes.set(ylim=(genes - 0.5, -2), xticks=[], yticks=[], frame_on=False)
    write_beside(axes, "Event", -1.5, -0.05, ha="right")
    for row, gene in enumerate(z.columns):
        write_beside(axes, gene, row, -0.05, ha="right", style="italic", fontsize=SMALL - 1)
    label_axes(axes, f"{patients:,} patients, from the lowest risk to the highest")

    bar = axes.inset_axes((1.03, 0.25, 0.03, 0.5))
    axes.figure.colorbar(image, bar, ticks=[-2, 0, 2]).set_label("z-score", size=SMALL)
    bar.tick_params(labelsize=SMALL)
    return axes


def plot_random_sets(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw the concordance of random gene sets, with a line at that of the model's gene score.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.random_sets`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    measure, name = ("auroc", "AUROC") if "auroc" in table else ("c_index", "C-index")
    own, drawn = table[measure].iloc[0], table[measure].iloc[1:]
    axes = axes_on(ax, 3.1, 1.7, top=0.3)
    axes.stairs(*np.histogram(drawn, 25), fill=True, color="#bbbbbb")
    axes.axvline(own, color=RED)
    words = f"Gene score: {own:.3f}, above {(drawn < own).sum():,} of {len(drawn):,}"
    corner = ("axes fraction", "axes fraction")
    write(axes, words, (0.5, 1), corner, (0, 0.13), ha="center", color=RED)
    label_axes(axes, name, f"Sets of {table.genes_per_random_set.iloc[0]} genes")
    return axes
