"""The ensemble for survival."""

from typing import ClassVar

import numpy as np
import pandas as pd

from oncograph.models.ensemble.core import ENSEMBLE_RANGES, EnsembleMixin
from oncograph.models.inputs import Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Array


@estimator
class Ensemble(EnsembleMixin, SurvivalModel):
    """The default survival model: a Bayesian average of linear Cox models.

    Its members differ in how much they expect of the genes and of the covariates, and each is
    weighted by how well it explains the training patients.

    Parameters
    ----------
    early_weight : float
        An event counts as the number at risk to this power. What was measured at diagnosis says
        most about the events that come soon after.
    """

    early_weight: float = 0.5

    ranges: ClassVar[Ranges] = SurvivalModel.ranges | ENSEMBLE_RANGES | {"early_weight": (0, 4)}

    def _event_weights(self, training: Training) -> Array:
        """They average 1 in each cohort, whatever its size and time unit."""
        weights = np.ones(len(training.outcome))
        for cohort in range(len(self.cohorts_)):
            rows = training.inputs.cohort == cohort
            if (own := training.outcome[rows]).event.any():
                emphasis = np.maximum(own.at_risk(own.time), 1) ** self.early_weight
                weights[rows] = emphasis / emphasis[own.event].mean()
        return weights

    def _fit(self, training: Training) -> None:
        likelihood = PartialLikelihood(training.outcome, self.ties, self._event_weights(training))
        self._fit_members(training, likelihood)

    def _fitting_details(self) -> list[str]:
        if not self.early_weight:
            return []
        return [f"Events were weighted by the number at risk to the power {self.early_weight}."]

    def gene_coefficients(self) -> pd.Series:
        """The log hazard for one unit of each gene's normal score.

        Returns
        -------
        pandas.Series
            By gene.
        """
        return pd.Series(self.gene_effects, self.used_genes)
