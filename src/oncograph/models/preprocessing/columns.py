"""The columns of `X`: which are genes, which are covariates, and which only label patients.

A column's role is told by its name and its dtype, both of which survive a join or a copy.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import clinical_headings, recognised_name
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text, to_numbers
from oncograph.stats.outcome import Array

# With more `Float64` columns than this, the whole table was converted, and the dtype marks nothing.
_MOST_MARKED = 100
# A text column with no more different numbers than this holds codes, such as those of batches.
_MOST_CODES = 12


def as_table(X: Any) -> pd.DataFrame:
    """Columns without names become x0, x1 and so on, which no one takes for Entrez ids."""
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    if isinstance(table.columns, pd.RangeIndex):
        table = table.add_prefix("x")
    elif table.columns.inferred_type != "string":
        table = table.rename(columns=str)
    if not len(table):
        raise InputError("X has no patients.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise InputError(f"X has duplicate columns: {examples(repeated)}. Keep one of each.")
    return table


@lru_cache(maxsize=4)
def _clinical_headings(columns: tuple[str, ...]) -> frozenset[str]:
    return frozenset(clinical_headings(columns))


def _other_dtypes(X: pd.DataFrame) -> dict[str, Any]:
    """The columns that are not plain floats, with their dtypes."""
    dtypes = X.dtypes
    others = dtypes[dtypes.to_numpy() != np.dtype(np.float32)]
    return dict(others[others.to_numpy() != np.dtype(float)])


def _marked_covariates(X: pd.DataFrame) -> list[str]:
    """`read_cohort` gives the user's own covariates the dtype `Float64` or `category`."""
    dtypes = _other_dtypes(X)
    numbers = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.Float64Dtype)]
    if len(numbers) > _MOST_MARKED or len(dtypes) == X.shape[1]:
        numbers = []
    return numbers + [n for n, dtype in dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]


def default_covariates(X: pd.DataFrame) -> list[str]:
    """The columns that have a recognised heading, or that their dtype marks as covariates."""
    columns, marked = X.columns.tolist(), _marked_covariates(X)
    clinical = _clinical_headings(tuple(columns))
    return [
        name
        for name in columns
        if (bool(recognised_name(name)) if name in clinical else name in marked)
    ]


def gene_columns(X: pd.DataFrame, others: Sequence[str]) -> list[str]:
    """The columns of numbers, without `others` and those that are marked or headed as clinical."""
    columns = X.columns.tolist()
    words = [
        name
        for name, dtype in _other_dtypes(X).items()
        if dtype.kind not in "iuf" and not _holds_numbers(X[name])
    ]
    clinical = _clinical_headings(tuple(columns)).union(others, _marked_covariates(X))
    for name in words:
        numbers = to_numbers(X[name])
        if name not in clinical and numbers.nunique() > max(_MOST_CODES, len(X) / 2):
            raise InputError(
                f"The column {name!r} holds numbers as text, so it may be a gene or a label. "
                "Convert it to numbers, name it in `covariates`, or drop it."
            )
    clinical = clinical.union(words)
    return [name for name in columns if name not in clinical]


def _holds_numbers(cells: pd.Series) -> bool:
    # A table of objects, as a transpose leaves it, still holds numbers.
    return cells.infer_objects().dtype.kind in "iuf"


def gene_values(X: pd.DataFrame, genes: Sequence[str]) -> Array:
    """Float32, shape (genes, patients). It may be a view of `X`, so it must not be changed."""
    if X.columns[: len(genes)].tolist() == list(genes):  # as `read_cohort` lays them out
        table = X.iloc[:, : len(genes)]
    else:
        table = X.iloc[:, X.columns.get_indexer(genes)]
    # Naming the missing value makes pandas copy, which plain floats have no need of.
    missing = {"na_value": np.nan} if _other_dtypes(table) else {}
    values = np.ascontiguousarray(table.to_numpy(np.float32, **missing).T)
    if np.isinf(values).any():
        raise InputError("Some expression values are infinite. Take log2(x + 1), not log2(x).")
    return values


def column(X: pd.DataFrame, name: str) -> pd.Series:
    if name not in X:
        raise InputError(
            f"The model needs the clinical column {name!r}, which is absent. Add it; cells may "
            "be empty where the value is unknown."
        )
    return X[name]


def labels(cells: pd.Series) -> pd.Series:
    """Category labels that do not depend on case, or on whether 2 was read as 2.0."""
    return known_text(cells).map(lambda text: text.lower().removesuffix(".0"), na_action="ignore")
