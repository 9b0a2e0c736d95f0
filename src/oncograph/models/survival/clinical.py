"""The Cox model on covariates alone: the mark that genes have to beat."""

from dataclasses import field
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.utils.validation import check_is_fitted

from oncograph.errors import FitError
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array
from oncograph.stats.regression import CoxFit, fit_cox


@estimator
class ClinicalCox(SurvivalModel):
    """Cox regression on the covariates, with unknown values set to the training mean.

    It reads no genes, so the parameters about them have no effect.

    Parameters
    ----------
    l2 : float
        A ridge penalty on the standardised coefficients. At 0 the fit equals R's `coxph`.
    """

    l2: float = 0.0

    cox_: CoxFit = field(init=False)

    ranges: ClassVar[Ranges] = SurvivalModel.ranges | {"l2": (0, 1e9)}

    @property
    def family(self) -> str:
        return "clinical"

    @property
    def uses_genes(self) -> bool:
        return False

    def describe(self) -> str:
        return f"{'ridge ' if self.l2 else ''}Cox regression on the covariates"

    def _fit(self, training: Training) -> None:
        if not self.encoder_.terms:
            raise FitError("The clinical model has no covariate. Name some with --covariates.")
        self.cox_ = fit_cox(training.inputs.covariates, training.outcome, self.ties, self.l2)

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return np.asarray((inputs.covariates * self.cox_.coefficients).sum(axis=1))

    def hazard_ratios(self) -> pd.DataFrame:
        """Each term's hazard ratio for one unit, with Wald's 95% interval and p-value.

        Returns
        -------
        DataFrame
            The columns `covariate`, `hazard_ratio`, `ci_low`, `ci_high` and `p`. A term that the
            others already determine has NaN throughout.
        """
        check_is_fitted(self)
        error = np.sqrt(np.diag(self.cox_.covariance))
        beta = np.where(np.isnan(error), np.nan, self.cox_.coefficients)
        with np.errstate(over="ignore"):
            return pd.DataFrame(
                {
                    "covariate": self.encoder_.terms,
                    "hazard_ratio": np.exp(beta),
                    "ci_low": np.exp(beta - Z_95 * error),
                    "ci_high": np.exp(beta + Z_95 * error),
                    "p": 2 * ndtr(-np.abs(beta / error)),
                }
            )
