"""What the text in a cell or a heading means."""

import re

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples

MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "--", "'--", "?", "missing"}
    | {"unknown", "not reported", "not available", "not applicable", "not evaluated"}
)
_WITH_COMMA = r"[+-]?\d[\d.,]*,\d+([eE][+-]?\d+)?"
_IN_THOUSANDS = r"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def name_key(name: object) -> str:
    """A heading without case, spaces or punctuation: `OS.time` and `OS_Time` are one name."""
    return re.sub(r"[^a-z0-9]", "", str(name).lower())


def known_text(cells: pd.Series) -> pd.Series:
    """Stripped text, with NaN for each spelling of "missing", TCGA's `[Not Available]` included."""
    text = cells.astype(object).where(cells.notna(), "").map(str).astype(object)
    text = text.str.normalize("NFKC").str.strip()  # no-break spaces, full-width digits
    return text.mask(text.str.lower().isin(MISSING) | text.str.fullmatch(r"\[.*\]"))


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
