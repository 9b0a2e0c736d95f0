"""Which clinical columns hold a survival outcome."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from oncograph.cohort.clinical import Clinical
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key

TimeUnit = Literal["days", "months", "years"]
PER_YEAR: dict[TimeUnit, float] = {"days": 365.0, "months": 12.0, "years": 1.0}
ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "PFI": "progression-free interval",
    "DFI": "disease-free interval",
    "PFS": "progression-free survival",
    "DFS": "disease-free survival",
    "RFS": "relapse-free survival",
}
ENDPOINT_CODES = {name: code for code, name in ENDPOINTS.items()}

# Headings, as `name_key` spells them. cBioPortal gives TCGA-CDR's intervals these other names.
_ALSO_KNOWN_AS = {"PFI": "PFS", "DFI": "DFS"}
_UNIT = "(in)?(days?|months?|years?|yrs|mos?)"
_VITAL = "vitalstatus|(survival)?status|event|dead|died|deceased|death(event|status)?"
_LAST_SEEN = "(last(followup|fu|contact|seen|visit|knownalive)|followup)"
_DEATH = f"{_UNIT}(to)?death|death{_UNIT}(to)?|dateofdeath|deathdate|dod"
_FOLLOW_UP = (
    f"{_UNIT}(to)?{_LAST_SEEN}|{_LAST_SEEN}({_UNIT}(to)?|date)|date(of)?{_LAST_SEEN}|lastfollowup"
)
_STARTS = (
    "(initial)?(diagnosis|dx)",
    "surgery|operation|resection|enroll?ment|randomi[sz]ation|start|entry",
)


@dataclass(frozen=True)
class Endpoint:
    """Which outcome was read, and from which columns.

    Every field is text or None, so `Endpoint(**dataclasses.asdict(endpoint))` survives JSON.

    Attributes
    ----------
    name : str
        The outcome as reports name it.
    time, event : str
        The headings of the times, and of the events or labels. `time` is empty for a yes/no
        outcome. Where `event` is empty, whoever has a `time` had the event.
    entry : str, optional
        The heading of delayed entry times.
    unit : {"days", "months", "years"}, optional
        None where nothing says what it is.
    follow_up : str, optional
        The heading of the censored patients' times, where `time` has those of the events.
    start : str, optional
        The heading of the dates on which follow-up began, where the times are dates.
    kind : {"standard", "columns", "label", "built-in"}
        How the outcome was named: by a code such as OS, or by default; by its time and event
        columns; by a yes/no column; or as one of the metastasis endpoints.
    code : str, optional
        The value of `--endpoint`. None for the user's own columns, and for plain headings such as
        `time` and `status`, which do not say which event they mean.
    positive : str, optional
        The class of a label column that counts as yes, as that column spells it.
    """

    name: str
    time: str
    event: str
    entry: str | None = None
    unit: TimeUnit | None = None
    follow_up: str | None = None
    start: str | None = None
    kind: Literal["standard", "columns", "label", "built-in"] = "standard"
    code: str | None = None
    positive: str | None = None

    def options(self) -> dict[str, str]:
        """The arguments of `read_cohort` that read the same outcome in another table.

        The unit and any delayed entry belong to a table, and are not among them.
        """
        if self.kind == "columns":
            options = {"time": self.time, "event": self.event, "start": self.start}
        elif self.kind == "label":
            options = {"label": self.event, "positive": self.positive}
        else:
            # Overall survival is the default, which accepts plain headings too.
            options = {"endpoint": None if self.code == "OS" else self.code}
        return {name: value for name, value in options.items() if value}

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, self.follow_up, self.start, self.event) if name]


def _matching(headings: list[str], pattern: str) -> list[str]:
    return [heading for heading in headings if re.fullmatch(pattern, name_key(heading))]


def _one(found: list[str], options: str = "--time and --event") -> str:
    if found[1:]:
        raise InputError(
            f"Several columns could hold the outcome: {examples(found, 6)}. Choose with {options}."
        )
    return found[0] if found else ""


def _patterns(code: str, *, asked: bool) -> list[tuple[str, str, str]]:
    """The endpoint's name, and its time and event headings, the surest pair first."""
    choices = []
    for one in filter(None, (code, _ALSO_KNOWN_AS.get(code))):
        stem = f"({one.lower()}|{name_key(ENDPOINTS[one])})"
        time = f"{stem}(time({_UNIT})?|{_UNIT})|survivaltime{stem}"
        choices += [
            (ENDPOINTS[one], time, f"{stem}(status|event)?|eventoccurred{stem}"),
            (
                ENDPOINTS[one],
                f"{stem}|{time}",
                f"{stem}(ind|status|event)",
            ),  # Xena's `_OS` is a time
        ]
        if one == "OS":
            choices.append((ENDPOINTS[one], time, "vitalstatus"))
    if not asked:
        choices.append(("survival", f"(survival)?time({_UNIT})?", "event|(vital)?status"))
    return choices


def _named_columns(headings: list[str], code: str, *, asked: bool) -> Endpoint | None:
    for name, *patterns in _patterns(code, asked=asked):
        times, events = (_matching(headings, pattern) for pattern in patterns)
        if times and events:
            return Endpoint(name, _one(times), _one(events), code=ENDPOINT_CODES.get(name))
    if code != "OS":
        return None
    vital = _matching(headings, "vitalstatus") or _matching(headings, _VITAL)
    if (death := _matching(headings, _DEATH)) and (vital or _matching(headings, _FOLLOW_UP)):
        return Endpoint(ENDPOINTS[code], death[0], _one(vital), code=code)
    loose = f"(os|survival|followup|fu)(time)?({_UNIT})?|time({_UNIT})?|{_FOLLOW_UP}"
    if not asked and vital and (times := _matching(headings, loose)):
        return Endpoint("survival", _one(times), _one(vital))
    return None


def start_column(clinical: Clinical, time: str) -> str:
    for start in _STARTS:
        if found := _matching(clinical.headings, f"date(of)?({start})|({start})date"):
            return _one(found, "--start")
    raise InputError(
        f"{time!r} holds dates, and no column says when follow-up began. Name one with --start."
    )


def find_endpoint(
    clinical: Clinical, endpoint: str | None, time: str | None, event: str | None
) -> Endpoint:
    """The user's own tables are searched before those that came with the expression."""
    found: Endpoint | None
    if time and event:
        found = Endpoint(f"time to {event}", time, event, kind="columns")
    elif time or event:
        raise InputError("Give either --endpoint, or both --time and --event.")
    elif (code := (endpoint or "OS").upper()) not in ENDPOINTS:
        raise InputError(
            f"{endpoint!r} is not an endpoint. Choose among {', '.join(ENDPOINTS)}, "
            "metastasis, new-tumor-event and time-to-metastasis."
        )
    else:
        given = [heading for heading in clinical.headings if clinical.is_given(heading)]
        choices = (
            _named_columns(h, code, asked=bool(endpoint)) for h in (given, clinical.headings)
        )
        if not (found := next(filter(None, choices), None)):
            raise InputError(
                f"There are no columns for {code}, such as '{code}.time' and '{code}', among "
                f"{examples(clinical.headings, 25)}. Name them with --time and --event, or add "
                "their table with --clinical."
            )
    if re.fullmatch(_DEATH, name_key(found.time)):
        # GDC has "last known alive" beside the last follow-up, and leaves it mostly empty.
        seen = sorted(_matching(clinical.headings, _FOLLOW_UP), key=lambda h: -clinical[h].count())
        return replace(found, follow_up=seen[0] if seen else None)
    return found
