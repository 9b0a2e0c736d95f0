"""The figures of evidence that the reports of `train` and `validate` share."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from oncograph.report.page import Page, Plot
from oncograph.report.plots.accuracy import (
    plot_calibration,
    plot_decision_curve,
    plot_precision_recall,
    plot_roc,
)
from oncograph.report.plots.curves import plot_kaplan_meier
from oncograph.report.plots.forest import plot_forest
from oncograph.report.plots.genes import plot_heat_map, plot_random_sets

PLOTS: dict[str, Plot] = {
    "effects": plot_forest,
    "kaplan_meier": plot_kaplan_meier,
    "roc": plot_roc,
    "precision_recall": plot_precision_recall,
    "calibration": plot_calibration,
    "decision_curve": plot_decision_curve,
    "subgroups": plot_forest,
    "random_sets": plot_random_sets,
    "heat_map": plot_heat_map,
}


@dataclass(frozen=True)
class Panel:
    """One cohort's figure, and the table behind it."""

    cohort: str
    image: str
    table: pd.DataFrame


def draw_panels(
    page: Page, tables: Mapping[str, Mapping[str, pd.DataFrame]]
) -> dict[str, list[Panel]]:
    """From each cohort's tables to each kind of figure's panels.

    With several cohorts, each one's files go into a folder of its name.
    """
    panels: dict[str, list[Panel]] = {name: [] for name in PLOTS}
    for cohort, own in tables.items():
        folder = f"{cohort}/" if len(tables) > 1 else ""
        for name, table in own.items():
            if len(table):
                image = page.plot(folder + name, PLOTS[name], table)
                panels[name].append(Panel(cohort, image, table))
    return panels
