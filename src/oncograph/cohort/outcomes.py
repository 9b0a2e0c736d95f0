"""Survival times and events from clinical columns."""

import re
from dataclasses import replace

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.dates import holds_dates, parse_dates
from oncograph.cohort.endpoints import ENDPOINTS, PER_YEAR, Endpoint, TimeUnit, start_column
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import is_barcode
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key, to_numbers

_EVENT_WORDS = {
    **dict.fromkeys(("1", "true", "yes", "y", "dead", "deceased", "died", "death", "event"), 1.0),
    **dict.fromkeys(("recurred", "progressed", "recurred/progressed", "relapsed"), 1.0),
    **dict.fromkeys(("recurrence", "progression", "relapse"), 1.0),
    **dict.fromkeys(("0", "false", "no", "n", "alive", "living", "censored"), 0.0),
    **dict.fromkeys(("diseasefree", "disease free", "norecurrence", "no recurrence"), 0.0),
    "alive or dead tumor free": 0.0,
    "dead with tumor": 1.0,
}
_UNIT_WORDS: dict[TimeUnit, str] = {
    "days": "d|days?",
    "months": "m|mos?|months?",
    "years": "y|yrs?|years?",
}
_WITH_UNIT = rf"(?i)^([\d.,]+) *({'|'.join(_UNIT_WORDS.values())})$"
_DATE_HEADING = re.compile(r"date.*|.*(?<!up)date|dod")
_MOST_YEARS = 125


def parse_times(cells: pd.Series, *, published: bool = False) -> pd.Series:
    """A published table's negative times are known slips, and count as no follow-up."""
    times = to_numbers(cells)
    if len(text := cells[cells.notna() & times.isna()]):
        raise InputError(
            f"There is text among the times in {cells.name!r}: {examples(text)}, first for "
            f"{text.index[0]!r}. Give plain numbers in one unit, or leave the cell empty."
        )
    if len(negative := times[times < 0]) and not published:
        raise InputError(
            f"{cells.name!r} has negative times, for {examples(negative.index)}. "
            "Correct them, or empty those cells to leave the patients out."
        )
    return times.clip(lower=0)


def parse_events(cells: pd.Series) -> pd.Series:
    # cBioPortal's "0:ALIVE OR DEAD TUMOR FREE" is told by its digit, not by its words.
    words = (
        cells.fillna("")
        .astype(str)
        .str.lower()
        .str.replace(r"(?<=^\d)( *:.*|[.,]0+)$", "", regex=True)
    )
    events = words.map(_EVENT_WORDS).astype(float)
    if (cells.notna() & events.isna()).any():
        raise InputError(
            f"The events in {cells.name!r} are coded {examples(cells.dropna().sort_values(), 5)}, "
            "which does not say who had one. Recode them as 1 for an event and 0 for censored."
        )
    return events


def _read_events(cells: pd.Series) -> pd.Series:
    plain = cells.dropna().astype(str).str.fullmatch(r"(?i)[01.,]+|true|false|yes|no|y|n").all()
    if plain and re.search("cens|cnsr|alive|living", name_key(cells.name)):
        raise InputError(
            f"In a column named {cells.name!r}, 1 may mean an event or its absence. Name it "
            "'event', with 1 for an event and 0 for censored."
        )
    return parse_events(cells)


def _unit_of(word: str) -> TimeUnit | None:
    return next((u for u, words in _UNIT_WORDS.items() if re.fullmatch(words, word.lower())), None)


def _numbers_and_units(clinical: Clinical, heading: str) -> tuple[pd.Series, dict[TimeUnit, str]]:
    """A column of times, and each unit that its heading, its cells or a unit column states."""
    cells, key = clinical[heading], name_key(heading)
    stated = {unit: f"{heading!r}" for unit in PER_YEAR if unit.removesuffix("s") in key}
    if not stated and (short := re.search(r"(?:time|os|fs)(yrs|mos?)$", key)):
        stated[_unit_of(short[1]) or "days"] = f"{heading!r}"
    typed = cells.dropna().astype(str).str.extract(_WITH_UNIT)
    if len(typed) and typed[0].notna().all():
        stated |= {
            _unit_of(word) or "days": f"{number} {word} in {heading!r}"
            for number, word in typed.to_numpy()
        }
        cells = typed[0].reindex(cells.index).rename(cells.name)
    for column in (f"{key}unit", f"{key.removesuffix('time')}unit", "timeunit"):
        if column in clinical and column != "unit":
            for word in clinical[column][cells.notna()].dropna().unique():
                if not (unit := _unit_of(word)):
                    raise InputError(f"Times in {word!r} cannot be read. Convert them to days.")
                stated[unit] = f"{clinical[column].name!r}"
            break
    return parse_times(cells, published=clinical.is_published(heading)), stated


