"""What the text in a cell or a heading means."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.vocabulary.cells import MISSING, TRAIT_WORDS

# GEOquery ends a trait's name in `:ch1`, and R's `read.csv` makes that `.ch1`.
CHANNEL_1 = r"[:._ ](?i:ch1)$"
# XML allows none of these, and they can steer a terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# In turn, on one heading to a line. Signs that change a heading's meaning are spelled out.
_KEY_PATTERNS = (
    (CHANNEL_1, ""),
    (r"^!Sample_", ""),
    (r"(?<=[a-zA-Z]) ?\([^\x00-\x7f]+\)$", ""),  # a remark in another script, as in Age (岁)
    (r"%", "percent"),
    (r"(?<=\w)\+$", "plus"),
    (r"[^\w\n\u0900-\u0eff\u3099\u309a]|_", ""),  # vowel signs and kana marks are not \w
)
_KEY_RULES = [(re.compile(pattern, re.MULTILINE), new) for pattern, new in _KEY_PATTERNS]
# A space between thousands, as in 1 249.
SPACED_GROUP = "[ \u00a0\u202f](\\d{3})"
_WITH_COMMA = r"[+-]?\d[\d.,]*,\d+([eE][+-]?\d+)?"
_IN_THOUSANDS = r"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def printable(text: str) -> str:
    """Stripped, with a space for each control character."""
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip()


def name_keys(names: Sequence[str]) -> list[str]:
    """`name_key` of many names, in one pass over their text."""
    text = unicodedata.normalize("NFKD", "\n".join(name.replace("\n", "") for name in names))
    for pattern, replacement in _KEY_RULES:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text).lower().split("\n")[: len(names)]


def name_key(name: object) -> str:
    """A heading in any script, without case, accents, spaces or punctuation.

    `OS.time`, `OS_Time` and `os time:ch1` are one name. `CD4`, `CD4%` and `CD4+` are three.
    """
    return name_keys([str(name)])[0]


def names_a_trait(heading: str) -> bool:
    """Whether a heading reads like `age` or `OS.time`, and not like an id, such as `OS-12`."""
    words = re.findall(r"[a-z]+|\d+", re.sub(CHANNEL_1, "", heading).lower())
    if len(words) > 1:  # `M` is a stage, and `A.M.` are initials
        words = [word for word in words if len(word) > 1 or word.isdigit()]
    return not any(map(str.isdigit, words)) and not TRAIT_WORDS.isdisjoint(words)


def known_text(cells: pd.Series) -> pd.Series:
    """Stripped text, with NaN for each spelling of "missing", TCGA's `[Not Available]` included."""

    def known(cell: object) -> str | float:
        text = printable(unicodedata.normalize("NFKC", str(cell)))  # no-break spaces, wide digits
        return np.nan if text.lower() in MISSING or text[0] + text[-1] == "[]" else text

    present = zip(cells.tolist(), cells.notna().tolist(), strict=True)
    text = [known(cell) if is_present else np.nan for cell, is_present in present]
    return pd.Series(text, cells.index, object, cells.name)


def uses_decimal_comma(text: pd.Series) -> bool:
    """Whether commas in these numbers are decimal marks. Raises where that cannot be told."""
    with_comma = text[text.str.fullmatch(_WITH_COMMA)]
    if with_comma.empty:
        return False
    if with_comma.str.fullmatch(_IN_THOUSANDS.format(mark=",") + r"(\.\d+)?").all():
        raise _ambiguous(with_comma)
    return True


def _ambiguous(text: pd.Series) -> InputError:
    return InputError(
        f"In numbers such as {examples(text)}, the mark could part thousands or decimals. "
        "Save the file without thousands separators and with a decimal point."
    )


def to_numbers(cells: pd.Series) -> pd.Series:
    """Floats, with NaN for what is missing or not a finite number."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.astype(float)
    else:
        text = known_text(cells).fillna("").astype(str)
        text = text.str.replace(SPACED_GROUP, r"\1", regex=True)
        dotted = text[text.str.fullmatch(r"[\d.]+\.\d+")]
        if uses_decimal_comma(text):
            if len(dotted):
                raise _ambiguous(dotted)
            text = text.str.replace(",", ".")
        numbers = pd.to_numeric(text, errors="coerce").astype(float)
        # "1.234" among whole numbers in the hundreds is most likely 1234.
        grouped = len(dotted) and dotted.str.fullmatch(_IN_THOUSANDS.format(mark=r"\.")).all()
        if grouped and numbers[text.str.isdigit()].median() > 100:
            raise _ambiguous(dotted)
    return numbers.where(np.isfinite(numbers))
