"""The report for a yes/no outcome, from `train`, `compare` or `reproduce`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.metastasis import sampling_note
from oncograph.evaluation.classification import BASELINES, Classification
from oncograph.models.catalogue import NO_GENES
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.report.binary_figures import reliability, roc_and_precision_recall
from oncograph.report.page import Page, number
from oncograph.report.training import LEAST_EVENTS, SKIPPED, with_interval


@dataclass(frozen=True)
class PaperTables:
    table_one: pd.DataFrame
    table_two: pd.DataFrame
    differences: list[str]


def _against_cancer_type(result: Classification, model: str) -> str:
    own, mark = result.pooled[model], result.pooled["cancer-type"]
    low, high = (own - mark).interval
    found = "beats" if low > 0 else "falls short of" if high < 0 else "does not clearly beat"
    return (
        f"Pooled, {model} {found} cancer type alone: AUROC {number(own.value)} against "
        f"{number(mark.value)}."
    )


def _within_cancers(result: Classification, model: str) -> str:
    own = result.within[model]
    if np.isnan(own.value):
        return "No cancer has both classes in a fold, so nothing is known beyond cancer type."
    uses_covariates = getattr(result.comparison.studies[0].models[model], "covariates", True)
    opening = f"Within a cancer, the AUROC of {model} is {with_interval(own)}"
    if model in BASELINES:
        return f"{opening}. It uses no genes."
    if "clinical" not in result.within or not uses_covariates:
        found = (
            "predict better than chance" if own.interval[0] > 0.5 else "do not clearly beat chance"
        )
        return f"{opening}, so the genes {found} there."
    ensemble = isinstance(result.comparison.studies[0].models[model], EnsembleCore)
    gain = own - result.within[NO_GENES if ensemble and NO_GENES in result.within else "clinical"]
    low, high = gain.interval
    found = "added to" if low > 0 else "did harm beside" if high < 0 else "added nothing clear to"
    return (
        f"{opening}. The genes {found} the clinical variables: the change is "
        f"{with_interval(gain, '+')}."
    )


def verdict(result: Classification | None, model: str) -> str:
    if result is None:
        return SKIPPED
    if model not in result.predictions:
        return f"Every fit of {model} failed."
    if np.bincount(result.cohort.y).min() < LEAST_EVENTS:
        return "One class has too few patients to tell how well the model predicts."
    pooled = len(result.cohort.label_counts()) > 1 and not result.cancers_left_out
    sentences = [_against_cancer_type(result, model)] if pooled and model != "cancer-type" else []
    return " ".join([*sentences, _within_cancers(result, model)])


def write_binary_report(
    cohort: Cohort,
    result: Classification | None,
    model: str,
    methods: str,
    folder: Path,
    paper: PaperTables | None = None,
) -> None:
    """The report leads with `model`."""
    page, tested = Page(folder), {}
    if result:
        others = [name for name in result.predictions if name not in (model, *BASELINES)]
        tested = {
            "summary": result.summary(),
            "by_cancer": result.by_cancer().groupby("cancer", sort=False),
            "other_verdicts": [verdict(result, name) for name in others],
            "curves": page.figure(
                "roc_and_precision_recall", roc_and_precision_recall, result.predictions
            ),
            "calibration": page.figure("calibration", reliability, result.predictions),
        }
    page.write(
        "binary.html",
        cohort=cohort,
        result=result,
        verdict=verdict(result, model),
        sampling=sampling_note(cohort.endpoint.name),
        counts=cohort.label_counts().reset_index(),
        methods=methods,
        paper=paper,
        **tested,
    )
