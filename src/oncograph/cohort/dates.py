"""Dates as people write them. The order of day and month is settled for whole columns at once."""

import pandas as pd

from oncograph.errors import InputError, examples

_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:[ T].*)?$"
_YEAR_FIRST = r"\d{4}([-/.])\d\d?\1\d\d?([ T].*)?|\d{8}"
_NAMED_MONTH = (
    r"\d\d?\w{0,2}[-. ]*[A-Za-z]{3,9}[-., ]*\d{2,4}|[A-Za-z]{3,9}\.? \d\d?\w{0,2},? \d{4}"
)
# A spreadsheet counts days from here.
_SERIAL_ZERO = pd.Timestamp("1899-12-30")
# The years 1954 to 2064. As days of follow-up they would be 55 years and more.
_SERIALS = 20_000, 60_000


def holds_dates(cells: pd.Series) -> bool:
    """Whether most cells are dates, written out, run together or as a spreadsheet's serials."""
    text = cells.dropna().astype(str)
    written = rf"\d+[-/.]\d+[-/.]\d+([ T].*)?|{_NAMED_MONTH}|(19|20)\d\d[01]\d[0-3]\d(\.0)?"
    serials = pd.to_numeric(text, errors="coerce").between(*_SERIALS)
    return bool((text.str.fullmatch(written) | serials).mean() > 0.5)


def _day_comes_first(text: pd.Series) -> bool:
    parts = text.str.extract(_DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() and (second > 12).any():
        both = [text[parts.index[number > 12][0]] for number in (first, second)]
        raise InputError(
            f"Its dates mix two orders of day and month: {examples(both)}. Write them as "
            "2024-01-31."
        )
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).any())
    if len(doubtful := parts.index[(parts[1] != ".") & (first != second)]):
        raise InputError(
            f"In dates such as {examples(text[doubtful])}, the day or the month could come first. "
            "Write them as 2024-01-31."
        )
    return True


def parse_dates(columns: list[pd.Series]) -> list[pd.Series]:
    """Each column as a number of days, NaN where empty."""
    day_first = _day_comes_first(pd.concat(columns).dropna().astype(str).reset_index(drop=True))
    days = []
    for cells in columns:
        text = cells.fillna("").astype(str).str.replace(r"^(\d{8})\.0$", r"\1", regex=True)
        order = r"\1/\3/\4" if day_first else r"\3/\1/\4"
        numeric = text.str.fullmatch(_DAY_AND_MONTH)
        plain = text.str.replace(_DAY_AND_MONTH, order, regex=True).where(numeric)
        dates = pd.to_datetime(plain, format="%d/%m/%Y", errors="coerce")
        dates = dates.fillna(pd.to_datetime(plain, format="%d/%m/%y", errors="coerce"))
        spelled = text.where(text.str.fullmatch(_YEAR_FIRST) | text.str.fullmatch(_NAMED_MONTH))
        spelled = spelled.astype(object).str.replace(r"[ T]\d\d?:.*", "", regex=True)
        dates = dates.fillna(pd.to_datetime(spelled, format="mixed", errors="coerce"))
        serial = pd.to_numeric(text.where(text.str.fullmatch(r"[1-6]\d{4}(\.\d+)?"))) // 1
        days.append((dates - _SERIAL_ZERO).dt.days.astype(float).fillna(serial))
        if len(unread := cells[cells.notna() & days[-1].isna()]):
            raise InputError(
                f"{cells.name!r} holds {examples(unread)}, which is no whole date, first for "
                f"{unread.index[0]!r}. Write it as 2024-01-31, or leave the cell empty."
            )
    return days
