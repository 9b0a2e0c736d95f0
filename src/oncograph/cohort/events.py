"""Who had an event, and whether the rest of the table agrees."""

import re

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.headings import endpoint_codes, outcome_meanings, outcome_role
from oncograph.cohort.words import joined, keyed, mentions, spaced, stated_codes
from oncograph.errors import InputError, examples
from oncograph.vocabulary.outcomes import (
    CAUSE_OF_DEATH,
    CODES,
    EVENT_WORDS,
    EVENT_WORDS_OF,
    HEADING_WORDS,
    VITAL_OPENINGS,
    VITAL_WORDS,
)

_CODES, _EVENT_WORDS = keyed(CODES), keyed(EVENT_WORDS)
_SPELLED_WORDS = {word: value for word, value in _EVENT_WORDS.items() if word not in _CODES}
_VITAL_WORDS = VITAL_WORDS | EVENT_WORDS_OF["OS"]
# cBioPortal's "0:ALIVE OR DEAD TUMOR FREE" is told by its digit, not by its words.
_AFTER_DIGIT = re.compile(r"(?<=^\d)( *:.*|[.,]0+)$")
# An event column is taken for inverted where its events are dead less often than the others, by
# at least this share.
_INVERTED = 0.5


def cell_key(cell: str) -> str:
    """What to look a cell up by. A minus sign counts, so that -1 is not 1."""
    text = _AFTER_DIGIT.sub("", cell)
    return text if re.fullmatch(r"[-+\d.,]+", text) else joined(text)


def _looked_up(cells: pd.Series, table: dict[str, float]) -> pd.Series:
    meanings = {cell: table.get(cell_key(str(cell))) for cell in cells.dropna().unique()}
    return cells.map(meanings).astype(float)


def heading_codes(cells: pd.Series) -> dict[str, float]:
    """What the heading says that its codes mean. Of two codes, one tells the other."""
    codes = stated_codes(str(cells.name), _EVENT_WORDS)
    others = {cell_key(str(cell)) for cell in cells.dropna().unique()} - set(codes)
    if len(codes) == 1 and len(others) == 1 and (other := others.pop()).isdigit():
        codes[other] = 1 - next(iter(codes.values()))
    return codes


def read_as_events(cells: pd.Series, code: str | None = None) -> pd.Series:
    """1 for an event and 0 for none. NaN is for what is unknown, or says neither.

    The endpoint's `code`, or else the heading, says whether a death of other causes is an event.
    """
    heading = str(cells.name)
    code = code or next(iter(endpoint_codes(heading)), None)
    if not code and outcome_meanings(heading) & {"vital", "survival", "death"}:
        code = "OS"
    table = _EVENT_WORDS | keyed(EVENT_WORDS_OF.get(code or "", {}))
    if stated := heading_codes(cells):
        table = {word: value for word, value in table.items() if not word.isdigit()} | stated
    events = _looked_up(cells, table)
    if code == "OS" and events.count() < cells.count():
        first_words = cells.map(
            lambda cell: spaced(str(cell)).partition(" ")[0], na_action="ignore"
        )
        return events.fillna(first_words.map(VITAL_OPENINGS).astype(float))
    return events


def parse_events(cells: pd.Series, code: str | None = None) -> pd.Series:
    """As `read_as_events`, but cells that say neither are refused."""
    events = read_as_events(cells, code)
    if events.count() < cells.count():
        raise InputError(
            f"The events in {cells.name!r} are coded {examples(cells.dropna().sort_values(), 5)}, "
            "which does not say who had one. Recode them as 1 for an event and 0 for censored."
        )
    return events


def is_skewed(marked: pd.Series, group: pd.Series, by: float) -> bool:
    """Whether the `group` is `marked` more often than the rest, `by` a share and beyond chance."""
    if group.all() or not group.any() or marked[group].mean() - marked[~group].mean() < by:
        return False
    from scipy.stats import hypergeom

    counts = len(marked), marked.sum(), group.sum()
    return bool(hypergeom.sf(marked[group].sum() - 1, *counts) < 0.01)


def _witnesses(clinical: Clinical) -> dict[str, pd.Series]:
    """The columns that say who died, each as 1 for the dead and 0 for the living."""
    found = {}
    for heading in clinical.known_headings:
        role, meanings = outcome_role(heading), outcome_meanings(heading)
        if role == "death time" or mentions(heading, CAUSE_OF_DEATH):
            filled = clinical.patients.isin(clinical.entries(heading).index)
            found[heading] = pd.Series(filled, clinical.patients, float)[clinical.listed]
        elif role == "event" and meanings & {"vital", "death"} and "censor" not in meanings:
            found[heading] = read_as_events(clinical.entries(heading), "OS")
    for heading in clinical.headings_over(_VITAL_WORDS):
        words = clinical.entries(heading).str.replace(r"^\d *:", "", regex=True)
        found[heading] = _looked_up(words, keyed(_VITAL_WORDS))
    # Of a patient's several visits, any may be the one that records the death.
    return {heading: dead.dropna().groupby(level=0).max() for heading, dead in found.items()}


def read_events(clinical: Clinical, heading: str, code: str | None) -> pd.Series:
    """A survival outcome's events. Bare codes are refused where there is cause to doubt them."""
    cells = clinical[heading]
    events = parse_events(cells, code)
    spelled = cells.dropna().astype(str).str.contains(":").any()
    if spelled or _looked_up(cells, _CODES).count() < cells.count():
        return events
    # `censored (1=yes)` says no more than `censored` does.
    stated = stated_codes(str(cells.name), _SPELLED_WORDS)
    if not stated and any(word in joined(str(cells.name)) for word in HEADING_WORDS["censor"]):
        raise InputError(
            f"In a column named {cells.name!r}, 1 may mean an event or its absence. Name it "
            "'event', with 1 for an event and 0 for censored."
        )
    for other, dead in _witnesses(clinical).items():
        both = pd.DataFrame({"event": events, "dead": dead}).dropna()
        if other != cells.name and is_skewed(both.dead == 1, both.event == 0, _INVERTED):
            raise InputError(
                f"{other!r} contradicts {cells.name!r}: it has "
                f"{both.dead[both.event == 0].mean():.0%} of the patients without an event dead, "
                f"and {both.dead[both.event == 1].mean():.0%} of those with one. So 1 seems to "
                f"mark the living. Recode {cells.name!r} as 1 for an event and 0 for censored or, "
                "if it is right, spell its cells 'event' and 'censored'."
            )
    return events
