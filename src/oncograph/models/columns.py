"""The columns of `X`: which are genes, and covariates and strata as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import clinical_headings, encode, recognised_name
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text, to_numbers
from oncograph.stats.outcome import Array

MOST_LEVELS = 50


def as_table(X: pd.DataFrame) -> pd.DataFrame:
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    if table.columns.inferred_type != "string":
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


def recognised_columns(X: pd.DataFrame) -> list[str]:
    """The covariates that `read_cohort` chose, and any other with a recognised heading."""
    columns, chosen = X.columns.tolist(), X.attrs.get("covariates", ())
    clinical = _clinical_headings(tuple(columns))
    return [c for c in columns if c in chosen or (c in clinical and recognised_name(c))]


def gene_columns(X: pd.DataFrame, others: Sequence[str | None]) -> list[str]:
    """All columns but `others` and those that `read_cohort` or their heading marks as clinical."""
    columns = X.columns.tolist()
    clinical = _clinical_headings(tuple(columns)).union(others, X.attrs.get("clinical", ()))
    return [name for name in columns if name not in clinical]


def gene_values(X: pd.DataFrame, genes: Sequence[str]) -> Array:
    """Float32, shape (genes, patients)."""
    table = X.iloc[:, X.columns.get_indexer(genes)]
    try:
        values = np.ascontiguousarray(table.to_numpy(np.float32, na_value=np.nan).T)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"There is text in the gene columns {examples(table.select_dtypes(exclude='number'))}. "
            "Name such columns in `covariates`, or drop them."
        ) from error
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


def _numbers(name: str, cells: pd.Series) -> pd.Series:
    if kind := recognised_name(name):
        numbers, unread = encode(kind, cells)
    else:
        numbers = to_numbers(cells)
        unread = known_text(cells[numbers.isna()]).dropna()
    if len(unread):
        raise InputError(f"{name!r} holds {examples(unread)}, which is no {name}. Recode that.")
    return numbers


@dataclass(frozen=True)
class CovariateEncoder:
    """Covariates as numbers, with the training mean for what is unknown.

    A column of categories has `levels`: each but the first, the commonest, gets an indicator.
    """

    columns: list[str]
    levels: dict[str, list[str]]
    mean: Array
    lowest: Array
    highest: Array

    @classmethod
    def fit(cls, X: pd.DataFrame, columns: Sequence[str]) -> "CovariateEncoder":
        levels = {}
        for name in columns:
            cells = column(X, name)
            if not recognised_name(name) and known_text(cells).count() > to_numbers(cells).count():
                counts = labels(cells).value_counts().sort_index()
                levels[name] = counts.sort_values(ascending=False, kind="stable").index.tolist()
                if len(counts) > MOST_LEVELS:
                    raise InputError(
                        f"{name!r} has over {MOST_LEVELS} categories. Merge some, or leave it out."
                    )
        empty = np.empty(0)
        table = pd.DataFrame(cls(list(columns), levels, empty, empty, empty).raw(X))
        summary = (table.mean(), table.min(), table.max())
        return cls(list(columns), levels, *(part.fillna(0).to_numpy(float) for part in summary))

    @property
    def terms(self) -> list[str]:
        terms = []
        for name in self.columns:
            first, *others = self.levels.get(name, [None])
            terms += [name] if first is None else [f"{name}: {one} vs {first}" for one in others]
        return terms

    def raw(self, X: pd.DataFrame) -> Array:
        parts = [np.empty((len(X), 0))]
        for name in self.columns:
            if name in self.levels:
                # A category that training never saw is as good as unknown.
                code = pd.Index(self.levels[name]).get_indexer(labels(column(X, name)))[:, None]
                parts.append(
                    np.where(code < 0, np.nan, code == np.arange(1, len(self.levels[name])))
                )
            else:
                parts.append(_numbers(name, column(X, name)).to_numpy(float)[:, None])
        return np.hstack(parts)

    def unknown(self, X: pd.DataFrame) -> Array:
        """How many of each patient's terms are imputed."""
        return np.asarray(np.isnan(self.raw(X)).sum(axis=1))

    def transform(self, X: pd.DataFrame) -> Array:
        raw = self.raw(X)
        return np.where(np.isnan(raw), self.mean, raw)

    def min_max(self, covariates: Array) -> Array:
        """0 to 1 on the training patients. A term that never varied there is always 0."""
        width = self.highest - self.lowest
        return np.asarray((covariates - self.lowest) / np.where(width > 0, width, np.inf))
