"""One cell of a covariate, as clinicians write it, to its level. None is for what makes no sense.

NaN is for a cell that says, in the column's own terms, that the level is not known: `MX`.
"""

import re
from collections.abc import Callable
from math import nan
from statistics import fmean

from oncograph.cohort.words import any_of, joined, keyed, mentions, spaced
from oncograph.vocabulary import covariates as words

Reader = Callable[[str], float | None]

_HIGHEST = {"t": 4, "n": 3, "m": 1}
_NOT_ASSESSED = re.compile(r"(stage|grade|[ycpr]*[tnmg])?x")
# A cell of T, N and M together, or of one of them: pT2aN1M0, T3 N0, Ta.
_TNM = re.compile(r"[ycpr]*(t(\d|is|a|x)|[nm][\dx])[a-z0-9]*")
_STAGE = re.compile(r"(iv|i{1,3}|[0-4])(is|[a-esx][1-3]?(i{1,2})?)?")
_BETWEEN = re.compile(r"[-/+&~\u2013]| or | to | and ")
_STAGE_WORDS, _SEXES, _YES_NO = keyed(words.STAGE_WORDS), keyed(words.SEXES), keyed(words.YES_NO)
# An age given only as one side of a cut, such as ">65", is about this far from it.
_YEARS_FROM_CUT = 10


def _mean_of_range(text: str, read: Reader) -> float | None:
    """`I/II` and `well to moderate` lie between two levels."""
    levels = [read(part) for part in _BETWEEN.split(text)]
    known = [level for level in levels if level is not None]
    return fmean(known) if len(known) == len(levels) else None


def _bare(text: str, around: tuple[str, ...]) -> str:
    """`Stage IIIA` is `iiia`, and so is `stageIIIA`."""
    return joined(re.sub(rf"^({'|'.join(around)})+(?=[\div]+)", "", any_of(around).sub("", text)))


def stage(cell: str) -> float | None:
    def one(part: str) -> float | None:
        # The letter of `III C` is a substage, and that of `c III` means clinical. Neither counts.
        text = _bare(spaced(part), words.AROUND_STAGE)
        found = _STAGE.fullmatch(text)
        return words.NUMERALS[found[1]] if found else _STAGE_WORDS.get(text)

    if _TNM.fullmatch(joined(cell)):  # T, N and M, which do not say the stage
        return nan
    if re.search(r"(?i)\b[iv]+[ ,]+[iv]+\b", cell):  # `I, II` must not run together as III
        return None
    level = _mean_of_range(cell, one)
    # `II-B` and `IIA/B` are no ranges of stages.
    return one(re.sub(r"(?i)[-/][a-c]\d?$", "", cell)) if level is None else level


def stage_letter(cell: str) -> float | None:
    found = re.fullmatch(r"(?:stage|dukes?|bclc)*([0a-d])\d?", joined(cell))
    return words.STAGE_LETTERS[found[1]] if found else None


def in_tnm(letter: str) -> Reader:
    """A reader of T, N or M from cells that spell the letter out, such as `pT2aN1M0`."""

    def read(cell: str) -> float | None:
        text = joined(cell)
        if not _TNM.fullmatch(text):
            return None
        if letter == "t" and re.match(r"[ycpr]*t(is|a)", text):  # in situ, non-invasive
            return 0
        found = re.search(rf"{letter}(\d)", text)
        if not found:
            return nan
        return min(int(found[1]), _HIGHEST[letter])  # medulloblastoma has M2 to M4

    return read


def tnm(letter: str) -> Reader:
    """A reader of the column that holds T, N or M, where `2b` will do for `T2b`."""

    def read(cell: str) -> float | None:
        text = cell.lower().removeprefix("stage").strip()
        if letter != "t" and (text == f"{letter}+" or joined(text) in words.SPREAD_WORDS):
            return words.SPREAD_WORDS.get(joined(text), 1)
        if found := re.match(rf"[ycpr]*{letter}? ?([0-{_HIGHEST[letter]}])(?![\d.])", text):
            return int(found[1])
        return in_tnm(letter)(letter + text if text in ("is", "a") else text)

    return read


def grade(cell: str, *, as_differentiation: bool = False) -> float | None:
    table = words.NUMERALS | words.GRADE_WORDS
    if as_differentiation or mentions(cell, words.DIFFERENTIATION):
        table |= words.DIFFERENTIATION_WORDS

    def one(part: str) -> float | None:
        return table.get(_bare(spaced(part), words.AROUND_GRADE))

    # `G3: poorly differentiated` says it twice.
    readings = (
        _mean_of_range(cell, one),
        one(re.split(r"[:(,;=]|(?<=\d) (?=[A-Za-z]{4})", cell)[0]),
    )
    return next((level for level in readings if level is not None), None)


def sex(cell: str) -> float | None:
    return _SEXES.get(joined(cell))


def yes_or_no(cell: str) -> float | None:
    return _YES_NO.get(joined(cell))


def smoking(cell: str) -> float | None:
    for level, phrases in words.SMOKING_PHRASES:
        if mentions(cell, phrases):
            return nan if level is None else level
    return yes_or_no(cell)


def age_group(cell: str) -> float | None:
    """The typical age in `50-59`, `<=65` or `>65`. The oldest are often capped, as `90+`."""
    text = cell.replace(" ", "")
    if found := re.fullmatch(r"(\d+)(?:[-~\u2013]|to)(\d+)", text):
        return (int(found[1]) + int(found[2])) / 2
    if found := re.fullmatch(r"(?:<=?|≤)(\d+)", text):
        return max(int(found[1]) - _YEARS_FROM_CUT, int(found[1]) / 2)
    if found := re.fullmatch(r"(?:>=?|≥)(\d+)|(\d+)(?:\+|orolder)", text):
        cut = int(found[1] or found[2])
        return cut if cut >= 80 else cut + _YEARS_FROM_CUT
    return None


def not_assessed(cell: str) -> bool:
    return bool(_NOT_ASSESSED.fullmatch(joined(cell)))
