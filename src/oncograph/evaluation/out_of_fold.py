"""A trained model's out-of-fold scores as `Evidence`."""

from dataclasses import replace

import pandas as pd

from oncograph.cohort.endpoints import PER_YEAR
from oncograph.evaluation.evidence.evidence import LABEL_HORIZON, ROC_YEARS, Evidence
from oncograph.evaluation.evidence.genes import leading_genes
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES
from oncograph.evaluation.fits import NO_GENES_SUFFIX
from oncograph.evaluation.held_out import RISK_NO_GENES
from oncograph.evaluation.training import TrainingResult
from oncograph.models.inputs import ModelInputs


def _chances(result: TrainingResult, horizon: float, suffix: str) -> pd.DataFrame:
    """Of the event, by each time that the columns ending in `suffix` give."""
    scores, unit = result.risks, result.cohort.time_unit
    if result.cohort.binary:
        return pd.DataFrame({horizon: scores[f"risk{suffix}"]})
    times = {f"{years}y": years * PER_YEAR[unit] for years in ROC_YEARS} if unit else {}
    names = {
        time: f"survival_{name}{suffix}" for name, time in (times | {"at_horizon": horizon}).items()
    }
    return pd.DataFrame({time: 1 - scores[name] for time, name in names.items() if name in scores})


def training_evidence(result: TrainingResult, inputs: ModelInputs) -> Evidence:
    """`inputs` are all patients, as the final model read them."""
    cohort, scores, held_out = result.cohort, result.risks, result.held_out
    horizon = held_out.study.horizon if held_out and not cohort.binary else LABEL_HORIZON
    chances = {MODEL: _chances(result, horizon, "")}
    # Without covariates, the model without genes ranks nobody.
    if RISK_NO_GENES in scores and (result.verdict.uses_covariates or len(cohort.units) > 1):
        chances[NO_GENES] = _chances(result, horizon, NO_GENES_SUFFIX)
    else:
        scores = scores.drop(columns=RISK_NO_GENES, errors="ignore")
    evidence = Evidence.of(cohort, scores, chances, horizon)
    return replace(evidence, leading_genes=leading_genes(result.model, inputs))
