"""A column of a baseline covariate as numbers."""

import re
from functools import partial

import numpy as np
import pandas as pd

from oncograph.cohort import levels
from oncograph.cohort.headings import (
    clinical_headings,
    listed_name,
    recognised_name,
    restates_outcome,
)
from oncograph.cohort.words import joined, keyed, mentions, stated_codes
from oncograph.errors import InputError
from oncograph.io.cells import known_text, to_numbers
from oncograph.vocabulary import covariates as words
from oncograph.vocabulary.covariates import RECOGNISED
from oncograph.vocabulary.outcomes import UNIT_WORDS

__all__ = [
    "RECOGNISED",
    "clinical_headings",
    "covariate_kind",
    "encode",
    "listed_name",
    "numbers_or_categories",
    "read_levels",
    "recognised_name",
    "restates_outcome",
]

_READERS: dict[str, levels.Reader] = {
    "sex": levels.sex,
    "stage": levels.stage,
    "t_stage": levels.tnm("t"),
    "n_stage": levels.tnm("n"),
    "m_stage": levels.tnm("m"),
    "grade": levels.grade,
    "smoking": levels.smoking,
    "family_history": levels.yes_or_no,
}
_LEGEND_WORDS = {
    "sex": keyed(words.SEXES),
    "smoking": keyed(words.YES_NO),
    "family_history": keyed(words.YES_NO),
}
_PUBLISHED_CODES = {joined(heading): codes for heading, codes in words.PUBLISHED_CODES.items()}
OLDEST = 125
_PER_YEAR = {"days": 365.25, "months": 12.0, "years": 1.0}
_AGE_UNIT = re.compile(r"(?i)(?<=[\d+]) ?(y|yo|yrs?|years?( old)?|岁)$")


def _age_unit(ages: pd.Series) -> str:
    """The unit that the heading states or, failing that, the only one that the values allow."""
    heading = str(ages.name)
    if 2 * (ages > OLDEST).sum() <= ages.count():
        # Beside such values, a heading in days is that of a column which was converted.
        in_months = mentions(heading, UNIT_WORDS["months"]) or "months" in heading.lower()
        return "months" if in_months else "years"
    for unit in ("days", "months"):
        if mentions(heading, UNIT_WORDS[unit]) or unit in heading.lower():
            return unit
    if ages.max() > 12 * OLDEST:
        return "days"
    # Of twenty infants whose ages are in days, one would be under six months or over four years.
    if ages.count() >= 20 and ages.min() >= 12 * 15:
        return "months"
    raise InputError(
        f"The ages in {heading!r}, up to {ages.max():g}, could be months or days. Give them in "
        "years, or name the column 'age_months' or 'age_days'."
    )


def _ages(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        ages = to_numbers(cells)
        return ages / _PER_YEAR[_age_unit(ages)]
    text = known_text(cells).fillna("").astype(str).str.replace(_AGE_UNIT, "", regex=True)
    ages = to_numbers(text)
    ages = (ages / _PER_YEAR[_age_unit(ages)]).fillna(text.map(levels.age_group).astype(float))
    return ages.where(ages.between(0, OLDEST))


def read_levels(cells: pd.Series, read: levels.Reader) -> tuple[pd.Series, pd.Series]:
    """What `read` makes of each cell, NaN where unknown, and the cells that made no sense."""
    text = known_text(cells)
    found = {cell: read(re.sub(r"[.,]0+$", "", cell)) for cell in text.dropna().unique()}
    unread = [cell for cell in found if found[cell] is None and not levels.not_assessed(cell)]
    return text.map(found).astype(float), text[text.isin(unread)]


def _reader(name: str, cells: pd.Series) -> levels.Reader:
    if name == "grade" and mentions(str(cells.name), words.DIFFERENTIATION):
        return partial(levels.grade, as_differentiation=True)
    if name == "stage":
        written = [cell for cell in known_text(cells).dropna().unique() if cell != "0"]
        if written and all(levels.stage_letter(cell) is not None for cell in written):
            return levels.stage_letter
    return _READERS[name]


def encode(name: str, cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A recognised covariate as numbers, NaN where unknown, and the cells that made no sense.

    The name of `cells` is the column's heading, which may state a unit or what its codes mean.
    """
    heading = str(cells.name)
    codes = _PUBLISHED_CODES.get(joined(heading)) or stated_codes(
        heading, _LEGEND_WORDS.get(name, {})
    )
    if name in _READERS and (codes or not pd.api.types.is_numeric_dtype(cells)):
        read = _reader(name, cells)
        return read_levels(cells, lambda cell: codes[cell] if cell in codes else read(cell))
    numbers = _ages(cells) if name == "age" else to_numbers(cells)
    if pd.api.types.is_numeric_dtype(cells):
        return numbers, pd.Series(dtype=object)
    numbers, text = numbers.where(numbers.between(0, np.inf)), known_text(cells)
    return numbers, text[text.notna() & numbers.isna()]


def covariate_kind(heading: str, cells: pd.Series) -> str | None:
    """The recognised covariate that a column holds. None is for a column of the user's own.

    A heading that only looks like a covariate's, over values that are not, is the user's own.
    """
    kind = recognised_name(heading)
    if kind is None or listed_name(heading):
        return kind
    numbers, unread = encode(kind, cells)
    return kind if unread.empty and numbers.count() else None


def numbers_or_categories(cells: pd.Series) -> pd.Series:
    """A column of the user's own: numbers if most of it is numbers, and text otherwise."""
    text, numbers = known_text(cells), to_numbers(cells)
    return numbers if 2 * numbers.count() >= text.count() else text
