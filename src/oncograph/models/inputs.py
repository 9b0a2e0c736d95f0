"""What a model is given to learn from and to score, and what it gives back for new patients."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from oncograph.models.sharing import SharedWork
from oncograph.stats.outcome import Array, Outcome

if TYPE_CHECKING:
    from oncograph.models.estimator import Model

T = TypeVar("T")


def patient_blocks(patients: int, size: int = 256) -> list[slice]:
    return [slice(start, start + size) for start in range(0, patients, size)]


@dataclass(frozen=True)
class ModelInputs:
    """Some patients as numbers, with nothing missing.

    Attributes
    ----------
    patients : pandas.Index
    covariates : ndarray of shape (patients, terms)
    cohort : ndarray of shape (patients,)
        Each patient's place in the model's `cohorts_`, or -1 for a cohort that it has not seen.
    genes : ndarray of shape (patients, genes)
        The scaled `used_genes`, in float32. A typical patient has zeros.
    """

    patients: pd.Index
    covariates: Array
    cohort: Array
    genes: Array

    def __len__(self) -> int:
        return len(self.patients)

    def __getitem__(self, rows: Array | slice) -> "ModelInputs":
        return ModelInputs(*(values[rows] for values in vars(self).values()))

    def blocks(self, size: int = 256) -> Iterator["ModelInputs"]:
        return (self[rows] for rows in patient_blocks(len(self), size))

    def weighted_genes(self, effects: Array) -> Array:
        """In float64, so that rounding cannot make a score depend on the rest of its batch."""
        return np.asarray(np.einsum("pg,g->p", self.genes, effects.astype(float)))

    def with_typical_genes(self) -> "ModelInputs":
        return replace(self, genes=np.zeros_like(self.genes))

    def numbered(self, values: Array, name: str) -> pd.DataFrame:
        """A table of (patients, any) values, with columns such as "node 1"."""
        columns = [f"{name} {number + 1}" for number in range(values.shape[1])]
        return pd.DataFrame(values, self.patients, columns)


@dataclass(frozen=True)
class Training:
    """The training patients. Yes/no labels are the `event` of `outcome`.

    `gene_key` names, by value, all that `inputs.genes` depends on beside `X`.
    """

    X: pd.DataFrame
    inputs: ModelInputs
    outcome: Outcome
    work: SharedWork
    gene_key: Hashable

    @property
    def labels(self) -> Array:
        return self.outcome.event.astype(int)

    @cached_property
    def centred(self) -> Array:
        """The genes, less their means."""
        return np.asarray(self.inputs.genes - self.inputs.genes.mean(axis=0))

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        """Share a step on the genes with other models. `key` must name all else that it uses."""
        return self.work.once((self.gene_key, key), build)


@dataclass(frozen=True)
class Assessment:
    """What a model makes of some new patients.

    Attributes
    ----------
    table : DataFrame
        A row for each patient: `risk` and `gene_score`, whatever else the model gives, and the
        columns that say how far to trust them, such as `unlike_training` and `training_patient`.
    notes : list of str
        What was converted, imputed or harmonised, a sentence or two each.
    inputs : ModelInputs
        The patients as the model read them.
    depend_on_each_other : bool
        Whether the samples were harmonised as a cohort.
    model : estimator
        What scored them: the model, without any study of its atlas that holds them.
    """

    table: pd.DataFrame
    notes: list[str]
    inputs: ModelInputs
    depend_on_each_other: bool
    model: "Model"
