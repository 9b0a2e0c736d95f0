"""What all models of a yes/no outcome share: known cohorts, covariates and probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from oncograph.cohort.cancers import COHORT, cancer_code
from oncograph.errors import FitError, InputError, examples
from oncograph.models.columns import as_table
from oncograph.models.estimator import Model
from oncograph.models.reading import Reading
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array, Outcome

# Terms from 0 to 1 are stretched by this, so that a ridge of 1 barely shrinks them.
_CLINICAL_SCALE = 2.0


def fit_logistic(design: Array, labels: Array) -> Array:
    """The intercept, then the coefficients, under a ridge of 1."""
    from sklearn.linear_model import LogisticRegression

    if not design.shape[1]:
        return np.log([labels.mean() / (1 - labels.mean())])
    with threadpool_limits(1, "blas"):  # NumPy's threads and SciPy's would fight for the cores
        fit = LogisticRegression(tol=1e-6, max_iter=2000).fit(design, labels)
    return np.concatenate([fit.intercept_, fit.coef_[0]]).astype(float)


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryModel(ClassifierMixin, Model):  # type: ignore[misc]
    """`y` holds 0/1 labels. A column `cohort` in `X` says which cancer each patient has."""

    @property
    def _label_columns(self) -> list[str]:
        return [COHORT]

    def _fit(self, X: pd.DataFrame, cohort: Array, labels: Array) -> None:
        """`cohort` holds each patient's place in `cohorts_`."""
        raise NotImplementedError

    def _logit(self, X: pd.DataFrame, cohort: Array, reading: Reading | None) -> Array:
        """Here `cohort` is -1 for a cancer that was left out of training."""
        raise NotImplementedError

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        X, labels = self._start_fit(X, y), np.asarray(y)
        if labels.dtype.names or labels.ndim > 1 or not np.isin(labels, (0, 1)).all():
            raise InputError("y must hold a label of 0 or 1 for each patient.")
        if len(np.unique(labels)) < 2:
            raise FitError("The training patients are of one class only. A model needs both.")
        self.cohorts_ = list(X[COHORT].astype(str).unique()) if COHORT in X else [""]
        cohort = self._cohort_of(X)
        self.cohort_shares_ = np.bincount(cohort) / len(cohort)
        self._fit(X, cohort, labels.astype(int))
        self.classes_ = np.array([0, 1])
        return self

    def _cohort_of(self, X: pd.DataFrame) -> Array:
        """A cohort is known by its name or, failing that, by the TCGA code in its name."""
        if COHORT not in X or self.cohorts_ == [""]:
            return np.full(len(X), 0 if len(self.cohorts_) == 1 else -1)

        def place(name: str) -> int:
            if name in self.cohorts_:
                return self.cohorts_.index(name)
            code = cancer_code(name)
            alike = [n for n, known in enumerate(self.cohorts_) if cancer_code(known) == code]
            if code is None:  # a name that says nothing can only be the model's sole cohort
                return 0 if len(self.cohorts_) == 1 else -1
            return alike[0] if len(alike) == 1 else -1

        names = X[COHORT].astype(str)
        return np.asarray(names.map({name: place(name) for name in names.unique()}), int)

    def _clinical_terms(self, X: pd.DataFrame, cohort: Array, *, cancer_type: bool = True) -> Array:
        """Centred covariates and cohort indicators. An unseen cohort is the average one."""
        encoder = self.encoder_
        terms = [encoder.min_max(encoder.transform(X)) - encoder.min_max(encoder.mean)]
        if cancer_type and len(self.cohorts_) > 1:
            indicators = np.eye(len(self.cohorts_))[cohort] - self.cohort_shares_
            terms.append(indicators * (cohort >= 0)[:, None])
        return np.asarray(_CLINICAL_SCALE * np.hstack(terms))

    def _with_cohorts(self, X: pd.DataFrame, reading: Reading | None) -> tuple[pd.DataFrame, Array]:
        check_is_fitted(self, "classes_")
        X = as_table(X)
        cohort = self._cohort_of(X)
        if reading and (cohort < 0).any():
            given = examples(X[COHORT][cohort < 0]) if COHORT in X else "of these patients"
            raise InputError(
                f"The model has not seen the cohort {given}; it knows {examples(self.cohorts_, 40)}"
                ". If the patients belong to one of those, name it with --cohort."
            )
        return X, cohort

    def predict_risk(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        return np.asarray(expit(self._logit(*self._with_cohorts(X, reading), reading)))

    def predict_proba(self, X: pd.DataFrame) -> Array:
        """The probabilities of 0 and of 1, shape (patients, 2)."""
        with Reading() as reading:
            risk = self.predict_risk(X, reading)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: pd.DataFrame) -> Array:
        """The likelier label."""
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def score(self, X: pd.DataFrame, y: Array) -> float:
        """The AUROC."""
        return harrell_c(Outcome.of_labels(y), self.predict_proba(X)[:, 1])