def _read_spans(
    clinical: Clinical, found: Endpoint, headings: list[str]
) -> tuple[list[pd.Series], TimeUnit | None]:
    columns, stated = zip(*(_numbers_and_units(clinical, h) for h in headings), strict=True)
    units = {unit: where for one in stated for unit, where in one.items()}
    if found.unit:
        units.setdefault(found.unit, "--time-unit")
    if len(units) > 1:
        listing = " and ".join(f"{unit}, by {where}," for unit, where in units.items())
        raise InputError(f"The times are in mixed units: {listing[:-1]}. Give all in one unit.")
    longest, unit = pd.concat(columns).max(), next(iter(units), None)
    if unit and longest > _MOST_YEARS * PER_YEAR[unit]:
        raise InputError(
            f"{found.time!r} reaches {longest:g} {unit}, longer than anyone lives. The unit is "
            "wrong, or there are mixed units. Give all times in one, and name it rightly."
        )
    # TCGA's own tables count in days. A copy converted to months would not reach a thousand.
    tcga = all(map(is_barcode, clinical.patients))
    if not unit and tcga and name_key(found.time).removesuffix("time").upper() in ENDPOINTS:
        unit = "days" if longest > 1000 else None
    return list(columns), unit


def _read_dates(clinical: Clinical, start: str, headings: list[str]) -> list[pd.Series]:
    began, *ended = parse_dates([clinical[heading] for heading in (start, *headings)])
    for heading, dates in zip(headings, ended, strict=True):
        if len(early := dates.index[dates < began]):
            raise InputError(
                f"{heading!r} comes before {start!r} for {examples(early)}, which gives negative "
                "times. Correct the dates, or empty those cells."
            )
    return [dates - began for dates in ended]


def read_outcomes(clinical: Clinical, found: Endpoint) -> tuple[pd.DataFrame, Endpoint]:
    """`time`, `event` and any `entry` for every patient, and the endpoint with its unit settled."""
    if found.unit is not None and found.unit not in PER_YEAR:
        raise InputError(f"{found.unit!r} is not a time unit. Choose among {', '.join(PER_YEAR)}.")
    headings = [heading for heading in (found.time, found.follow_up, found.entry) if heading]
    dated = _DATE_HEADING.fullmatch(name_key(found.time)) or holds_dates(
        pd.concat([clinical[h] for h in headings[:2]])
    )
    if found.start or dated:
        found = replace(found, unit="days", start=found.start or start_column(clinical, found.time))
        columns = _read_dates(clinical, str(found.start), headings)
    else:
        columns, unit = _read_spans(clinical, found, headings)
        found = replace(found, unit=unit)
    if set((time := columns[0]).dropna()) == {0, 1} and not found.follow_up:
        raise InputError(
            f"{found.time!r} holds only 0 and 1, so these are not times. Name the columns with "
            "--time and --event."
        )
    event = (
        _read_events(clinical[found.event]) if found.event else clinical[found.time].notna() * 1.0
    )
    if found.follow_up:
        time = time.where(event == 1, columns[1].fillna(time))
    censored = time[event == 0]
    if len(censored) > 2 and censored.isna().all() and time.notna().any():
        raise InputError(
            f"{found.time!r} is empty for every censored patient, and leaving them out would bias "
            "all results. Add their follow-up, as a column such as 'days_to_last_follow_up'."
        )
    table = pd.DataFrame({"time": time, "event": event})
    return (table.assign(entry=columns[-1]) if found.entry else table), found


def usable_outcomes(
    table: pd.DataFrame, clinical: Clinical, endpoint: Endpoint, ledger: Ledger
) -> pd.DataFrame:
    """The rows that can be used."""
    unusable = {
        "not in the clinical table": ~clinical.listed,
        "time or event is missing": table[["time", "event"]].isna().any(axis=1),
        "no follow-up, the time is zero or less": table.time == 0,
    }
    if "entry" in table:
        unusable["entry time is missing"] = table.entry.isna()
        unusable["entry is not before the end of follow-up"] = table.entry >= table.time
    table = ledger.keep_patients(table, unusable)
    if not table.event.any():
        raise InputError(
            f"There are no events in {endpoint.event or endpoint.time!r} among the {len(table):,} "
            "patients with expression and follow-up. Check the column, or choose another "
            "--endpoint."
        )
    return table
