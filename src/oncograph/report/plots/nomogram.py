"""The nomogram, and the parts of one patient's risk."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from oncograph.evaluation.evidence.nomogram import TOTAL
from oncograph.report.plots.style import (
    BLUE,
    RED,
    Canvas,
    axes_on,
    label_axes,
    text_width,
    write,
    write_beside,
)
from oncograph.stats.outcome import Array

_WIDTH, _TICK = 5.6, 0.11


def _sides(places: Array, labels: list[str]) -> Array:
    """Where each label goes: below the line (1), above it (-1), or nowhere (0).

    An axis that doubles back, as age can, has its way out above. The two ends are placed first,
    since they say which way a short axis runs.
    """
    numeric = pd.to_numeric(pd.Series(labels), errors="coerce").notna().all()
    turn = int(places.argmin() if places[0] > places.min() else places.argmax())
    doubles_back = numeric and turn < len(places) - 1
    halves = np.array([text_width([label]) / _WIDTH / 2 for label in labels])
    sides = np.zeros(len(labels), int)
    for one in dict.fromkeys([0, len(labels) - 1, *range(len(labels))]):
        touching = np.abs(places - places[one]) < halves + halves[one]
        choices = [-1 if one < turn else 1] if doubles_back else [1, -1]
        sides[one] = next((side for side in choices if side not in sides[touching]), 0)
    return sides


def plot_nomogram(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw a nomogram: read each predictor's points at the top, and their total at the bottom.

    Parameters
    ----------
    table : DataFrame
        From `oncograph.nomogram`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    lines = table.groupby("axis", sort=False)
    name_width = text_width(table.axis.unique()) + 0.35
    height = 0.42 * len(lines)
    axes = axes_on(ax, _WIDTH, height, left=name_width + 0.1, right=0.3, bottom=0.1, top=0.05)
    totals = table.points[table.axis == TOTAL]
    for row, (name, ticks) in enumerate(lines):
        kind, labels = ticks.kind.iloc[0], ticks.label.astype(str).tolist()
        places = ticks.points.to_numpy() / 100
        if kind in ("total", "probability"):
            places = (ticks.points.to_numpy() - totals.min()) / np.ptp(totals)
        colour = {"predictor": BLUE, "probability": RED}.get(kind, "black")
        sides = _sides(places, labels)
        segments = [[(places.min(), row), (places.max(), row)]] + [
            [(place, row), (place, row + _TICK * side)]
            for place, side in zip(places, sides, strict=True)
        ]
        # One line with gaps draws far quicker than a line for each tick.
        points = np.concatenate([[*segment, (np.nan, np.nan)] for segment in segments])
        axes.plot(*points.T, color=colour, linewidth=1, clip_on=False)
        write_beside(axes, name, row, -name_width, weight="bold" if colour == "black" else None)
        for place, label, side in zip(places, labels, sides, strict=True):
            if side:
                write(axes, label, (place, row), ("data", "data"), (0, -0.12 * side), ha="center")
    axes.set(xlim=(0, 1), ylim=(len(lines) - 0.4, -0.4))
    axes.set_axis_off()
    return axes


def plot_drivers(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw what each covariate and the genes add to one patient's risk, or take from it.

    Parameters
    ----------
    table : DataFrame
        The `drivers` of a `PatientProfile`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    measure = "log_odds" if "log_odds" in table else "log_hazard"
    parts, genes = table[measure].to_numpy(), (table.kind == "gene").to_numpy()
    name_width = text_width(table.label) + 0.25
    axes = axes_on(ax, 2.8, 0.22 * len(table) + 0.1, left=name_width + 0.05, right=0.55)
    colours = [RED if part > 0 else BLUE for part in parts]
    axes.barh(range(len(table)), parts, np.where(genes, 0.35, 0.7), color=colours)
    axes.axvline(0, color="black", linewidth=0.8)
    reach = 1.05 * max(np.abs(parts).max(), 0.01)
    axes.set(xlim=(-reach, reach), ylim=(len(table) - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    for row, (label, part, gene) in enumerate(zip(table.label, parts, genes, strict=True)):
        write_beside(axes, label, row, (0.15 if gene else 0) - name_width)
        write_beside(axes, f"{part:+z.2f}", row, 0.48, ha="right")
    label_axes(axes, f"{measure.replace('_', ' ').capitalize()}, against the average patient")
    return axes
