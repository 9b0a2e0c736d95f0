"""The report of a trained model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import RECOGNISED
from oncograph.evaluation.description import covariate_summary
from oncograph.evaluation.validation import SHRUNKEN, Validation
from oncograph.models.catalogue import NO_GENES
from oncograph.report.page import Page, number
from oncograph.report.survival_figures import c_index_intervals, risk_group_curves
from oncograph.stats.concordance import Estimate
from oncograph.stats.curves import log_rank

# Below this the normal approximation behind the intervals is poor.
LEAST_EVENTS = 15
SKIPPED = "Cross-validation was skipped, so nothing here says how well the model predicts."


@dataclass(frozen=True)
class ClinicalEffects:
    table: pd.DataFrame
    schoenfeld_p: float
    separated: bool


@dataclass(frozen=True)
class TrainingReport:
    """`risks` has `risk` and `risk_group`: out of fold if there is a `validation`."""

    cohort: Cohort
    model: str
    uses_covariates: bool
    validation: Validation | None
    risks: pd.DataFrame
    risk_schoenfeld_p: float
    clinical: ClinicalEffects | None
    methods: str
    notes: list[str]
    simulated: bool


def with_interval(estimate: Estimate, sign: str = "") -> str:
    value, low, high = (number(v, 3, sign) for v in (estimate.value, *estimate.interval))
    return f"{value} (95% interval {low} to {high})"


def verdict(report: TrainingReport) -> str:
    """One plain statement on whether the genes added anything."""
    if (validation := report.validation) is None:
        return SKIPPED
    own = validation.c_index[report.model]
    if report.cohort.events < LEAST_EVENTS or np.isnan(own.value):
        return "There are too few comparable events to tell how well the model predicts."
    if report.model in ("clinical", NO_GENES):
        return f"This model uses no genes. Its C-index is {with_interval(own)}."
    if "clinical" not in validation.c_index:
        found = (
            "predict better than chance" if own.interval[0] > 0.5 else "do not clearly beat chance"
        )
        return (
            f"The genes {found}: the C-index is {with_interval(own)}. With no clinical variables "
            "given, whether they add anything to age and stage is untested."
        )
    gain = validation.gain_over("clinical")
    low, high = gain.interval
    change = f"the C-index changes by {with_interval(gain, '+')}"
    if not report.uses_covariates:
        found = "better than" if low > 0 else "worse than" if high < 0 else "not clearly unlike"
        return f"Genes alone predict {found} the clinical variables alone: {change}."
    if high < 0:
        return f"The genes made predictions worse than the clinical variables alone: {change}."
    if low <= 0:
        return f"The genes added nothing clear to the clinical variables: {change}."
    if validation.gain_over(SHRUNKEN).interval[0] <= 0:
        return (
            f"The model beats the plain clinical one: {change}. But the genes added nothing clear "
            "to its own clinical part, whose coefficients are shrunken."
        )
    return f"The genes added to the clinical variables: {change}."


def write_training_report(report: TrainingReport, folder: Path) -> None:
    page, cohort = Page(folder), report.cohort
    estimates = report.validation.c_index if report.validation else {}
    shown = {name: estimate for name, estimate in estimates.items() if name != SHRUNKEN}
    groups = report.risks.risk_group.to_numpy()
    page.write(
        "train.html",
        report=report,
        cohort=cohort,
        verdict=verdict(report),
        estimates=shown,
        shrunken=estimates.get(SHRUNKEN),
        c_figure=page.figure("c_index", c_index_intervals, shown) if shown else None,
        curves=page.figure(
            "kaplan_meier", risk_group_curves, cohort.outcome, groups, cohort.time_unit
        ),
        competing=int(cohort.outcome.competing.sum()),
        log_rank=log_rank(cohort.outcome, groups),
        covariates=covariate_summary(cohort),
        labels={name: covariate.label for name, covariate in RECOGNISED.items()},
        median_time=float(np.median(cohort.y["time"])),
    )
