"""What the text in a cell or a heading means."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples

MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "--", "'--", "?", "missing"}
    | {"unknown", "not reported", "not available", "not applicable", "not evaluated"}
)
_PUNCTUATION = bytes(n for n in range(128) if not chr(n).isalnum() and chr(n) != "\n")
_WITH_COMMA = r"[+-]?\d[\d.,]*,\d+([eE][+-]?\d+)?"
_IN_THOUSANDS = r"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def name_keys(names: Sequence[str]) -> list[str]:
    """`name_key` of many names, in one pass over their text."""
    text = "\n".join(name.replace("\n", "") for name in names).lower().encode("ascii", "ignore")
    return text.translate(None, _PUNCTUATION).decode().split("\n")[: len(names)]


def name_key(name: object) -> str:
    """A heading without case, spaces or punctuation: `OS.time` and `OS_Time` are one name."""
    return name_keys([str(name)])[0]


def known_text(cells: pd.Series) -> pd.Series:
    """Stripped text, with NaN for each spelling of "missing", TCGA's `[Not Available]` included."""

    def known(cell: object) -> str | float:
        text = unicodedata.normalize("NFKC", str(cell)).strip()  # no-break spaces, wide digits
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
