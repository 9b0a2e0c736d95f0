"""The report of a trained model, for survival and for a yes/no outcome."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import RECOGNISED
from oncograph.cohort.metastasis import sampling_note
from oncograph.evaluation.classification import Classification
from oncograph.evaluation.description import covariate_summary
from oncograph.evaluation.evidence.choices import Choices
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES
from oncograph.evaluation.evidence.nomogram import nomogram_of
from oncograph.evaluation.external import Validation
from oncograph.evaluation.out_of_fold import training_evidence
from oncograph.evaluation.training import TrainingResult
from oncograph.report.binary import binary_verdict
from oncograph.report.methods import figure_methods, model_credit
from oncograph.report.page import Page
from oncograph.report.patients import example_patients, write_patient_pages
from oncograph.report.plots.forest import plot_forest
from oncograph.report.plots.nomogram import plot_nomogram
from oncograph.report.sections import draw_panels
from oncograph.report.signature import write_signature
from oncograph.report.validation_verdict import validation_verdict
from oncograph.report.verdict import verdict_in_words
from oncograph.stats.concordance import Estimate

# These describe a model, and so need no held-out scores.
_DESCRIPTIVE = ("kaplan_meier", "heat_map")


@dataclass(frozen=True)
class TrainingReport:
    """`patients` get a page each; None takes three. `failures` are validation cohorts."""

    result: TrainingResult
    methods: str
    notes: list[str]
    simulated: bool
    choices: Choices
    patients: list[str] | None
    validation: Validation | None
    failures: dict[str, str]


def _accuracies(result: TrainingResult) -> pd.DataFrame:
    verdict = result.verdict
    estimates = {
        result.name: verdict.accuracy,
        "The same without genes": verdict.without_genes if verdict.uses_covariates else None,
        "Plain regression on the covariates": verdict.clinical
        if result.name != "clinical"
        else None,
    }
    rows = [
        (label, one.value, *np.clip(one.interval, 0, 1)) for label, one in estimates.items() if one
    ]
    measure = "auroc" if result.cohort.binary else "c_index"
    return pd.DataFrame(rows, columns=["label", measure, "ci_low", "ci_high"])


def _with_aurocs(roc: pd.DataFrame, estimates: dict[str, Estimate | None]) -> pd.DataFrame:
    """A curve is of one round of folds, and the report's one AUROC is that of all rounds."""
    roc = roc.copy()
    for model, estimate in estimates.items():
        if estimate:
            values = np.clip([estimate.value, *estimate.interval], 0, 1)
            roc.loc[roc.model == model, ["auc", "auc_low", "auc_high"]] = values
    return roc


def _outcome_parts(result: TrainingResult) -> dict[str, Any]:
    """What the page shows for one kind of outcome only."""
    cohort, held_out = result.cohort, result.held_out
    if not cohort.binary:
        median_time = float(np.median(cohort.y["time"]))
        return {"verdict": verdict_in_words(result.verdict), "median_time": median_time}
    tested = Classification(held_out.comparison) if held_out else None
    return {
        "verdict": binary_verdict(tested, result.verdict),
        "tested": tested,
        "sampling": sampling_note(cohort.endpoint),
        "counts": cohort.label_counts().reset_index(),
    }


def write_training_report(report: TrainingReport, folder: Path) -> None:
    result, page = report.result, Page(folder)
    cohort, model, verdict = result.cohort, result.model, result.verdict
    inputs = model.held_out_inputs(cohort.X)
    evidence = training_evidence(result, inputs)
    tables = report.choices.tables(evidence)
    if not result.held_out:
        tables = {name: tables[name] for name in _DESCRIPTIVE}
    elif cohort.binary and len(cohort.label_counts()) == 1:
        estimates = {MODEL: verdict.accuracy, NO_GENES: verdict.without_genes}
        tables["roc"] = tables["precision_recall"] = _with_aurocs(tables["roc"], estimates)
    panels = draw_panels(page, {cohort.name: tables})

    patients = report.patients
    if patients is None:
        patients = example_patients(model.risks(inputs).risk)
    seen = pd.DataFrame({"training_patient": True}, cohort.X.index)
    accuracies, nomogram = _accuracies(result), nomogram_of(model, cohort.X, inputs)
    left_out = result.cohorts_left_out
    page.write(
        "train.html",
        report=report,
        result=result,
        cohort=cohort,
        credit=model_credit(model, result.name),
        validated=validation_verdict(report.validation) if report.validation else "",
        accuracy=page.plot("c_index", plot_forest, accuracies) if len(accuracies) else None,
        left_out=left_out.cohort_table(result.name) if left_out else None,
        panels=panels,
        signature=write_signature(result, page),
        nomogram=page.plot("nomogram", plot_nomogram, nomogram) if len(nomogram) else None,
        patients=write_patient_pages(model, cohort.X, inputs, patients, folder, seen),
        covariates=covariate_summary(cohort),
        labels={name: covariate.label for name, covariate in RECOGNISED.items()},
        methods=" ".join([report.methods, *figure_methods(panels, cohort.binary, "out-of-fold ")]),
        **_outcome_parts(result),
    )
