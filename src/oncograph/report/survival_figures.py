"""Figures for one model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.models.survival.base import RISK_GROUPS
from oncograph.stats.accuracy import observed_risk
from oncograph.stats.concordance import Estimate
from oncograph.stats.curves import event_free_curve
from oncograph.stats.outcome import Array, Outcome

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, RED, GREY = "#0072B2", "#E69F00", "#D55E00", "#777777"


def c_index_intervals(estimates: dict[str, Estimate]) -> Figure:
    figure = Figure(figsize=(7.5, 0.9 + 0.4 * len(estimates)))
    axes = figure.subplots()
    for row, estimate in enumerate(estimates.values()):
        colour = GREY if row else BLUE
        axes.plot(np.clip(estimate.interval, 0, 1), [row, row], color=colour, linewidth=2)
        axes.plot(estimate.value, row, "o", color=colour, markersize=8)
    axes.axvline(0.5, color=GREY, linestyle=":")
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set(ylim=(len(estimates) - 0.4, -0.6), xlabel="C-index with 95% interval (0.5 is chance)")
    return figure


def time_axis(outcome: Outcome, unit: TimeUnit | None) -> tuple[float, float, str]:
    """The last time worth showing, what to divide times by, and the label of the result."""
    end = float(np.quantile(outcome.time, 0.97))
    if unit and end > 2 * PER_YEAR[unit]:
        return end, PER_YEAR[unit], "Years"
    return end, 1.0, (unit or "time").capitalize()


def risk_group_curves(outcome: Outcome, group: Array, unit: TimeUnit | None) -> Figure:
    """Kaplan-Meier curves with 95% bands and censoring marks, above the numbers at risk.

    With competing events, they are curves of cumulative incidence.
    """
    end, scale, time_label = time_axis(outcome, unit)
    rising = bool(outcome.competing.any())
    ticks = np.array(MaxNLocator(8, integer=end / scale > 3).tick_values(0, end / scale))
    ticks = ticks[(ticks >= 0) & (ticks <= end / scale)]

    figure = Figure(figsize=(7.5, 5))
    axes, table = figure.subplots(2, sharex=True, height_ratios=(5, 1))
    for row, (name, colour) in enumerate(zip(RISK_GROUPS, (BLUE, ORANGE, RED), strict=True)):
        part = outcome[group == name]
        for tick, count in zip(ticks, part.at_risk(np.maximum(ticks * scale, 1e-9)), strict=True):
            table.text(tick, row, f"{count:,}", ha="center", va="center", color=colour)
        if not len(part):
            continue
        curve = event_free_curve(part)
        time = np.concatenate([[0], curve.time, [part.time.max()]]) / scale
        low, middle, high = (
            np.concatenate([[1], values, values[-1:] if len(values) else [1]])
            for values in (curve.low, curve.survival, curve.high)
        )
        censored = np.unique(part.time[~part.any_event.event])
        marks = curve.at(censored)
        if rising:
            low, middle, high, marks = 1 - high, 1 - middle, 1 - low, 1 - marks
        label = f"{name.capitalize()} risk ({len(part):,} patients, {part.event.sum():,} events)"
        axes.step(time, middle, where="post", color=colour, label=label)
        axes.fill_between(time, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
        axes.plot(censored / scale, marks, "|", color=colour, markersize=4, mew=0.6)

    axes.set(ylim=(0, 1.02), xlim=(-0.03 * end / scale, 1.03 * end / scale), xticks=ticks)
    axes.set(
        ylabel="Cumulative incidence" if rising else "Free of the event",
        xlabel=time_label,
    )
    axes.tick_params(labelbottom=True)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), fontsize=9)
    table.set_yticks(range(3), [name.capitalize() for name in RISK_GROUPS])
    table.set_title("Number at risk", loc="left")
    table.set(ylim=(2.5, -0.5), frame_on=False)
    table.tick_params(length=0, labelbottom=False)
    return figure


def draw_calibration(
    axes: Axes, outcome: Outcome, predicted: Array, horizon: float, colour: ColorType
) -> Line2D:
    """Observed against predicted risk at the horizon, by fifths of the predictions."""
    fifths = np.array_split(np.argsort(predicted), min(5, len(predicted)))
    observed = [observed_risk(outcome[fifth], horizon) for fifth in fifths]
    axes.axline((0, 0), slope=1, color="black", linestyle=":", linewidth=1)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    means = [predicted[fifth].mean() for fifth in fifths]
    return axes.plot(means, observed, "o-", color=colour, markersize=3, linewidth=1)[0]


def calibration_plot(outcome: Outcome, predicted: Array, horizon: float, unit: TimeUnit) -> Figure:
    figure = Figure(figsize=(4.4, 4.2))
    axes = figure.subplots()
    draw_calibration(axes, outcome, predicted, horizon, BLUE)
    axes.set(xlabel=f"Predicted risk by {horizon:g} {unit}", ylabel="Observed risk")
    return figure
