"""Which clinical columns hold a survival outcome."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.dates import holds_dates
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.events import read_as_events
from oncograph.cohort.headings import endpoint_codes, outcome_meanings, outcome_role, stated_units
from oncograph.errors import InputError, examples
from oncograph.vocabulary.outcomes import ALSO_KNOWN_AS, BARE_TIMES, ENDPOINTS, VITAL_WORDS

_OF_DEATH = {"vital", "death"}


def _rough_numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce")


def _holds_times(cells: pd.Series) -> bool:
    """Events are words or small codes, even where `1:DECEASED` has both."""
    times = cells.astype(str).str.contains(r"^(?![012](?:[.,]0+)?(?:$| *:)).*\d")
    return bool(times.mean() > 0.3)


class _Columns:
    """Some of the tables' headings, by their endpoint and by their role in it."""

    def __init__(self, clinical: Clinical, headings: list[str]) -> None:
        self.clinical, self.headings = clinical, headings

    def of(self, code: str | None, role: str) -> list[str]:
        """A `code` of None is for the headings that name no endpoint."""
        codes = {code} if code else set()
        return [h for h in self.headings if endpoint_codes(h) == codes and self._role(h) == role]

    def _role(self, heading: str) -> str | None:
        role = outcome_role(heading)
        if role == "either":  # `OS` is an event in TCGA-CDR, and a time in CGGA.
            return "time" if _holds_times(self.clinical.entries(heading)) else "event"
        if role == "death time" and set(self.clinical.entries(heading)) == {"0", "1"}:
            return "event"  # DOD is "dead of disease" as well as "date of death".
        return role

    def unpaired(self, role: str, partner: str) -> set[str]:
        """The endpoints that have a column in one role, and none in the other."""
        return {code for code in ENDPOINTS if self.of(code, role) and not self.of(code, partner)}


def _several(found: list[str], options: str) -> InputError:
    return InputError(
        f"Several columns could hold the outcome: {examples(found, 6)}. Choose with {options}."
    )


def _one_time(clinical: Clinical, headings: list[str]) -> str:
    """The same times in two units are no choice. Those in the finest unit are the most exact."""
    if not headings[1:]:
        return headings[0]
    times = pd.DataFrame({heading: _rough_numbers(clinical[heading]) for heading in headings})
    times = times.dropna(axis=1, how="all")
    longest = times.max()
    if times.empty or not ((times / longest).std(axis=1, ddof=0).max() < 0.005):
        raise _several(headings, "--time and --event")
    return str(max(times, key=lambda heading: (times[heading].count(), longest[heading])))


def _readable(clinical: Clinical, headings: list[str], code: str | None) -> list[str]:
    return [
        h for h in headings if 0 < read_as_events(clinical[h], code).count() == clinical[h].count()
    ]


def _one_event(clinical: Clinical, headings: list[str], code: str | None) -> str:
    """Columns that agree are no choice. Nor are those that do not read as events."""
    if not headings[1:]:
        return headings[0]
    plain = [h for h in headings if "censor" not in outcome_meanings(h)] or headings
    usable = _readable(clinical, plain, code)
    events = pd.DataFrame({h: read_as_events(clinical[h], code) for h in usable})
    if not usable or events.nunique(axis=1).max() > 1:
        raise _several(usable or headings, "--time and --event")
    return str(events.count().idxmax())


def _meaning(headings: list[str], meaning: str) -> list[str]:
    return [heading for heading in headings if meaning in outcome_meanings(heading)]


def _pairs(columns: _Columns, code: str) -> Iterator[tuple[str | None, list[str], list[str]]]:
    """An endpoint's code, and the headings that could be its times and its events, surest first."""
    for one in filter(None, (code, ALSO_KNOWN_AS.get(code))):
        yield one, columns.of(one, "time"), columns.of(one, "event")
    times, events = columns.of(None, "time"), columns.of(None, "event")
    times = [h for h in times if "follow-up" not in outcome_meanings(h)] or times
    # A plain heading belongs to an endpoint only if no other endpoint could claim it.
    own_times = columns.of(code, "time") if columns.unpaired("time", "event") == {code} else []
    own_events = columns.of(code, "event") if columns.unpaired("event", "time") == {code} else []
    if code != "OS":
        if not events:
            yield code, times, own_events
        return
    vital = _meaning(events, "vital")
    deaths = vital or _meaning(events, "death") or _meaning(events, "survival")
    plain = [heading for heading in events if not outcome_meanings(heading) & _OF_DEATH]
    if deaths:
        plain = _readable(columns.clinical, [h for h in plain if h not in deaths], None)
    last_seen = columns.of(None, "follow-up")
    bare = [heading for heading in columns.headings if heading.lower() in BARE_TIMES]
    yield code, columns.of(code, "time"), deaths
    if plain:
        yield None, times, plain + vital
    yield code, times, deaths or own_events
    yield code, own_times, plain
    any_event = columns.of(code, "event") or deaths or plain
    if last_seen and not any_event:
        any_event = [""]  # whoever has a day of death has died
    yield code, columns.of(None, "death time")[:1], any_event
    yield code, last_seen or bare, deaths or own_events
    yield None, last_seen or bare, plain


