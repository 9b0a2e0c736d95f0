"""The report of `compare` or `reproduce` for a yes/no outcome."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from oncograph.cohort.metastasis import sampling_note
from oncograph.evaluation.classification import BASELINES, Classification
from oncograph.evaluation.verdict import Verdict, judge
from oncograph.report.binary_figures import reliability, roc_and_precision_recall
from oncograph.report.page import Page, number
from oncograph.report.verdict import verdict_in_words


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


def verdict_of(result: Classification, name: str) -> Verdict:
    """For a model of a comparison."""
    return judge(result.cohort, name, result.study.models[name], result)


def binary_verdict(result: Classification | None, verdict: Verdict) -> str:
    """The verdict in words and, over several cancers, how the model stands to cancer type."""
    if result and verdict.model not in result.predictions:
        return f"Every fit of {verdict.model} failed."
    words = verdict_in_words(verdict)
    if result is None or verdict.model == "cancer-type" or verdict.too_few_events:
        return words
    if not result.several_cancers or result.cancers_left_out:
        return words
    return f"{words} {_against_cancer_type(result, verdict.model)}"


def write_binary_report(
    result: Classification,
    verdict: Verdict,
    methods: str,
    folder: Path,
    paper: PaperTables | None = None,
) -> None:
    """The report leads with the model of `verdict`."""
    cohort, model = verdict.cohort, verdict.model
    page, predictions = Page(folder), result.predictions
    others = [name for name in predictions if name not in (model, *BASELINES)]
    page.write(
        "binary.html",
        cohort=cohort,
        result=result,
        verdict=binary_verdict(result, verdict),
        sampling=sampling_note(cohort.endpoint),
        counts=cohort.label_counts().reset_index(),
        methods=methods,
        paper=paper,
        other_verdicts=[
            f"{name}: {binary_verdict(result, verdict_of(result, name))}" for name in others
        ],
        curves=page.figure("roc_and_precision_recall", roc_and_precision_recall, predictions),
        calibration=page.figure("calibration", reliability, predictions),
    )
