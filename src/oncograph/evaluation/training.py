"""Everything that `train` learns of a model: one path for survival and for a yes/no outcome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.errors import FitError
from oncograph.evaluation.evidence.effects import covariate_terms
from oncograph.evaluation.held_out import HeldOut
from oncograph.evaluation.verdict import Verdict
from oncograph.models.estimator import Model
from oncograph.models.survival.clinical import ClinicalCox
from oncograph.stats.cox import Ties
from oncograph.stats.regression import schoenfeld_test

# Cross-validation is repeated until about this many predictions have been made. In a larger
# cohort, the choice of folds no longer matters.
_PREDICTIONS, _MOST_REPEATS = 1200, 5


def usual_repeats(cohort: Cohort) -> int:
    return min(math.ceil(_PREDICTIONS / len(cohort.X)), _MOST_REPEATS)


@dataclass(frozen=True)
class ClinicalEffects:
    """Hazard ratios with each term's test of proportional hazards, and the test of all terms."""

    table: pd.DataFrame
    schoenfeld_p: float
    separated: bool


@dataclass(frozen=True)
class TrainingResult:
    """`held_out` is None without cross-validation. `cohorts_left_out` is for pooled survival."""

    cohort: Cohort
    name: str
    model: Model
    held_out: HeldOut | None
    cohorts_left_out: HeldOut | None
    verdict: Verdict
    reference_levels: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def risks(self) -> pd.DataFrame:
        """A row for each patient: out of fold if there is `held_out`, and else as trained."""
        if self.held_out:
            return self.held_out.out_of_fold(self.name)
        return self.model.risks(self.model.held_out_inputs(self.cohort.X))

    @property
    def _ties(self) -> Ties:
        ties: Ties = self.model.get_params().get("ties", "efron")
        return ties

    @cached_property
    def risk_schoenfeld_p(self) -> float:
        return schoenfeld_test(self.risks[["risk"]].to_numpy(), self.cohort.outcome, self._ties)[1]

    @cached_property
    def clinical_effects(self) -> ClinicalEffects | None:
        """Of one Cox model on the covariates; None for a yes/no outcome, or without covariates."""
        cohort = self.cohort
        if cohort.binary:
            return None
        X, covariates = cohort.X.drop(columns=cohort.genes), cohort.covariates
        for terms in covariate_terms(X[list(self.reference_levels)], self.reference_levels):
            X, covariates = X.join(terms), [*covariates, *terms]
        model = ClinicalCox(strata=cohort.strata, ties=self._ties)
        if self.name == "clinical":
            model.set_params(**self.model.get_params())
        model.set_params(covariates=[c for c in covariates if c not in self.reference_levels])
        try:
            model.fit(X, cohort.y)
        except FitError:  # no covariate, or none that varies within a stratum
            return None
        each, overall = schoenfeld_test(model.encoder_.transform(X), cohort.outcome, model.ties)
        table = model.hazard_ratios().assign(schoenfeld_p=np.asarray(each))
        return ClinicalEffects(table, overall, model.cox_.separated)
