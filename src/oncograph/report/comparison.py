"""The report of a comparison, with or without the paper's results beside it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from oncograph.errors import listed
from oncograph.evaluation.comparison import Comparison
from oncograph.evaluation.significance import ALL_COHORTS, LEVEL, QUESTIONS
from oncograph.report.comparison_figures import box_plots, calibration_plots, rank_tables
from oncograph.report.page import Page, number, p_value

_MOST_NAMED = 4


@dataclass(frozen=True)
class Answer:
    question: str
    words: str
    tests: pd.DataFrame


@dataclass(frozen=True)
class Reproduction:
    table_one: pd.DataFrame
    findings: pd.DataFrame
    controls: Comparison
    notes: list[str]


def _wins(tests: pd.DataFrame) -> str:
    """Who is significantly ahead of whom, and where."""
    ahead = tests.difference > 0
    winner, loser = (
        tests.model.where(ahead, tests.baseline),
        tests.baseline.where(ahead, tests.model),
    )
    wins = [
        f"{better} beats {worse} in {listed(list(rows.cohort))}".replace(
            f"in {ALL_COHORTS}", "overall"
        )
        for (better, worse), rows in tests.groupby([winner, loser], sort=False)
    ]
    more = f"; and {len(wins) - _MOST_NAMED} more, in the table" if wins[_MOST_NAMED:] else ""
    return "; ".join(wins[:_MOST_NAMED]) + more


def _in_words(question: str, tests: pd.DataFrame) -> str:
    within, across = tests[tests.cohort != ALL_COHORTS], tests[tests.cohort == ALL_COHORTS]
    if tests.p_holm.isna().all():
        return "Not tested: that needs both kinds of model, and splits on which their gap varies."
    clear = tests[tests.p_holm < LEVEL]
    # Among graphs, a difference either way is a yes.
    up = (clear.difference > 0) | (question == "graphs")
    cohorts = within.cohort.nunique()
    if clear.empty:
        opening = "No clear difference."
    elif not up.any():
        opening = "No, the reverse."
    elif not up.all():
        opening = "It goes both ways."
    elif cohorts == 1:
        opening = "Yes."
    else:
        singly = clear.cohort[clear.cohort != ALL_COHORTS].nunique()
        where = f"in {singly} of {cohorts} cohorts taken singly"
        overall = (clear.cohort == ALL_COHORTS).any()
        opening = f"Yes over the cohorts together, and {where}." if overall else f"Only {where}."
    sentences = [opening]
    if question == "graphs":
        gap = within.groupby(["model", "baseline"]).difference.mean().abs().max()
        sentences.append(f"The widest gap in mean C-index is {number(gap)}.")
    else:
        sentences.append(
            f"The mean difference in C-index is {number(within.difference.mean(), 3, '+')}."
        )
    if len(clear):
        overall_wins = across[across.p_holm < LEVEL]
        sentences.append(
            f"After correction, {_wins(overall_wins if len(overall_wins) else clear)}."
        )
    else:
        sentences.append(f"The smallest adjusted p-value is {p_value(tests.p_holm.min())}.")
    if lost := int(((within.p_paired < LEVEL) & (within.p_holm >= LEVEL)).sum()):
        sentences.append(
            f"The paper's uncorrected test would call {lost} more of these {len(within)} "
            "comparisons significant."
        )
    return " ".join(sentences)


def answers(tests: pd.DataFrame) -> list[Answer]:
    """Each question in words. The verdicts rest on the corrected test after Holm's adjustment."""
    return [
        Answer(text, _in_words(question, rows), rows)
        for question, text in QUESTIONS.items()
        if (len(rows := tests[tests.question == question]) or question != "cnn")
        and question != "other"
    ]


def write_comparison_report(
    comparison: Comparison,
    answered: list[Answer],
    protocol: str,
    folder: Path,
    reproduction: Reproduction | None = None,
) -> None:
    page, scores = Page(folder), comparison.scores
    means = comparison.means()
    page.write(
        "compare.html",
        comparison=comparison,
        protocol=protocol,
        answers=answered,
        means=means.reset_index(),
        overall=means.groupby("model", sort=False).mean().sort_values("c_index", ascending=False),
        boxes=page.figure("c_index_boxes", box_plots, scores),
        ranks=page.figure("ranks", rank_tables, comparison),
        calibration=page.figure("calibration", calibration_plots, comparison),
        reproduction=reproduction,
        controls=reproduction and page.figure("controls", box_plots, reproduction.controls.scores),
    )
