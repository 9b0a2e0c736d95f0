"""The report of a trained model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oncograph.cohort.covariates import RECOGNISED
from oncograph.evaluation.classification import Classification
from oncograph.evaluation.description import covariate_summary
from oncograph.evaluation.training import TrainingResult
from oncograph.report.binary import write_binary_report
from oncograph.report.page import Page
from oncograph.report.survival_figures import c_index_intervals, risk_group_curves
from oncograph.report.verdict import verdict_in_words
from oncograph.stats.curves import log_rank


@dataclass(frozen=True)
class TrainingReport:
    result: TrainingResult
    methods: str
    notes: list[str]
    simulated: bool


def write_training_report(report: TrainingReport, folder: Path) -> None:
    result, page = report.result, Page(folder)
    cohort, held_out, verdict = result.cohort, result.held_out, result.verdict
    if cohort.binary:
        tested = Classification(held_out.comparison) if held_out else None
        write_binary_report(tested, verdict, report.methods, folder)
        return
    estimates = {result.name: verdict.accuracy, "clinical": verdict.clinical}
    shown = {name: estimate for name, estimate in estimates.items() if estimate}
    groups, left_out = result.risks.risk_group.to_numpy(), result.cohorts_left_out
    page.write(
        "train.html",
        report=report,
        result=result,
        cohort=cohort,
        verdict=verdict_in_words(verdict),
        estimates=shown,
        left_out=left_out.cohort_table(result.name) if left_out else None,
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
