"""Figures for a yes/no outcome: the DR-GCN paper's Figure 3, and calibration."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from oncograph.report.comparison_figures import model_colours

_PATIENTS_PER_POINT = 50


def _style(predictions: dict[str, pd.DataFrame], model: str) -> dict[str, object]:
    dashes = "--" if model == "cancer-type" else "-"
    colour = model_colours(list(predictions))[model]
    return {"color": colour, "linestyle": dashes, "linewidth": 1.3, "label": model}


def _diagonal(axes: Axes) -> None:
    axes.axline((0, 0), slope=1, color="black", linestyle=":", linewidth=0.8)


def roc_and_precision_recall(predictions: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(9.5, 4))
    roc, precision_recall = figure.subplots(1, 2)
    for model, rows in predictions.items():
        style = _style(predictions, model)
        roc.plot(*roc_curve(rows.label, rows.risk)[:2], **style)
        precision, recall, _ = precision_recall_curve(rows.label, rows.risk)
        precision_recall.step(recall, precision, where="post", **style)
    _diagonal(roc)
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
        bins = min(max(len(rows) // _PATIENTS_PER_POINT, 2), 8)
        observed, predicted = calibration_curve(
            rows.label, rows.risk, n_bins=bins, strategy="quantile"
        )
        axes.plot(predicted, observed, marker="o", markersize=3, **_style(predictions, model))  # type: ignore[arg-type]
    _diagonal(axes)
    axes.set(xlabel="Predicted probability", ylabel="Share positive", xlim=(0, 1), ylim=(0, 1))
    figure.legend(loc="outside right upper", fontsize=9)
    return figure
