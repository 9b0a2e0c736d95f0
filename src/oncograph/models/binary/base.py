"""What all models of a yes/no outcome share: known cohorts, covariates and probabilities."""

from dataclasses import field
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import ClassifierMixin
from threadpoolctl import threadpool_limits

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.labels import encode_labels
from oncograph.errors import FitError, InputError, examples
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.models.parameters import estimator
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array, Outcome
from oncograph.vocabulary.cancers import cancer_code

# Terms from 0 to 1 are stretched by this, so that a ridge of 1 barely shrinks them.
_CLINICAL_SCALE = 2.0


def fit_logistic(design: Array, labels: Array) -> Array:
    """The intercept, then the coefficients, under a ridge of 1."""
    from sklearn.linear_model import LogisticRegression

    if not design.shape[1]:
        return np.log([labels.mean() / (1 - labels.mean())])
    tolerance = 1e-5 if design.dtype == np.float32 else 1e-6
    with threadpool_limits(1, "blas"):  # NumPy's threads and SciPy's would fight for the cores
        fit = LogisticRegression(tol=tolerance, max_iter=2000).fit(design, labels)
    return np.concatenate([fit.intercept_, fit.coef_[0]]).astype(float)


@estimator
class BinaryModel(ClassifierMixin, Model):  # type: ignore[misc]
    """A model of the log odds. A column `cohort` in `X` says which cancer each patient has.

    Parameters
    ----------
    scaling : {"within-cohort", "pooled"}
        Genes become normal scores of their training ranks. "within-cohort" ranks each cohort
        apart, so that neither its scale nor its cancer shows in the genes. "pooled" ranks all
        together, as the paper does; cohorts on different scales are still ranked apart.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted.
    labels_ : list
        The label that means no, and the one that means yes. `risk` is the chance of the second.
    """

    scaling: Literal["within-cohort", "pooled"] = "within-cohort"

    labels_: list[Any] = field(init=False)
    cohort_shares_: Array = field(init=False)

    binary: ClassVar[bool] = True

    def without_genes(self) -> Model:
        """Logistic regression on cancer type and the covariates."""
        from oncograph.models.binary.logistic import ClinicalLogistic

        return ClinicalLogistic(
            covariates=self.covariates, endpoint=self.endpoint, cohort_name=self.cohort_name
        )

    def _preprocessor(self) -> GenePreprocessor:
        preprocessor = super()._preprocessor()
        preprocessor.together = self.scaling == "pooled"
        return preprocessor

    def _read_outcome(self, X: pd.DataFrame, y: Any, cohort: Array) -> Outcome:
        given = np.asarray(y)
        if given.dtype.names or given.ndim > 1 or pd.isna(given).any():
            raise InputError("y must hold one of two labels, such as 0 or 1, for each patient.")
        if len(np.unique(given)) < 2:
            raise FitError("The training patients are of one class only. A model needs both.")
        positive = None
        if isinstance(self.endpoint, Endpoint) and given.dtype.kind not in "biuf":
            positive = self.endpoint.positive
        is_yes = np.asarray(encode_labels(pd.Series(given, name="y"), positive)[0] == 1)
        self.labels_ = [given[~is_yes][:1].tolist()[0], given[is_yes][:1].tolist()[0]]
        self.cohort_shares_ = np.bincount(cohort) / len(cohort)
        return Outcome.of_labels(is_yes, cohort)

    def _new_outcome(self, X: pd.DataFrame, y: Any) -> Outcome:
        given = np.asarray(y)
        return super()._new_outcome(
            X, given if given.dtype.kind in "biuf" else given == self.labels_[1]
        )

    def _place_of(self, cohort: str) -> int:
        """A cohort is known by its name or, failing that, by the TCGA code in its name."""
        if cohort in self.cohorts_ or (code := cancer_code(cohort)) is None:
            return super()._place_of(cohort)
        alike = [place for place, name in enumerate(self.cohorts_) if cancer_code(name) == code]
        return alike[0] if len(alike) == 1 else -1

    def _require_known_cohorts(self, X: pd.DataFrame, cohort: Array) -> None:
        if (cohort < 0).any():
            given = examples(X[COHORT][cohort < 0]) if COHORT in X else "of these patients"
            raise InputError(
                f"The model has not seen the cohort {given}; it knows {examples(self.cohorts_, 40)}"
                ". If the patients belong to one of those, name it with --cohort."
            )

    def _clinical_terms(self, inputs: ModelInputs, *, cancer_type: bool = True) -> Array:
        """Centred covariates and cohort indicators. An unseen cohort is the average one."""
        encoder, cohort = self.encoder_, inputs.cohort
        terms = [encoder.min_max(inputs.covariates) - encoder.min_max(encoder.mean)]
        if cancer_type and len(self.cohorts_) > 1:
            indicators = np.eye(len(self.cohorts_))[cohort] - self.cohort_shares_
            terms.append(indicators * (cohort >= 0)[:, None])
        return np.asarray(_CLINICAL_SCALE * np.hstack(terms))

    def _to_risk(self, score: Array) -> Array:
        return np.asarray(expit(score))

    @property
    def classes_(self) -> Array:
        return np.array(sorted(self.labels_))

    @property
    def _yes_comes_last(self) -> bool:
        return bool(self.labels_ == sorted(self.labels_))

    @property
    def coef_(self) -> Array:
        # As in scikit-learn, one row, for the last of `classes_`.
        return np.atleast_2d(super().coef_ if self._yes_comes_last else -super().coef_)

    def predict_proba(self, X: pd.DataFrame, **options: Any) -> Array:
        """The probability of each class.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        ndarray of shape (patients, 2)
            In the order of `classes_`.
        """
        risk = self._assessed(X, options).table.risk.to_numpy()
        return np.column_stack([1 - risk, risk] if self._yes_comes_last else [risk, 1 - risk])

    def predict(self, X: pd.DataFrame, **options: Any) -> Array:
        """The likelier label.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        **options
            As for `assess`.

        Returns
        -------
        ndarray of shape (patients,)
        """
        likelier = self.predict_proba(X, **options).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def score(self, X: pd.DataFrame, y: Any) -> float:
        """The AUROC.

        Parameters
        ----------
        X : DataFrame of shape (patients, columns)
        y : array of shape (patients,)

        Returns
        -------
        float
        """
        probability = self.blind_to(X, y).predict_proba(X)[:, 1]
        return harrell_c(Outcome.of_labels(np.asarray(y) == self.classes_[1]), probability)
