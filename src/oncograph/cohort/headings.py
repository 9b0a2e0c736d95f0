"""What a clinical column's heading says that it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache

from oncograph.cohort.words import (
    Lexicon,
    joined,
    keyed,
    mentions,
    spaced,
    without_legend,
)
from oncograph.vocabulary import outcomes
from oncograph.vocabulary.covariates import BASELINE_WORDS, RECOGNISED, SEXES, YES_NO
from oncograph.vocabulary.outcomes import ENDPOINTS, HEADING_WORDS, UNIT_WORDS

_LISTED = {joined(h): name for name, covariate in RECOGNISED.items() for h in covariate.headings}
# Stage comes last, since `T stage` and `tumor stage code` have its name too.
_COVARIATES = {
    name: Lexicon({"name": covariate.names, "other": (*covariate.qualifiers, *BASELINE_WORDS)})
    for name, covariate in sorted(RECOGNISED.items(), key=lambda item: item[0] == "stage")
}
_OUTCOMES = Lexicon(HEADING_WORDS)
_LEGEND_WORDS = keyed(outcomes.EVENT_WORDS | SEXES | YES_NO)
_AFTER_FOLLOW_UP = tuple(
    phrase
    for meaning in outcomes.AFTER_FOLLOW_UP
    for phrase in HEADING_WORDS[meaning]
    if phrase not in outcomes.VAGUE
)
_NOT_OUTCOMES = {"date", "calendar", "diagnosis", "start", *UNIT_WORDS}
_PUBLISHED_UNITS = {joined(heading): unit for heading, unit in outcomes.PUBLISHED_UNITS.items()}
# The "5 year" of `OS_5year_time` is a horizon, and no unit.
_HORIZON = re.compile(r"(\d+|\b(\d+|one|two|three|five|ten) )(year|yr|month|mo|day|[年月天])s?")
# Most of a genome goes no further than this: TP53, ENSG00000141510, C1orf43, 201746_at, MIR21-1.
_PLAINLY_AN_ID = re.compile(r"[A-Z0-9.|@-]*\d[A-Z0-9.|@-]*$|.*\d{3}|C\w\d?orf")


def _mentions_follow_up(heading: str) -> bool:
    stems = outcomes.AFTER_FOLLOW_UP_STEMS
    return mentions(heading, _AFTER_FOLLOW_UP) or any(stem in heading.lower() for stem in stems)


def listed_name(heading: object) -> str | None:
    """The covariate that has this among its listed `headings`."""
    return _LISTED.get(joined(str(heading)))


@lru_cache(maxsize=4096)
def recognised_name(heading: object) -> str | None:
    """The covariate that a column heading stands for, if any."""
    if listed := listed_name(heading):
        return listed
    if _mentions_follow_up(str(heading)):  # even in its legend
        return None
    text = without_legend(str(heading), _LEGEND_WORDS)
    return next(
        (name for name, words in _COVARIATES.items() if "name" in words.meanings(text)), None
    )


@lru_cache(maxsize=4096)
def outcome_meanings(heading: str) -> frozenset[str]:
    """The keys of `HEADING_WORDS` that a heading is made of. Empty if it has any other word."""
    if recognised_name(heading) or len(joined(heading)) == 1:  # T is no time
        return frozenset()
    meanings = _OUTCOMES.meanings(without_legend(heading, _LEGEND_WORDS)) - {"other"}
    if not meanings and "(" in heading:
        # What follows an endpoint's name in brackets explains it: `dss_event (death from cancer)`.
        opening = outcome_meanings(heading.partition("(")[0])
        return opening if opening.intersection(ENDPOINTS) else frozenset()
    if "death date" in meanings:
        return meanings - {"death date"} | {"death", "date"}
    return meanings


def restates_outcome(heading: object) -> bool:
    """Whether a column is only known after follow-up, so that it would give the outcome away."""
    text = str(heading)
    if outcome_meanings(text) - _NOT_OUTCOMES:
        return True
    return _mentions_follow_up(text) and not mentions(text, outcomes.KNOWN_AT_BASELINE)


def names_dates(heading: str) -> bool:
    return "date" in outcome_meanings(heading) or mentions(heading, HEADING_WORDS["date"])


def stated_units(heading: str) -> list[str]:
    """The units of time that a heading names."""
    if published := _PUBLISHED_UNITS.get(joined(heading)):
        return [published]
    text = _HORIZON.sub(" ", spaced(heading))
    if meanings := _OUTCOMES.meanings(text):
        return [unit for unit in UNIT_WORDS if unit in meanings]
    # Among unknown words, a lone `d` or `m` could mean anything.
    text = re.sub(r"\b[a-z]\b", "", text)
    return [unit for unit, words in UNIT_WORDS.items() if unit in text or mentions(text, words)]


def endpoint_codes(heading: str) -> frozenset[str]:
    return outcome_meanings(heading).intersection(ENDPOINTS)


def outcome_role(heading: str) -> str | None:
    """A column's part in an outcome: "time", "event", "either", "death time" or "follow-up"."""
    meanings = outcome_meanings(heading)
    other_event = "relapse" in meanings and not endpoint_codes(heading) - {"OS", "DSS"}
    if not meanings or other_event or "calendar" in meanings:
        return None
    of_endpoint = bool(endpoint_codes(heading)) or "survival" in meanings
    seen = bool(meanings & {"follow-up", "last seen"})
    if not meanings & {"time", "date", *UNIT_WORDS}:
        if meanings & {"event", "vital", "death", "censor"}:
            return "event"
        return "either" if of_endpoint else "follow-up" if seen else None
    if of_endpoint or ("death" in meanings and (seen or "censor" in meanings)):
        return "time"
    if "death" in meanings:
        return "death time"
    if "last seen" in meanings or (seen and "time" not in meanings):
        return "follow-up"
    # A bare `years` may be an age, and `time of surgery` is no follow-up.
    return "time" if "time" in meanings and not meanings & {"diagnosis", "start"} else None


def understood_headings(headings: Sequence[str]) -> list[str]:
    """Those that the vocabulary says anything of. It is quick on a whole genome's names."""
    return [
        heading
        for heading in headings
        if not _PLAINLY_AN_ID.match(heading)
        and (recognised_name(heading) or outcome_meanings(heading) or restates_outcome(heading))
    ]


def clinical_headings(headings: Sequence[str]) -> list[str]:
    """Those among many, mostly genes, that name a covariate, an outcome or a date."""
    return [
        heading
        for heading in understood_headings(headings)
        if heading not in outcomes.GENE_SYMBOLS
        and (recognised_name(heading) or restates_outcome(heading) or names_dates(heading))
    ]
