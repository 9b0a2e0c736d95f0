"""Survival curves: of risk groups, and of one patient."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from oncograph.report.page import p_is, ratio
from oncograph.report.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    SMALL,
    Canvas,
    axes_on,
    capitalised,
    label_axes,
    write,
)
from oncograph.stats.outcome import Array

_COLOURS = {"low": BLUE, "intermediate": ORANGE, "high": RED}
_LINE_HEIGHT = 0.17
_MOST_CENSORING_MARKS = 300


def _measure(table: pd.DataFrame) -> str:
    return "incidence" if "incidence" in table else "survival"


def _draw_curve(axes: Axes, rows: pd.DataFrame, colour: str, label: str) -> None:
    axes.step(rows.time, rows[_measure(rows)], where="post", color=colour, label=label)
    axes.fill_between(
        rows.time, rows.ci_low, rows.ci_high, step="post", color=colour, alpha=0.13, linewidth=0
    )


def _frame(axes: Axes, table: pd.DataFrame, end: float) -> Array:
    """Set the limits and the labels, and return the ticks of time."""
    unit, endpoint = table.time_unit.iloc[0], table.endpoint.iloc[0]
    ticks = np.array(MaxNLocator(6, steps=[1, 2, 3, 5, 10], integer=end > 3).tick_values(0, end))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    axes.set(ylim=(0, 1.02), xlim=(-0.04 * end, 1.02 * end), xticks=ticks)
    if _measure(table) == "incidence":
        endpoint = f"Cumulative incidence of {endpoint.removeprefix('time-to-')}"
    elif not endpoint.endswith(("survival", "interval")):
        endpoint = f"Free of the event: {endpoint}"
    label_axes(axes, capitalised(unit), capitalised(endpoint))
    return ticks


def _group_label(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    label = f"{capitalised(first.group)} risk, n = {first.patients:,}"
    if np.isnan(first.hr_low):
        return label
    return (
        f"{label}: HR {ratio(first.hazard_ratio)} ({ratio(first.hr_low)} to {ratio(first.hr_high)})"
    )


def plot_kaplan_meier(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw the risk groups' curves, with 95% bands, hazard ratios and the numbers at risk.

    With competing events, they are curves of cumulative incidence.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.kaplan_meier`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. The numbers at risk stand below the axes, so
        give a figure of your own `layout="constrained"`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    groups = table.groupby("group", sort=False)
    lines = _LINE_HEIGHT * len(groups)
    axes = axes_on(ax, 3.6, 2.7, left=1.0, bottom=0.75 + lines, top=0.2 + lines)
    # The last few patients would stretch the axis over years in which nothing is known.
    times = np.repeat(table.time, table.events + table.censored)
    ticks = _frame(axes, table, float(np.quantile(times, 0.97)))

    corner = ("axes fraction", "axes fraction")
    write(axes, "At risk", (0, 0), corner, (-0.15, -0.57), ha="right", weight="bold")
    for line, (name, rows) in enumerate(groups):
        colour, drop = _COLOURS[name], -0.57 - _LINE_HEIGHT * (line + 1)
        _draw_curve(axes, rows, colour, _group_label(rows))
        censored = rows[rows.censored > 0]
        if len(censored) <= _MOST_CENSORING_MARKS:
            axes.plot(censored.time, censored[_measure(rows)], "|", color=colour, ms=4, mew=0.6)
        write(axes, capitalised(name), (0, 0), corner, (-0.15, drop), ha="right", color=colour)
        # Nobody enters or leaves between two rows, so the next row has the count.
        at_risk = np.append(rows.at_risk, 0)[np.searchsorted(rows.time, ticks - 1e-9)]
        for tick, count in zip(ticks, at_risk, strict=True):
            write(axes, f"{count:,}", (tick, 0), ("data", "axes fraction"), (0, drop), ha="center")

    p = table.log_rank_p.iloc[0]
    if np.isfinite(p):
        height = 0.95 if _measure(table) == "incidence" else 0.05
        write(axes, f"Log-rank {p_is(p)}", (0.03, height), corner)
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        fontsize=SMALL,
        handlelength=1.2,
        labelspacing=0.3,
        borderaxespad=0.2,
    )
    return axes


def plot_patient_survival(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw one patient's predicted curve with its 95% interval, beside the average patient's.

    Parameters
    ----------
    table : DataFrame
        The `survival` of a `PatientProfile`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    axes = axes_on(ax, 3.6, 2.7)
    _draw_curve(axes, table, BLUE, "This patient")
    axes.step(table.time, table.average, "--", where="post", color=GREY, label="Average risk")
    _frame(axes, table, table.time.max())
    axes.legend(loc="best", frameon=False, fontsize=SMALL)
    return axes
