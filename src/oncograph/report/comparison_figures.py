"""Figures for several models: the paper's Figures 2 and 3, and calibration."""

import math

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oncograph.evaluation.comparison import Comparison
from oncograph.evaluation.evidence.accuracy import calibration_table
from oncograph.report.plots.accuracy import draw_calibration
from oncograph.report.plots.style import GREY, diagonal


def _panels(count: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    columns = min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(max(2.5 + 2.5 * columns, 7), height * rows + 0.4))
    grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)  # type: ignore[call-overload]
    for spare in grid[count:]:
        spare.set_visible(False)
    return figure, grid[:count]


def model_colours(models: list[str]) -> dict[str, tuple[float, float, float, float] | str]:
    palette = matplotlib.colormaps["tab20"]
    shades = [0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 13, 17, 19]
    others = [model for model in models if model not in ("clinical", "cancer-type")]
    return {"clinical": GREY, "cancer-type": "black"} | {
        m: palette(shades[n % len(shades)]) for n, m in enumerate(others)
    }


def box_plots(scores: pd.DataFrame) -> Figure:
    models = list(scores.model.unique())
    colours = model_colours(models)
    figure, panels = _panels(scores.cohort.nunique(), 0.7 + 0.24 * len(models), sharey=True)
    for axes, (cohort, rows) in zip(panels, scores.groupby("cohort", sort=False), strict=True):
        for place, model in enumerate(models):
            if len(values := rows.c_index[rows.model == model].dropna()):
                axes.boxplot(
                    values,
                    positions=[place],
                    orientation="horizontal",
                    widths=0.65,
                    patch_artist=True,
                    manage_ticks=False,
                    boxprops={"facecolor": colours[model], "linewidth": 0.6},
                    medianprops={"color": "black"},
                    flierprops={"marker": "x", "markersize": 4},
                )
                if model == "clinical":
                    axes.axvline(values.median(), color=GREY, linestyle=":", zorder=0)
        axes.set_yticks(range(len(models)), models)
        axes.set(title=cohort, ylim=(len(models) - 0.5, -0.5))
    figure.supxlabel("Harrell's C on the test patients", fontsize=10)
    return figure


def rank_tables(comparison: Comparison) -> Figure:
    tables = {
        "Rank by mean C-index (1 is highest)": comparison.ranks("mean"),
        "Rank by SD of the C-index (1 is steadiest)": comparison.ranks("std"),
    }
    models, cohorts = comparison.scores.model.nunique(), len(comparison.studies)
    side_by_side = cohorts <= 4
    height = 1.3 + 0.27 * models
    figure = Figure(figsize=(10, height if side_by_side else 2 * height))
    panels = figure.subplots(*((1, 2) if side_by_side else (2, 1)), sharey=True)
    for axes, (title, ranks) in zip(panels, tables.items(), strict=True):
        cells = ranks.to_numpy(float)
        axes.pcolormesh(cells, cmap="Blues_r", vmin=0, vmax=models + 1, edgecolors="white")
        for (row, column), rank in np.ndenumerate(cells):
            colour = "white" if rank < 0.45 * models else "black"
            label = "" if np.isnan(rank) else f"{rank:.0f}"
            axes.text(column + 0.5, row + 0.5, label, ha="center", va="center", color=colour)
        axes.set_xticks(np.arange(cohorts + 1) + 0.5, ranks.columns, rotation=35, ha="right")
        axes.set_yticks(np.arange(models) + 0.5, ranks.index)
        axes.set(title=title, ylim=(models, 0), frame_on=False)
        axes.tick_params(length=0)
    return figure


def calibration_plots(comparison: Comparison) -> Figure:
    """Observed against predicted risk at the horizon, by groups of all test predictions."""
    predictions = comparison.predictions.dropna(subset="survival_at_horizon")
    colours = model_colours(list(comparison.scores.model.unique()))
    figure, panels = _panels(len(comparison.studies), 2.9 if comparison.studies[1:] else 4.2)
    lines = {}
    for axes, study in zip(panels, comparison.studies, strict=True):
        cohort, outcome = study.cohort, study.cohort.outcome
        for model, rows in predictions[predictions.cohort == cohort.name].groupby(
            "model", sort=False
        ):
            predicted = 1 - rows.survival_at_horizon.to_numpy()
            patients = cohort.X.index.get_indexer(rows.patient)
            table = calibration_table(outcome[patients], predicted, study.horizon)
            lines[model] = draw_calibration(axes, table, colours[model])
        diagonal(axes)
        title = f"{cohort.name}, by {study.horizon:g} {cohort.time_unit or ''}"
        axes.set(title=title, xlim=(0, 1), ylim=(0, 1))
    figure.supxlabel("Predicted risk of the event", fontsize=10)
    figure.supylabel("Observed risk", fontsize=10)
    figure.legend(lines.values(), lines, loc="outside right upper", fontsize=8)
    return figure
