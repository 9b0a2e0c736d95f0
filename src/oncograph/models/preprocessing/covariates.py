"""Covariates as numbers, and the check that new patients' are in the training ones' units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import OLDEST, covariate_kind, encode
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text, to_numbers
from oncograph.models.preprocessing.columns import labels
from oncograph.stats.outcome import Array

MOST_LEVELS = 50
# These run from 0 to 4 at most, whichever of their levels the training patients had.
_STAGED = ("stage", "t_stage", "n_stage", "grade")
# How far one patient may lie outside the training range, in widths of that range.
_MOST_WIDTHS = 5


def _is_far_outside(kind: str | None, values: Array, lowest: float, highest: float) -> bool:
    """Whether the values must be in another unit or coding. An unusual patient is not enough."""
    if kind in _STAGED:
        return bool(values.min() < min(lowest, 0) or values.max() > max(highest, 4))
    if kind == "age" and 1 < highest <= OLDEST:
        coded = len(values) > 2 and np.isin(values, (0, 1, 2)).all() and highest > 20
        too_low = np.median(values) < min(lowest / 2, lowest - 10) or values.min() < min(lowest, 0)
        return bool(coded or too_low or values.max() > OLDEST)
    if lowest == highest:  # it has no weight in the model
        return False
    widths_outside = np.maximum(lowest - values, values - highest) / (highest - lowest)
    return bool(np.quantile(widths_outside, 0.75) >= 1 or widths_outside.max() > _MOST_WIDTHS)


def _plain(cells: pd.Series) -> pd.Series:
    return cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells


def _numbers(name: str, kind: str | None, cells: pd.Series) -> pd.Series:
    if kind:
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
    `kinds` says which recognised covariate a column holds, and lacks the user's own.
    """

    columns: list[str]
    kinds: dict[str, str]
    levels: dict[str, list[str]]
    mean: Array
    lowest: Array
    highest: Array

    @classmethod
    def fit(cls, X: pd.DataFrame, columns: Sequence[str]) -> "CovariateEncoder":
        if absent := [name for name in columns if name not in X]:
            raise InputError(f"X has no column {examples(absent, 20)}. Add it, or leave it out.")
        kinds, levels = {}, {}
        for name in columns:
            cells = _plain(X[name])
            if kind := covariate_kind(name, cells):
                kinds[name] = kind
            elif known_text(cells).count() > to_numbers(cells).count():
                counts = labels(cells).value_counts().sort_index()
                levels[name] = counts.sort_values(ascending=False, kind="stable").index.tolist()
                if len(counts) > MOST_LEVELS:
                    raise InputError(
                        f"{name!r} has over {MOST_LEVELS} categories. Merge some, or leave it out."
                    )
        empty = np.empty(0)
        table = pd.DataFrame(cls(list(columns), kinds, levels, empty, empty, empty).raw(X))
        summary = (table.mean(), table.min(), table.max())
        return cls(
            list(columns), kinds, levels, *(part.fillna(0).to_numpy(float) for part in summary)
        )

    @property
    def terms(self) -> list[str]:
        terms = []
        for name in self.columns:
            first, *others = self.levels.get(name, [None])
            terms += [name] if first is None else [f"{name}: {one} vs {first}" for one in others]
        return terms

    @property
    def sources(self) -> list[str]:
        """The column that each term comes from."""
        sources = []
        for name in self.columns:
            sources += [name] * (len(self.levels[name]) - 1 if name in self.levels else 1)
        return sources

    def raw(self, X: pd.DataFrame) -> Array:
        """(patients, terms), with NaN for an unknown value and for a column that is absent."""
        parts = [np.empty((len(X), 0))]
        for name in self.columns:
            if name not in X:
                parts.append(np.full((len(X), self.sources.count(name)), np.nan))
            elif name in self.levels:
                # A category that training never saw is as good as unknown.
                code = pd.Index(self.levels[name]).get_indexer(labels(_plain(X[name])))[:, None]
                parts.append(
                    np.where(code < 0, np.nan, code == np.arange(1, len(self.levels[name])))
                )
            else:
                numbers = _numbers(name, self.kinds.get(name), _plain(X[name]))
                parts.append(numbers.to_numpy(float, na_value=np.nan)[:, None])
        return np.hstack(parts)

    def imputed(self, raw: Array) -> Array:
        return np.where(np.isnan(raw), self.mean, raw)

    def transform(self, X: pd.DataFrame) -> Array:
        return self.imputed(self.raw(X))

    def checked(self, X: pd.DataFrame) -> Array:
        """`raw` for new patients. A covariate in another unit or coding is refused."""
        raw = self.raw(X)
        for term, name in enumerate(self.sources):
            values, span = raw[:, term], (self.lowest[term], self.highest[term])
            if name in self.levels or np.isnan(values).all():
                continue
            known = values[~np.isnan(values)]
            if _is_far_outside(self.kinds.get(name), known, *span):
                raise InputError(
                    f"{name!r} runs from {known.min():g} to {known.max():g} here, far outside the "
                    f"training patients' range of {span[0]:g} to {span[1]:g}. Give it in the same "
                    "unit and coding, or leave it out with --covariates."
                )
        return raw

    def min_max(self, covariates: Array) -> Array:
        """0 to 1 on the training patients. A term that never varied there is always 0."""
        width = self.highest - self.lowest
        return np.asarray((covariates - self.lowest) / np.where(width > 0, width, np.inf))


def expected_terms(covariance: Array, known: Array, absent: Array) -> Array:
    """The `absent` ones of some centred terms, by linear regression on the `known` (patients, any).

    A linear model that is given these scores as the model without the absent terms would.
    """
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-24))
    correlation = covariance / np.outer(spread, spread)
    slopes = (
        np.linalg.pinv(correlation[~absent][:, ~absent], 1e-8) @ correlation[~absent][:, absent]
    )
    return np.asarray(known / spread[~absent] @ slopes * spread[absent])
