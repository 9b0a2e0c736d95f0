"""The cross-validation that goes with a trained model, and whether its genes earned their place."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.comparison import Comparison, Runner, Study
from oncograph.evaluation.splits import Split
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.models.survival.base import START_L2, SurvivalModel
from oncograph.models.survival.clinical import ClinicalCox
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.regression import schoenfeld_test

# Every gene model has a shrunken clinical part, which alone can beat the plain clinical model.
# Credit for that must not go to the genes.
SHRUNKEN = "clinical-shrunken"


@dataclass(frozen=True)
class Validation:
    """Each model's out-of-fold Harrell's C. Only patients of one fold form pairs."""

    model: str
    comparison: Comparison
    c_index: dict[str, Estimate]

    @property
    def folds(self) -> int:
        return len(self.comparison.studies[0].splits)

    def out_of_fold(self, model: str) -> pd.DataFrame:
        """A model's predictions, in the cohort's order."""
        rows = self.comparison.predictions
        patients = self.comparison.studies[0].cohort.X.index
        return rows[rows.model == model].set_index("patient").loc[patients]

    def gain_over(self, baseline: str) -> Estimate:
        return self.c_index[self.model] - self.c_index[baseline]


def cross_validate(
    cohort: Cohort, name: str, model: SurvivalModel, splits: list[Split], runner: Runner
) -> Validation:
    models: dict[str, Any] = {name: model}
    if cohort.covariates and name != "clinical":
        models["clinical"] = ClinicalCox(ties=model.ties)
        shrunken = ClinicalCox(ties=model.ties, l2=START_L2)
        models[SHRUNKEN] = model.without_genes() if isinstance(model, EnsembleCore) else shrunken
    comparison = runner.run([Study.of(cohort, models, splits)])
    comparison.require_every_fit()
    validation, outcome = Validation(name, comparison, {}), cohort.outcome
    fold = pd.factorize(validation.out_of_fold(name).split)[0]
    within = replace(outcome, stratum=outcome.stratum * len(splits) + fold)
    for one in models:
        risk = validation.out_of_fold(one).risk.to_numpy()
        validation.c_index[one] = harrell_c_estimate(within, risk)
    return validation


def clinical_effects(cohort: Cohort, model: ClinicalCox) -> tuple[pd.DataFrame, float]:
    """Hazard ratios with each term's test of proportional hazards, and the test of all terms."""
    covariates = model.encoder_.transform(cohort.X)
    each, overall = schoenfeld_test(covariates, cohort.outcome, model.ties)
    return model.hazard_ratios().assign(schoenfeld_p=np.asarray(each)), overall
