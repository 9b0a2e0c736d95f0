"""The report of an external validation."""

from pathlib import Path

import numpy as np

from oncograph.evaluation.external import ExternalValidation
from oncograph.evaluation.verdict import LEAST_EVENTS
from oncograph.report.binary_figures import reliability, roc_and_precision_recall
from oncograph.report.page import Page
from oncograph.report.survival_figures import calibration_plot, risk_group_curves
from oncograph.report.verdict import with_interval


def verdict(result: ExternalValidation) -> str:
    own, name = result.concordance, "AUROC within a cohort" if result.cohort.binary else "C-index"
    if result.cohort.events < LEAST_EVENTS or np.isnan(own.value):
        return "There are too few comparable events here to tell how well the model predicts."
    low, high = own.interval
    found = "beats" if low > 0.5 else "is worse than" if high < 0.5 else "does not clearly beat"
    words = f"On these patients the model {found} chance: the {name} is {with_interval(own)}."
    if (ratio := result.scores.get("observed_expected", 1)) > 1.5 or ratio < 1 / 1.5:
        words += (
            f" Its probabilities do not hold here: events were {ratio:.2g} times those expected."
        )
    return words


def write_external_report(result: ExternalValidation, notes: list[str], folder: Path) -> None:
    page, calibration = Page(folder), None
    if result.cohort.binary:
        rows = {"model": result.predictions.assign(label=result.cohort.y)}
        curves = page.figure("roc_and_precision_recall", roc_and_precision_recall, rows)
        calibration = page.figure("calibration", reliability, rows)
    else:
        groups = result.predictions.risk_group.to_numpy()
        curves = page.figure("kaplan_meier", risk_group_curves, result.outcome, groups, result.unit)
        if result.survival is not None and np.isfinite(result.survival).all():
            data = (result.outcome, 1 - result.survival, result.horizon, result.unit)
            calibration = page.figure("calibration", calibration_plot, *data)
    page.write(
        "external.html",
        result=result,
        cohort=result.cohort,
        verdict=verdict(result),
        curves=curves,
        calibration=calibration,
        notes=notes,
    )
