"""Baseline covariates: which columns are recognised, and how clinicians' words become numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.io.cells import known_text, name_key, name_keys, to_numbers

_ROMAN = {"0": 0, "i": 1, "ii": 2, "iii": 3, "iv": 4, "1": 1, "2": 2, "3": 3, "4": 4}
_YES_NO = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}
_SEX = {"male": 1, "m": 1, "man": 1, "1": 1, "female": 0, "f": 0, "woman": 0, "0": 0}
# "MX" and its like say that the value could not be assessed.
_NOT_ASSESSED = r"(stage|grade|[ycpr]*[tnmg])? ?x"


def _stage(text: str) -> float | None:
    text = re.sub(r"^((figo|ajcc|pathologic(al)?|clinical|stage|[cp])[ _]*)+", "", text)
    if text.startswith("i/ii"):  # "I/II NOS"
        return 1.5
    found = re.fullmatch(r"(iv|i{1,3}|[0-4]) ?(is|[a-esx][12]?)?( nos)?", text)
    return _ROMAN[found[1]] if found else None


def _tnm(letter: str, highest: int) -> Callable[[str], float | None]:
    def read(text: str) -> float | None:
        if letter == "t" and re.match(r"[ycpr]*t(is|a)\b", text):  # in situ, non-invasive
            return 0
        found = re.match(rf"[ycpr]*{letter}? ?([0-{highest}])(?![\d.])", text)
        return int(found[1]) if found else None

    return read


def _grade(text: str) -> float | None:
    text = re.sub(r"^(grade|g)[ _]*|[ _-]*(grade|differentiated)$", "", text)
    words = {"low": 1, "well": 1, "intermediate": 2, "moderately": 2, "high": 3, "poorly": 3}
    return (_ROMAN | words).get(text)


def _smoking(text: str) -> float | None:
    if re.search(r"never|non[ -]?smoker", text):
        return 0
    return (
        1 if re.search(r"\b(current|former|reformed|ever|ex|smoker)\b", text) else _YES_NO.get(text)
    )


@dataclass(frozen=True)
class Covariate:
    """`headings` are in order of preference. Without `words`, the values are plain numbers."""

    label: str
    headings: tuple[str, ...]
    words: Callable[[str], float | None] | None = None


def _tnm_headings(letter: str) -> tuple[str, ...]:
    patterns = ("_stage", "ajccpathologic_", "pathologic_", "path_stage", "p_stage", "p_", "_")
    others = {"t": "tumor", "n": "nodes", "m": "metastasis"}
    return (
        *(pattern.replace("_", letter) for pattern in patterns),
        f"ajcc{others[letter]}pathologicp{letter}",
    )


RECOGNISED = {
    "age": Covariate(
        "Age, per year",
        (
            *("age", "ageyears", "ageyrs", "ageatdiagnosis", "ageatinitialpathologicdiagnosis"),
            *("ageatindex", "ageatdiagnosisyears", "diagnosisage"),
        ),
    ),
    "sex": Covariate("Male sex", ("sex", "gender"), _SEX.get),
    "stage": Covariate(
        "Stage, per level",
        (
            *("stage", "ajccpathologictumorstage", "ajccpathologicstage", "pathologicstage"),
            *("tumorstage", "tumourstage", "figostage", "clinicalstage"),
        ),
        _stage,
    ),
    "t_stage": Covariate("T, per level", _tnm_headings("t"), _tnm("t", 4)),
    "n_stage": Covariate("N, per level", _tnm_headings("n"), _tnm("n", 3)),
    "m_stage": Covariate("M1", _tnm_headings("m"), _tnm("m", 1)),
    "grade": Covariate(
        "Grade, per level",
        ("grade", "histologicalgrade", "neoplasmhistologicgrade", "tumorgrade", "tumourgrade"),
        _grade,
    ),
    "weight": Covariate("Weight, per unit", ("weight", "weightkg", "weightkgatdiagnosis")),
    "smoking": Covariate("Ever smoked", ("smoking", "smoker", "smokingstatus"), _smoking),
    "family_history": Covariate(
        "Family history", ("familyhistory", "familyhistoryofcancer"), _YES_NO.get
    ),
}
_BY_HEADING = {h: name for name, covariate in RECOGNISED.items() for h in covariate.headings}

_OUTCOME = re.compile(
    r"(os|dss|pfi|dfi|pfs|dfs|rfs)(time|status|event|ind|days|months|years)?"
    r"|time(toevent)?|event(occurred.*)?|status|censored|dead|(overall)?survival.*|vitalstatus|tumou?rstatus"
    r"|personneoplasmcancerstatus|daysto(death|last|newtumor).*|newtumou?r.*"
    r"|.*death.*|lastcontact.*|.*lastfollowup.*|futime|fustat|(recurrence|relapse|progression)(status)?"
)


def recognised_name(heading: object) -> str | None:
    """The covariate that a column heading stands for, if any."""
    return _BY_HEADING.get(name_key(heading))


def restates_outcome(heading: object) -> bool:
    """Whether a column is only known after follow-up, so that it would give the outcome away."""
    return bool(_OUTCOME.fullmatch(name_key(heading)))


def clinical_headings(headings: Sequence[str]) -> list[str]:
    """Those among many, mostly genes, that name a covariate or an outcome."""
    # T is also an old gene symbol.
    others = [heading for heading in headings if heading[:5] != "ENSG0" and heading != "T"]
    pairs = zip(others, name_keys(others), strict=True)
    return [heading for heading, key in pairs if key in _BY_HEADING or _OUTCOME.fullmatch(key)]


def encode(name: str, cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A recognised covariate as numbers, NaN where unknown, and the cells that made no sense."""
    text, words = known_text(cells), RECOGNISED[name].words
    if pd.api.types.is_numeric_dtype(cells):
        return to_numbers(cells), text.iloc[:0]
    if words is None:
        # Ages past 89 are often capped, as "90+" or ">89".
        numbers = to_numbers(
            text.fillna("").str.replace(r"^[<>]=? ?|(\+| ?years?)$", "", regex=True)
        )
        if name == "age" and numbers.dropna().gt(366).sum() > numbers.count() / 2:
            numbers /= 365.25  # GDC gives age in days
        numbers = numbers.where(numbers.between(0, 125 if name == "age" else np.inf))
        return numbers, text[text.notna() & numbers.isna()]
    plain = text.fillna("x").str.lower().str.replace(r"[.,]0+$", "", regex=True)
    numbers = plain.map(words).astype(float)
    return numbers, text[numbers.isna() & ~plain.str.fullmatch(_NOT_ASSESSED)]


def numbers_or_categories(cells: pd.Series) -> pd.Series:
    """A column of the user's own: numbers if most of it is numbers, and text otherwise."""
    text, numbers = known_text(cells), to_numbers(cells)
    return numbers if 2 * numbers.count() >= text.count() else text