def _search(clinical: Clinical, code: str, *, asked: bool) -> Endpoint | None:
    """The user's own tables are searched before those that came with the expression."""
    given = [heading for heading in clinical.known_headings if clinical.is_given(heading)]
    for headings in (given, clinical.known_headings):
        for found, times, events in _pairs(_Columns(clinical, headings), code):
            # `time` and `status` do not say which event they mean.
            if times and events and (found or not asked):
                time, event = _one_time(clinical, times), _one_event(clinical, events, found)
                name = ENDPOINTS[found] if found else "survival"
                return Endpoint(name, time, event, code=found)
    return None


def _on_one_scale(first: pd.Series, second: pd.Series) -> bool:
    """Whether two columns of times can fill each other's gaps: by headings, or else by values."""
    if holds_dates(first) or holds_dates(second):
        return holds_dates(first) and holds_dates(second)
    if stated_units(str(first.name)) == stated_units(str(second.name)):
        return True
    one, other = (_rough_numbers(cells).groupby(level=0).max() for cells in (first, second))
    return bool(((one - other).dropna() == 0).mean() > 0.5)


def _with_follow_up(clinical: Clinical, found: Endpoint) -> Endpoint:
    """Some tables give the events' times in one column, and the other patients' in another."""
    columns, times = _Columns(clinical, clinical.known_headings), clinical.entries(found.time)
    seen = columns.of(None, "follow-up") + _meaning(columns.of(None, "time"), "follow-up")
    follow_ups = [cells for cells in map(clinical.entries, seen) if _holds_times(cells)]
    if outcome_role(found.time) == "death time":
        alike = [cells for cells in follow_ups if _on_one_scale(times, cells)] or follow_ups[:1]
        return replace(found, follow_up=tuple(str(cells.name) for cells in alike))

    if endpoint_codes(found.time) and clinical.is_published(found.time):
        return found  # curated, as in TCGA-CDR, so its gaps are meant

    events = read_as_events(clinical[found.event], found.code)
    untimed = events[~events.index.isin(times.index)]
    spells_death = found.event in clinical.headings_over(VITAL_WORDS)
    if found.code == "OS" or outcome_meanings(found.event) & _OF_DEATH or spells_death:
        for deaths in map(clinical.entries, columns.of(None, "death time")):
            dead = events.index[events == 1]
            fuller = dead.isin(deaths.index).sum() > dead.isin(times.index).sum()
            if fuller and times.name in seen and _on_one_scale(times, deaths):
                return _with_follow_up(clinical, replace(found, time=str(deaths.name)))
    gaps = untimed.index[untimed == 0]
    fillers = (c for c in follow_ups if gaps.isin(c.index).any() and _on_one_scale(times, c))
    return replace(found, follow_up=tuple(str(cells.name) for cells in fillers))


def start_column(clinical: Clinical, time: str) -> str:
    """The dates on which follow-up began: those of diagnosis, or else of surgery or enrolment."""
    for start in ("diagnosis", "start"):
        found = [
            heading
            for heading in clinical.known_headings
            if outcome_meanings(heading) == {start, "date"}
            or (outcome_meanings(heading) - {"time"} == {start} and holds_dates(clinical[heading]))
        ]
        if found[1:]:
            raise _several(found, "--start")
        if found:
            return found[0]
    raise InputError(
        f"{time!r} holds dates, and no column says when follow-up began. Name one with --start."
    )


def find_endpoint(
    clinical: Clinical, endpoint: str | None, time: str | None, event: str | None
) -> Endpoint:
    """The columns of a standard `endpoint`, OS by default, or of the user's `time` and `event`."""
    if time and event:
        return _with_follow_up(clinical, Endpoint(f"time to {event}", time, event, kind="columns"))
    if time or event:
        raise InputError("Give either --endpoint, or both --time and --event.")
    if (code := (endpoint or "OS").upper()) not in ENDPOINTS:
        raise InputError(
            f"{endpoint!r} is not an endpoint. Choose among {', '.join(ENDPOINTS)}, "
            "metastasis, new-tumor-event and time-to-metastasis."
        )
    if not (found := _search(clinical, code, asked=bool(endpoint))):
        raise InputError(
            f"There are no columns for {code}, such as '{code}.time' and '{code}', among "
            f"{examples(clinical.headings, 25)}. Name them with --time and --event, or add "
            "their table with --clinical."
        )
    return _with_follow_up(clinical, found)
