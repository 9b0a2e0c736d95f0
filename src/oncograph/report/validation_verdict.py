"""What a validation found, in words."""

import numpy as np
import pandas as pd

from oncograph.errors import listed
from oncograph.evaluation.evidence.cohorts import with_pooled_row
from oncograph.evaluation.evidence.effects import ratio_name
from oncograph.evaluation.external import Validation
from oncograph.evaluation.external_cohort import FITTED_HERE, SAVED
from oncograph.evaluation.verdict import LEAST_EVENTS
from oncograph.report.page import interval, number, ratio

# Observed over expected events, or its inverse, past which probabilities are called wrong.
_MISCALIBRATED = 1.5


def _genes(cohorts: pd.DataFrame, binary: bool, where: str) -> str:
    pooled, adjusted = with_pooled_row(cohorts, binary).iloc[-1], (cohorts.adjusted_for != "").all()
    if pooled.ratio_high < 1:
        found = "The gene score points the wrong way"
    elif pooled.ratio_low > 1:
        found = "The genes add to the covariates" if adjusted else "The genes predict the outcome"
    elif adjusted:
        found = "The genes add nothing clear to the covariates"
    else:
        found = "The genes do not clearly predict the outcome"
    name = ratio_name(binary).replace("_", " ")
    name = f"adjusted {name}" if adjusted else name
    name = f"pooled {name}" if len(cohorts) > 1 else name
    return (
        f"{found} in {where}: the {name} for one SD of the gene score is "
        f"{ratio(pooled[ratio_name(binary)])} (95% interval {ratio(pooled.ratio_low)} to "
        f"{ratio(pooled.ratio_high)})."
    )


def _all_of(cohorts: pd.DataFrame) -> str:
    return f"these {len(cohorts)} cohorts" if len(cohorts) > 1 else str(cohorts.cohort.iloc[0])


def _what_genes_add(cohorts: pd.DataFrame, binary: bool) -> list[str]:
    """Only cohorts with covariates can say whether the genes add to them."""
    if cohorts.p.isna().all():
        return ["The model has no gene score to test."]
    overall, adjusted = (
        _genes(cohorts, binary, _all_of(cohorts)),
        cohorts[cohorts.adjusted_for != ""],
    )
    if adjusted.empty:
        return [overall, "Without covariates, this does not say whether they add to age and stage."]
    if len(adjusted) == len(cohorts):
        return [overall]
    return [
        _genes(adjusted, binary, listed(list(adjusted.cohort))),
        "The other cohorts have no covariates.",
        overall,
    ]


def _accuracy(pooled: pd.Series, cohorts: pd.DataFrame, binary: bool) -> str:
    name = "AUROC" if binary else "C-index"
    own = f"the {name} is {interval(pooled.c_index, pooled.c_low, pooled.c_high)}"
    if np.isnan(pooled.gain):
        found = "beats" if pooled.c_low > 0.5 else "does not clearly beat"
        return f"The model {'is worse than' if pooled.c_high < 0.5 else found} chance: {own}."
    if pooled.gain_low > 0:
        found = "predicts better"
    elif pooled.gain_high < 0:
        found = "predicts worse"
    else:
        found = "does not predict clearly better" if pooled.gain > 0 else "predicts no better"
    change = interval(pooled.gain, pooled.gain_low, pooled.gain_high, "+")
    if cohorts.gain.isna().any():
        return (
            f"Over all, {own}. Where there are covariates, the model {found} than they do alone: "
            f"the {name} changes by {change}."
        )
    return (
        f"The model {found} than the covariates alone: {own}, against "
        f"{number(pooled.c_no_genes)}, a change of {change}."
    )


def _stronger_covariates(validation: Validation, cohorts: pd.DataFrame) -> list[str]:
    """The saved baseline can be a weak mark where a cohort has covariates that the model lacks."""
    own = set(validation.model.encoder_.columns)
    # A fit to the cohort itself has a small head start.
    ahead = cohorts.c_fitted_here > cohorts.c_index + cohorts.c_se
    beaten = cohorts[ahead & (cohorts.baseline == SAVED)]
    return [
        f"In {row.cohort} the cohort's own covariates ({row.adjusted_for}), fitted there, score "
        f"higher than the model: {number(row.c_fitted_here)} against {number(row.c_index)}."
        for row in beaten.itertuples()
        if not own.issuperset(validation.cohorts[row.cohort].covariates)
    ]


def _calibration(cohorts: pd.DataFrame) -> list[str]:
    ratios = cohorts.set_index("cohort").observed_expected.dropna()
    off = ratios[~ratios.between(1 / _MISCALIBRATED, _MISCALIBRATED)]
    if off.empty:
        return []
    where = f"in {listed(list(off.index))}" if len(cohorts) > 1 else "here"
    times = listed([f"{value:.2g}" for value in off])
    return [f"Its probabilities do not hold {where}: events were {times} times those expected."]


def validation_verdict(validation: Validation) -> str:
    binary, table = validation.model.binary, validation.table
    cohorts, pooled = table.iloc[:-1], table.iloc[-1]
    informative = min(pooled.events, pooled.patients - pooled.events) if binary else pooled.events
    if informative < LEAST_EVENTS or np.isnan(pooled.c_index):
        return "There are too few comparable events here to tell how well the model predicts."
    sentences = [*_what_genes_add(cohorts, binary), _accuracy(pooled, cohorts, binary)]
    if fitted_here := list(cohorts.cohort[cohorts.baseline == FITTED_HERE]):
        sentences.append(
            f"In {listed(fitted_here)}, that baseline was fitted to the cohort itself."
        )
    if pooled.ratio_heterogeneity_p < 0.05:
        clear = listed(list(cohorts.cohort[cohorts.ratio_low > 1])) or "none"
        sentences.append(
            f"The effect differs between cohorts by more than chance, and is clear in {clear}."
        )
    for first, second, count in validation.overlaps:
        sentences.append(
            f"{first} and {second} share {count:,} of their patients, whom the pooled figures "
            "count twice. Leave one of the two out."
        )
    sentences += _stronger_covariates(validation, cohorts)
    return " ".join(sentences + _calibration(cohorts))
