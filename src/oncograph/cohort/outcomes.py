"""Survival times and events from clinical columns."""

from dataclasses import replace

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.dates import holds_dates, parse_dates
from oncograph.cohort.endpoints import PER_YEAR, Endpoint, TimeUnit
from oncograph.cohort.events import is_skewed, read_events
from oncograph.cohort.headings import (
    endpoint_codes,
    names_dates,
    outcome_role,
    stated_units,
)
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.outcome_columns import start_column
from oncograph.cohort.samples import is_tcga
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key, to_numbers
from oncograph.vocabulary.outcomes import UNIT_WORDS

_UNIT_OF: dict[str, TimeUnit] = {word: unit for unit in PER_YEAR for word in UNIT_WORDS[unit]}
_UNIT_OF["y"] = "years"
_WITH_UNIT = rf"(?i)^([\d.,]+) *({'|'.join(_UNIT_OF)})$"
_MOST_YEARS = 125
# Times are missing one-sidedly where the events and the others differ by this share.
_ONE_SIDED = 0.2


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


def unit_column(clinical: Clinical, heading: str) -> str | None:
    """The column that gives the unit of a column of times, as Xena's `OS.unit` does."""
    key = name_key(heading)
    choices = (f"{key}unit", f"{key.removesuffix('time')}unit", "timeunit")
    return next((one for one in choices if one in clinical and one != "unit"), None)


def _time_cells(clinical: Clinical, found: Endpoint, heading: str) -> pd.Series:
    """A column of last follow-ups may have a row for each of a patient's visits."""
    return clinical.entries(heading) if heading in found.follow_up else clinical[heading]


def _latest(times: pd.Series, clinical: Clinical) -> pd.Series:
    return times.groupby(level=0).max().reindex(clinical.patients)


def _numbers_and_units(
    clinical: Clinical, cells: pd.Series
) -> tuple[pd.Series, dict[TimeUnit, str]]:
    """A column of times, and each unit that its heading, its cells or a unit column states."""
    heading, cells = str(cells.name), cells.dropna()
    stated = {_UNIT_OF[unit]: repr(heading) for unit in stated_units(heading)}
    typed = cells.astype(str).str.extract(_WITH_UNIT)
    if len(typed) and typed[0].notna().all():
        for number, word in typed.to_numpy():
            stated[_UNIT_OF[word.lower()]] = f"{number} {word} in {heading!r}"
        cells = typed[0].rename(heading)
    if column := unit_column(clinical, heading):
        for word in clinical[column][cells.index].dropna().unique():
            if word.lower() not in _UNIT_OF:
                raise InputError(f"Times in {word!r} cannot be read. Convert them to days.")
            stated[_UNIT_OF[word.lower()]] = repr(clinical[column].name)
    times = parse_times(cells, published=clinical.is_published(heading))
    return _latest(times, clinical), stated


def _read_spans(
    clinical: Clinical, found: Endpoint, texts: list[pd.Series]
) -> tuple[list[pd.Series], TimeUnit | None]:
    columns, stated = zip(*(_numbers_and_units(clinical, cells) for cells in texts), strict=True)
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
    if (shortest := pd.concat(columns).min()) > _MOST_YEARS * PER_YEAR["days"]:
        raise InputError(
            f"{found.time!r} starts at {shortest:.0f}, too long for any follow-up. If these are "
            "dates, write them as 2024-01-31."
        )
    # TCGA's own tables count in days. A copy converted to months would not reach a thousand.
    tcga = all(map(is_tcga, clinical.patients))
    if not unit and tcga and endpoint_codes(found.time):
        unit = "days" if longest > 1000 else None
    return list(columns), unit


def _read_dates(clinical: Clinical, start: str, texts: list[pd.Series]) -> list[pd.Series]:
    began, *ended = (_latest(days, clinical) for days in parse_dates([clinical[start], *texts]))
    for cells, dates in zip(texts, ended, strict=True):
        if len(early := dates.index[dates < began]):
            raise InputError(
                f"{cells.name!r} comes before {start!r} for {examples(early)}, which gives "
                "negative times. Correct the dates, or empty those cells."
            )
    return [dates - began for dates in ended]


def _refuse_one_sided_gaps(time: pd.Series, event: pd.Series, found: Endpoint) -> None:
    """Leaving out mostly the living, or mostly the dead, would bias every result."""
    lacking, event = time[event.notna()].isna(), event.dropna()
    for side, censored in ((event == 0, True), (event == 1, False)):
        every = side.sum() > 2 and lacking[side].all() and not lacking.all()
        if every or is_skewed(lacking, side, _ONE_SIDED):
            share = f"{lacking[side].sum():,} of the {side.sum():,}"
            if censored:
                who = "every censored patient" if every else f"{share} censored patients"
                mend = "follow-up, as a column such as 'days_to_last_follow_up'"
            else:
                who, mend = f"{share} patients with an event", "times"
            raise InputError(
                f"{found.time!r} gives no time for {who}, against {lacking[~side].sum():,} of the "
                f"other {(~side).sum():,}, and leaving them out would bias all results. Add their "
                f"{mend}. GDC keeps follow-up in follow_up.tsv, which --clinical takes too."
            )


def read_outcomes(clinical: Clinical, found: Endpoint) -> tuple[pd.DataFrame, Endpoint]:
    """`time`, `event` and any `entry` for every patient, and the endpoint with its unit settled."""
    if found.unit is not None and found.unit not in PER_YEAR:
        raise InputError(f"{found.unit!r} is not a time unit. Choose among {', '.join(PER_YEAR)}.")
    headings = [heading for heading in (found.time, *found.follow_up, found.entry) if heading]
    texts = [_time_cells(clinical, found, heading) for heading in headings]
    if found.start or names_dates(found.time) or holds_dates(pd.concat(texts[:2])):
        found = replace(found, unit="days", start=found.start or start_column(clinical, found.time))
        columns = _read_dates(clinical, str(found.start), texts)
    else:
        columns, unit = _read_spans(clinical, found, texts)
        found = replace(found, unit=unit)
    time = columns[0]
    if set(time.dropna()) == {0, 1} and not found.follow_up:
        raise InputError(
            f"{found.time!r} holds only 0 and 1, so these are not times. Name the columns with "
            "--time and --event."
        )
    if found.event:
        event = read_events(clinical, found.event, found.code)
    else:
        event = clinical[found.time].notna().astype(float).where(clinical.listed)
    if found.follow_up:
        last_seen = pd.concat(columns[1 : 1 + len(found.follow_up)], axis=1).max(axis=1)
        if outcome_role(found.time) == "death time":
            time = time.where(event == 1, last_seen.fillna(time))
        else:
            time = time.where(event == 1, time.fillna(last_seen))
    _refuse_one_sided_gaps(time, event, found)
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
