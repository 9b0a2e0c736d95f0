"""Figures for a yes/no outcome: the DR-GCN paper's Figure 3, and calibration."""

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from oncograph.evaluation.evidence.accuracy import calibration_table
from oncograph.evaluation.evidence.evidence import LABEL_HORIZON
from oncograph.report.comparison_figures import model_colours
from oncograph.report.plots.accuracy import draw_calibration
from oncograph.report.plots.style import diagonal
from oncograph.stats.outcome import Outcome


def _style(predictions: dict[str, pd.DataFrame], model: str) -> dict[str, object]:
    dashes = "--" if model == "cancer-type" else "-"
    colour = model_colours(list(predictions))[model]
    return {"color": colour, "linestyle": dashes, "linewidth": 1.3, "label": model}


def roc_and_precision_recall(predictions: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(9.5, 4))
    roc, precision_recall = figure.subplots(1, 2)
    for model, rows in predictions.items():
        style = _style(predictions, model)
        roc.plot(*roc_curve(rows.label, rows.risk)[:2], **style)
        precision, recall, _ = precision_recall_curve(rows.label, rows.risk)
        precision_recall.step(recall, precision, where="post", **style)
    diagonal(roc)
    precision_recall.axhline(rows.label.mean(), color="black", linestyle=":", linewidth=0.8)
    limits = {"xlim": (0, 1), "ylim": (0, 1.01)}
    roc.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate", **limits)
    precision_recall.set(
        title="Precision and recall", xlabel="Recall", ylabel="Precision", **limits
    )
    figure.legend(*roc.get_legend_handles_labels(), loc="outside right upper", fontsize=9)
    return figure


def reliability(predictions: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(6.2, 4.2))
    axes = figure.subplots()
    for model, rows in predictions.items():
        table = calibration_table(
            Outcome.of_labels(rows.label), rows.risk.to_numpy(), LABEL_HORIZON
        )
        draw_calibration(axes, table, model_colours(list(predictions))[model]).set_label(model)
    diagonal(axes)
    axes.set(xlabel="Predicted probability", ylabel="Share positive", xlim=(0, 1), ylim=(0, 1))
    figure.legend(loc="outside right upper", fontsize=9)
    return figure
