"""What a validation found, in words."""

import numpy as np
import pandas as pd

from oncograph.errors import listed
from oncograph.evaluation.evidence.effects import ratio_name
from oncograph.evaluation.external import Validation
from oncograph.evaluation.external_cohort import SAVED
from oncograph.evaluation.verdict import LEAST_EVENTS
from oncograph.report.page import interval, number, ratio

# Observed over expected events, or its inverse, past which probabilities are called wrong.
_MISCALIBRATED = 1.5


def _genes(pooled: pd.Series, cohorts: pd.DataFrame, binary: bool) -> str:
    value, adjusted = pooled[ratio_name(binary)], cohorts.adjusted_for != ""
    if np.isnan(value):
        return "The model uses no genes."
    if pooled.ratio_high < 1:
        found = "The gene score points the wrong way"
    elif adjusted.any():
        found = f"The genes {'add' if pooled.genes_add else 'add nothing clear'} to the covariates"
    else:
        found = (
            f"The genes {'predict' if pooled.genes_add else 'do not clearly predict'} the outcome"
        )
    where, kind = f"in {cohorts.cohort.iloc[0]}", ["adjusted"] if adjusted.any() else []
    if len(cohorts) > 1:
        where, kind = f"in these {len(cohorts)} cohorts", ["pooled", *kind]
    name = " ".join([*kind, ratio_name(binary).replace("_", " ")])
    words = (
        f"{found} {where}: the {name} for one SD of the gene score is {ratio(value)} "
        f"(95% interval {ratio(pooled.ratio_low)} to {ratio(pooled.ratio_high)})."
    )
    if not adjusted.any():
        return f"{words} Without covariates, this does not say whether they add to age and stage."
    if not adjusted.all():
        return f"{words} There are no covariates in {listed(list(cohorts.cohort[~adjusted]))}."
    return words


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
    against = f", against {number(pooled.c_no_genes)}" if cohorts.c_no_genes.notna().all() else ""
    return f"The model {found} than the covariates alone: {own}{against}, a change of {change}."


def _stronger_covariates(validation: Validation, cohorts: pd.DataFrame) -> list[str]:
    """The saved baseline can be a weak mark where a cohort has covariates that the model lacks."""
    own = set(validation.model.encoder_.columns)
    beaten = cohorts[(cohorts.baseline == SAVED) & (cohorts.c_fitted_here > cohorts.c_index)]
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
    sentences = [_genes(pooled, cohorts, binary), _accuracy(pooled, cohorts, binary)]
    if pooled.ratio_heterogeneity_p < 0.05:
        sentences.append("The genes' effect differs between cohorts by more than chance.")
    sentences += _stronger_covariates(validation, cohorts)
    return " ".join(sentences + _calibration(cohorts))
