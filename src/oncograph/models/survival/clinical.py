"""The Cox model on covariates alone: the mark that genes have to beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.utils.validation import check_is_fitted

from oncograph.errors import FitError
from oncograph.models.reading import Reading
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.curves import Z_95
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.regression import fit_cox


@dataclass(kw_only=True, eq=False, repr=False)
class ClinicalCox(SurvivalModel):
    """Cox regression on the covariates, with unknown values set to the training mean.

    `l2` is a ridge penalty on the standardised coefficients. At 0 the fit equals R's `coxph`.
    """

    l2: float = 0.0

    ranges: ClassVar[dict[str, tuple[float, float]]] = {"l2": (0, 1e9)}

    def _fit(self, X: pd.DataFrame, covariates: Array, outcome: Outcome) -> Array:
        if not covariates.shape[1]:
            raise FitError("The clinical model has no covariate. Name some with --covariates.")
        self.cox_ = fit_cox(covariates, outcome, self.ties, self.l2)
        return self._risk(X, covariates, None)

    def _risk(self, X: pd.DataFrame, covariates: Array, reading: Reading | None) -> Array:
        return np.asarray((covariates * self.cox_.coefficients).sum(axis=1))

    def hazard_ratios(self) -> pd.DataFrame:
        """Each term's hazard ratio for one unit, with Wald's 95% interval and p-value.

        A term that the others already determine has NaN throughout.
        """
        check_is_fitted(self, "cox_")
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
