"""ROC curves, calibration and the decision curve."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from oncograph.evaluation.evidence.accuracy import TREAT_ALL
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES
from oncograph.report.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    SMALL,
    Canvas,
    axes_on,
    diagonal,
    label_axes,
)

_SIDE = 3.1


def _horizons(table: pd.DataFrame) -> pd.Series:
    """A yes/no outcome has no horizon, which a CSV gives back as NaN."""
    return table.horizon.astype("string").fillna("")


def _by_horizon(table: pd.DataFrame) -> str:
    horizon = _horizons(table).iloc[0]
    return f" by {horizon}" if horizon else ""


def plot_roc(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw ROC curves, one for each time, with their AUCs and 95% intervals.

    The model without genes is drawn too where there is one time only. With several, the legend
    gives its AUCs.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.roc`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    horizons = table.groupby(_horizons(table), sort=False)
    several = len(horizons) > 1
    lines = len(horizons) if several else table.model.nunique()
    axes = axes_on(ax, _SIDE, _SIDE, top=0.2 + 0.18 * lines)
    diagonal(axes)
    for (horizon, rows), colour in zip(horizons, (BLUE, RED, GREEN), strict=False):
        curves = dict(list(rows.groupby("model", sort=False)))
        for model, curve in curves.items():
            if several and model == NO_GENES:
                continue
            auc, low, high = curve[["auc", "auc_low", "auc_high"]].iloc[0]
            name = horizon if several else ", ".join(filter(None, [model, horizon]))
            label = f"{name}: AUC {auc:.2f} ({low:.2f} to {high:.2f})"
            if several and NO_GENES in curves:
                label += f"; no genes {curves[NO_GENES].auc.iloc[0]:.2f}"
            shade = ORANGE if model == NO_GENES else colour
            axes.plot(curve.false_positive_rate, curve.true_positive_rate, c=shade, label=label)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01))
    label_axes(axes, "1 - specificity", "Sensitivity")
    axes.legend(
        loc="lower right", bbox_to_anchor=(1.05, 1), frameon=False, fontsize=SMALL, handlelength=1
    )
    return axes


def plot_precision_recall(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw precision against recall, with and without genes, at the last of the table's times.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.roc`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    axes = axes_on(ax, _SIDE, _SIDE)
    table = table[_horizons(table) == _horizons(table).iloc[-1]]
    for model, curve in table.groupby("model", sort=False):
        colour = ORANGE if model == NO_GENES else BLUE
        axes.step(curve.true_positive_rate, curve.precision.bfill(), color=colour, label=model)
    axes.axhline(table.precision.iloc[-1], color="black", linestyle=":", linewidth=0.8)
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    label_axes(axes, "Recall", f"Precision{_by_horizon(table)}")
    axes.legend(loc="best", frameon=False, fontsize=SMALL, handlelength=1)
    return axes


def draw_calibration(axes: Axes, table: pd.DataFrame, colour: ColorType) -> Line2D:
    """One model's groups. One whose follow-up ends early is hollow."""
    style: dict[str, Any] = {"color": colour, "ms": 4.5, "linewidth": 1, "clip_on": False}
    (line,) = axes.plot(table.predicted, table.observed, "o-", **style)
    early = table[~table.followed_to_horizon]
    if len(early):
        label = "Follow-up ends earlier"
        axes.plot(early.predicted, early.observed, "o", mfc="white", label=label, **style)
    return line


def plot_calibration(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw observed against predicted risk, with a 95% interval for each group of patients.

    A group whose follow-up ends before the horizon is drawn hollow, at its risk so far.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.calibration`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    axes = axes_on(ax, _SIDE, _SIDE)
    diagonal(axes)
    axes.vlines(table.predicted, table.ci_low, table.ci_high, BLUE, linewidth=1)
    draw_calibration(axes, table, BLUE)
    if not table.followed_to_horizon.all():
        axes.legend(loc="best", frameon=False, fontsize=SMALL, handletextpad=0)
    end = min(max(table.ci_high.max(), table.predicted.max()) + 0.1, 1)
    axes.set(xlim=(0, end), ylim=(0, end))
    by = _by_horizon(table)
    label_axes(axes, f"Predicted risk{by}", f"Observed risk{by}")
    return axes


def plot_decision_curve(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw the net benefit of acting on each model, beside treating all and treating none.

    The curves end where the model would treat fewer than one patient in twenty.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.decision_curve`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    axes = axes_on(ax, _SIDE, _SIDE, left=0.72)
    everyone, models = table[table.strategy == TREAT_ALL], table[table.strategy != TREAT_ALL]
    useful = [everyone[everyone.net_benefit > 0], models[models.treated >= 0.05]]
    end = min(max([0.1, *pd.concat(useful).threshold]) + 0.05, 1)
    styles: dict[str, dict[str, Any]] = {
        MODEL: {"color": BLUE, "zorder": 3},
        NO_GENES: {"color": ORANGE},
        TREAT_ALL: {"color": GREY, "linestyle": "--", "linewidth": 1},
    }
    for strategy, rows in table.groupby("strategy", sort=False):
        axes.plot(rows.threshold, rows.net_benefit, label=strategy, **styles[strategy])
    axes.axhline(0, color="black", linewidth=0.8, label="Treat none")
    top = 1.1 * max(table.net_benefit.max(), 0.01)
    axes.set(xlim=(0, end), ylim=(-0.15 * top, top))
    label_axes(axes, f"Threshold of risk{_by_horizon(table)}", "Net benefit")
    axes.legend(loc="upper right", frameon=False, fontsize=SMALL, handlelength=1.2)
    return axes
