"""Survival times and events from clinical columns."""

import re
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import is_barcode
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key, to_numbers

TimeUnit = Literal["days", "months", "years"]
PER_YEAR: dict[TimeUnit, float] = {"days": 365.0, "months": 12.0, "years": 1.0}
ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "PFI": "progression-free interval",
    "DFI": "disease-free interval",
}
ENDPOINT_CODES = {name: code for code, name in ENDPOINTS.items()}
_EVENT_WORDS = {
    **dict.fromkeys(("1", "true", "yes", "dead", "deceased", "died", "death", "event"), 1.0),
    **dict.fromkeys(("0", "false", "no", "alive", "living", "censored"), 0.0),
}


@dataclass(frozen=True)
class Endpoint:
    """Which columns hold the outcome. `unit` is None where nothing says what it is."""

    name: str
    time: str
    event: str
    entry: str | None
    unit: TimeUnit | None


def _endpoint_columns(clinical: Clinical, endpoint: str | None) -> tuple[str, str, str]:
    code = (endpoint or "OS").upper()
    if code not in ENDPOINTS:
        raise InputError(
            f"{endpoint!r} is not an endpoint. Choose among {', '.join(ENDPOINTS)}, "
            "metastasis, new-tumor-event and time-to-metastasis."
        )
    stem = "(os|overallsurvival)" if code == "OS" else code.lower()
    unit = "(days|months|years)"
    choices = [
        (
            ENDPOINTS[code],
            f"{stem}(time{unit}?|{unit})|survivaltime{stem}",
            f"{stem}(status|event)?|eventoccurred{stem}",
        )
    ]
    if code == "OS":
        choices.append((ENDPOINTS[code], choices[0][1], "vitalstatus"))
    if endpoint is None:
        choices.append(("survival", f"(survival)?time{unit}?", "event|(vital)?status"))
    for name, *patterns in choices:
        times, events = (
            [heading for heading in clinical.headings if re.fullmatch(pattern, name_key(heading))]
            for pattern in patterns
        )
        if len(times) == len(events) == 1:
            return name, times[0], events[0]
        if times and events:
            raise InputError(
                f"Several columns could hold the outcome: {examples(times + events, 6)}. "
                "Choose with --time and --event."
            )
    raise InputError(
        f"There are no columns for {code}, such as '{code}.time' and '{code}', among "
        f"{examples(clinical.headings, 25)}. Name them with --time and --event."
    )


def find_endpoint(
    clinical: Clinical,
    endpoint: str | None,
    time: str | None,
    event: str | None,
    entry: str | None,
    unit: TimeUnit | None,
) -> Endpoint:
    if time and event and not endpoint:
        name = f"time to {event}"
    elif time or event:
        raise InputError("Give either --endpoint, or both --time and --event.")
    else:
        name, time, event = _endpoint_columns(clinical, endpoint)
    if unit is not None and unit not in PER_YEAR:
        raise InputError(f"{unit!r} is not a time unit. Choose among {', '.join(PER_YEAR)}.")
    return Endpoint(name, time, event, entry, unit or _stated_unit(clinical, time))


def _stated_unit(clinical: Clinical, time: str) -> TimeUnit | None:
    for unit in PER_YEAR:
        if unit.removesuffix("s") in name_key(time):
            return unit
    # TCGA's own tables count in days. A copy converted to months would not reach a thousand.
    tcga = all(map(is_barcode, clinical.patients)) and name_key(time)[:-4].upper() in ENDPOINTS
    return "days" if tcga and to_numbers(clinical[time]).max() > 1000 else None


def parse_times(cells: pd.Series) -> pd.Series:
    times = to_numbers(cells)
    if len(text := cells[cells.notna() & times.isna()]):
        raise InputError(
            f"There is text among the times in {cells.name!r}: {examples(text)}, first for "
            f"{text.index[0]!r}. Give plain numbers in one unit, or leave the cell empty."
        )
    if len(negative := times[times < 0]):
        raise InputError(
            f"{cells.name!r} has negative times, for {examples(negative.index)}. "
            "Correct them, or empty those cells to leave the patients out."
        )
    return times


def parse_events(cells: pd.Series) -> pd.Series:
    # cBioPortal's "0:ALIVE OR DEAD TUMOR FREE" is told by its digit, not by its words.
    words = (
        cells.fillna("")
        .astype(str)
        .str.lower()
        .str.replace(r"(?<=^\d)(:.*|[.,]0+)$", "", regex=True)
    )
    events = words.map(_EVENT_WORDS).astype(float)
    if (cells.notna() & events.isna()).any():
        raise InputError(
            f"The events in {cells.name!r} are coded {examples(cells.dropna().sort_values(), 5)}, "
            "which does not say who had one. Recode them as 1 for an event and 0 for censored."
        )
    return events


def usable_outcomes(
    table: pd.DataFrame, clinical: Clinical, endpoint: Endpoint, ledger: Ledger
) -> pd.DataFrame:
    """The rows of `time` and `event` that can be used, with `entry` added if there is one."""
    unusable = {
        "not in the clinical table": ~clinical.listed,
        "time or event is missing": table.isna().any(axis=1),
        "no follow-up, the time is zero": table.time == 0,
    }
    if endpoint.entry:
        table = table.assign(entry=parse_times(clinical[endpoint.entry]))
        unusable["entry time is missing"] = table.entry.isna()
        unusable["entry is not before the end of follow-up"] = table.entry >= table.time
    table = ledger.keep_patients(table, unusable)
    if not table.event.any():
        raise InputError(
            f"There are no events in {endpoint.event!r} among the {len(table):,} patients with "
            "expression and follow-up. Check the column, or choose another --endpoint."
        )
    return table
