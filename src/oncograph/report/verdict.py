"""The verdict in words."""

import numpy as np

from oncograph.errors import listed
from oncograph.evaluation.verdict import FEW_GENES, Verdict
from oncograph.report.page import interval, number, p_is
from oncograph.stats.concordance import Estimate

_WORDS = {"t_stage": "T", "n_stage": "N", "m_stage": "M", "family_history": "family history"}
_WELL_BELOW_CHANCE = 0.45
_SKIPPED = "Cross-validation was skipped, so nothing here says how well the model predicts."


def with_interval(estimate: Estimate, sign: str = "") -> str:
    low, high = estimate.interval if sign else np.clip(estimate.interval, 0, 1)
    return interval(estimate.value, low, high, sign)


def _in_words(covariates: list[str]) -> list[str]:
    return [_WORDS.get(name, name) for name in covariates]


def _information(verdict: Verdict) -> str:
    """The first question."""
    if verdict.p is None:
        return ""
    p = p_is(verdict.p)
    against = _in_words(verdict.cohort.covariates)
    if len(verdict.cohort.units) > 1:
        against.append("cohort")
    beyond = f"beyond {listed(against)}" if against else "on the outcome"
    words = f"There is no clear sign that the genes carry information {beyond} ({p})."
    if verdict.genes_add:
        words = f"The genes carry information {beyond} ({p})."
    if not verdict.cohort.covariates:
        words += " No covariates were given, so it is not known whether they add to age and stage."
    return words


def _prediction(verdict: Verdict) -> str:
    """The second question."""
    cohort, own, gain = verdict.cohort, verdict.accuracy, verdict.gain
    if own is None:
        return _SKIPPED
    if verdict.too_few_events or np.isnan(own.value):
        return "There are too few comparable events to tell how well the model predicts."
    measure = "AUROC" if cohort.binary else "C-index"
    if len(cohort.units) > 1:
        measure += " within a cohort"
    if gain is None or verdict.without_genes is None:
        return f"This model uses no genes. Its {measure} is {with_interval(own)}."
    low, high = gain.interval
    if not verdict.uses_covariates:
        found = "beat" if low > 0 else "do worse than" if high < 0 else "do not clearly beat"
        words = f"On held-out patients the genes alone {found} chance: the {measure} is "
        words += f"{with_interval(own)}."
        if verdict.clinical:
            covariates = listed(_in_words(cohort.covariates))
            words += f" That of {covariates} is {number(verdict.clinical.value)}."
        return words
    found = "does not predict clearly better"
    if low > 0 or high < 0:
        found = "predicts better" if low > 0 else "predicts worse"
    # The first answer has named them already.
    covariates = listed(_in_words(cohort.covariates)) if verdict.p is None else "those covariates"
    words = (
        f"On held-out patients the model {found} with the genes than with {covariates} alone: "
        f"the {measure} goes from {number(verdict.without_genes.value)} to {number(own.value)}, a "
        f"change of {with_interval(gain, '+')}."
    )
    if verdict.without_genes.value < _WELL_BELOW_CHANCE:
        words += (
            " Without genes it does worse than chance here, which makes the change look larger; go "
            f"by its own {measure}, {with_interval(own)}."
        )
    return words


def verdict_in_words(verdict: Verdict) -> str:
    sentences = [_information(verdict), _prediction(verdict)]
    if verdict.uses_genes and verdict.genes_given <= FEW_GENES:
        sentences.append(
            f"Only {verdict.genes_given} genes were given. If they were chosen on these "
            "patients, all of this is too good: give all genes, and let --model signature choose "
            "inside each fold."
        )
    return " ".join(filter(None, sentences))
