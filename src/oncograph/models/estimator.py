"""What every estimator has: covariates, and parameters that are checked."""

import typing
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from oncograph.cohort.samples import id_hashes
from oncograph.errors import InputError, examples
from oncograph.models.columns import CovariateEncoder, as_table, recognised_columns
from oncograph.models.reading import Reading
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class Model(BaseEstimator):  # type: ignore[misc]
    """`X` is a DataFrame with a row for each patient.

    Parameters
    ----------
    covariates : clinical columns of `X`. None takes the recognised ones, and `[]` takes none.
    endpoint : the name of the outcome, saved with the model.
    """

    covariates: Sequence[str] | None = None
    endpoint: str | None = None

    # Each numeric parameter's least and greatest value.
    ranges: ClassVar[dict[str, tuple[float, float]]] = {}

    # The parameters that tuning varies, each on a log scale between two values.
    search_space: ClassVar[dict[str, tuple[float, float]]] = {}

    @property
    def _label_columns(self) -> list[str]:
        """Columns of `X` that say which group a patient is in: neither genes nor covariates."""
        return []

    def check_parameters(self) -> None:
        for name, hint in typing.get_type_hints(type(self)).items():
            value = getattr(self, name)
            if typing.get_origin(hint) is Literal and value not in typing.get_args(hint):
                choices = examples(typing.get_args(hint), 10)
                raise InputError(f"{name} cannot be {value!r}. Choose among {choices}.")
            if hint is bool and not isinstance(value, bool | np.bool_):
                raise InputError(f"{name} cannot be {value!r}. Give true or false.")
            if name in self.ranges:
                least, most = self.ranges[name]
                kinds = (int, np.integer) if hint is int else (int, float, np.number)
                if not isinstance(value, kinds) or not least <= value <= most:
                    raise InputError(
                        f"{name} cannot be {value!r}. Give a {'whole ' * (hint is int)}number "
                        f"from {least:,} to {most:,}."
                    )

    def _start_fit(self, X: pd.DataFrame, y: Array) -> pd.DataFrame:
        """Check the parameters and the inputs, learn `encoder_`, and return `X` as a table."""
        self.check_parameters()
        X = as_table(X)
        if len(X) != len(y):
            raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
        asked = recognised_columns(X) if self.covariates is None else self.covariates
        names = [asked] if isinstance(asked, str) else asked
        self.encoder_ = CovariateEncoder.fit(X, [n for n in names if n not in self._label_columns])
        self.patient_hashes_ = np.sort(id_hashes(X.index))
        return X

    def trained_on(self, patients: pd.Index) -> Array:
        """Which of these ids are those of training patients."""
        return np.isin(id_hashes(patients), self.patient_hashes_)

    def predict_risk(self, X: pd.DataFrame, reading: Reading | None) -> Array:
        """Each patient's risk. `reading` is told how the samples compare with the training data.

        With None, the patients are known to come from the training files, and nothing is checked.
        """
        raise NotImplementedError
