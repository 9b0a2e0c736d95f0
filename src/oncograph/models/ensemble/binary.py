"""The ensemble for a yes/no outcome."""

import re
from typing import ClassVar

import numpy as np

from oncograph.cohort.endpoints import Endpoint
from oncograph.models.binary.base import BinaryModel
from oncograph.models.ensemble.core import ENSEMBLE_RANGES, EnsembleMixin
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.outcome import Array

_HARM = re.compile(
    r"(?i)^(?!.*(free|non?[\W_]))(.*(metasta|new.tumou?r|relaps|recur|progress|death|dead))"
)


@estimator
class EnsembleClassifier(EnsembleMixin, BinaryModel):
    """The default model of a yes/no outcome: a Bayesian average of logistic models.

    Cancers share the genes' effects. Each has its own intercept, and its own departure from the
    covariates' common effects.
    """

    components: int = 200

    ranges: ClassVar[Ranges] = BinaryModel.ranges | ENSEMBLE_RANGES
    # Odds ratios lie further from 1 than hazard ratios do.
    atlas_scale: ClassVar[float] = 1.5

    def _cohort_indicators(self, inputs: ModelInputs) -> Array:
        """An unseen cohort is the average one."""
        known = np.eye(len(self.cohorts_))[inputs.cohort]
        return np.where((inputs.cohort >= 0)[:, None], known, self.cohort_shares_)

    @property
    def _event_is_harm(self) -> bool:
        """A label such as response is good news, and one such as a subtype is neither."""
        name = self.endpoint.name if isinstance(self.endpoint, Endpoint) else self.endpoint
        return bool(_HARM.search(name or ""))

    def _fit(self, training: Training) -> None:
        self._fit_members(training, LogisticLikelihood(training.labels))
