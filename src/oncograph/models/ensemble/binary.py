"""The ensemble for a yes/no outcome."""

from typing import ClassVar

import numpy as np

from oncograph.models.binary.base import BinaryModel
from oncograph.models.ensemble.core import ENSEMBLE_RANGES, EnsembleMixin
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.outcome import Array


@estimator
class EnsembleClassifier(EnsembleMixin, BinaryModel):  # type: ignore[override]
    """The default model of a yes/no outcome: a Bayesian average of logistic models.

    Cancers share the genes' effects. Each has its own intercept, and its own departure from the
    covariates' common effects.
    """

    components: int = 200

    ranges: ClassVar[Ranges] = BinaryModel.ranges | ENSEMBLE_RANGES

    def _cohort_indicators(self, inputs: ModelInputs) -> Array:
        """An unseen cohort is the average one."""
        known = np.eye(len(self.cohorts_))[inputs.cohort]
        return np.where((inputs.cohort >= 0)[:, None], known, self.cohort_shares_)

    def _fit(self, training: Training) -> None:
        likelihood = LogisticLikelihood(training.labels)
        self._fit_members(self, training, likelihood, np.ones(len(self.used_genes)))
