"""What each column of `X` is, told by its dtype, which survives a join or a copy.

Genes are float32 and recognised covariates float64. Other covariates are pandas' `Float64` or
`category`, and the columns of strata and cohorts are text.
"""

from collections.abc import Mapping

import pandas as pd

from oncograph.cohort.covariates import RECOGNISED
from oncograph.errors import InputError, examples


def _as_text(cells: pd.Series) -> pd.Series:
    def spelled(cell: object) -> str:
        return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)

    return cells.astype(object).map(spelled, na_action="ignore")


def _as_covariate(name: str, cells: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(cells):
        return _as_text(cells).astype("category")
    return cells.astype("float64" if name in RECOGNISED else "Float64")


def with_clinical_columns(
    genes: pd.DataFrame, covariates: Mapping[str, pd.Series], labels: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """`X`: the genes, then the covariates, then the `labels` of strata and cohorts."""
    if clashes := {*covariates, *labels}.intersection(genes.columns):
        raise InputError(f"{examples(clashes)} names a gene too. Rename the clinical column.")
    X = genes.copy(deep=False)
    for name, cells in covariates.items():
        X[name] = _as_covariate(name, cells.reindex(X.index))
    for name, cells in labels.items():
        X[name] = _as_text(cells.reindex(X.index))
    return X
