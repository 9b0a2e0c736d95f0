"""Which clinical columns become covariates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from oncograph.cohort import levels
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.covariates import encode, numbers_or_categories, read_levels
from oncograph.cohort.headings import listed_name, recognised_name, restates_outcome
from oncograph.cohort.joining import is_id_heading
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import source_site
from oncograph.cohort.words import joined, mentions
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key
from oncograph.vocabulary.covariates import RECOGNISED, SECOND_CHOICE

# A column with more than this share of cells that make no sense holds something else.
MOST_UNREAD = 0.2
_STANDARD_NAMES = {name_key(name): name for name in RECOGNISED}


@dataclass(frozen=True)
class _Candidate:
    """A column, read as some covariate."""

    heading: str
    values: pd.Series
    unread: pd.Series

    @property
    def readable(self) -> bool:
        return bool(len(self.unread) <= MOST_UNREAD * (len(self.unread) + self.values.count()))


def headings_of(clinical: Clinical, name: str) -> list[str]:
    """The columns that could hold a covariate, the likeliest first."""
    if name not in RECOGNISED:
        return [name] if name in clinical else []
    listed = [joined(heading) for heading in RECOGNISED[name].headings]

    def rank(heading: str) -> tuple[bool, bool, int]:
        place = listed.index(joined(heading)) if joined(heading) in listed else len(listed)
        return not clinical.is_given(heading), mentions(heading, SECOND_CHOICE), place

    found = [heading for heading in clinical.known_headings if recognised_name(heading) == name]
    # GDC's `follow_ups.weight` also goes by its short name, but is not a weight at baseline.
    return sorted((one for one in found if f"follow_ups.{one}" not in clinical), key=rank)


def _candidates(clinical: Clinical, name: str) -> Iterator[_Candidate]:
    for heading in headings_of(clinical, name):
        # A guessed column that differs between a patient's rows must not stop the analysis.
        guessed = name in RECOGNISED and not listed_name(heading)
        cells = clinical.undisputed(heading) if guessed else clinical[heading]
        if kind := listed_name(name):
            yield _Candidate(str(cells.name), *encode(kind, cells))
        else:
            values = numbers_or_categories(cells)
            yield _Candidate(str(cells.name), values, cells[cells.notna() & values.isna()])
    if name in ("t_stage", "n_stage", "m_stage"):
        # ICGC and others write T2N1M0 under the heading of the stage.
        for heading in headings_of(clinical, "stage"):
            values, _ = read_levels(clinical.undisputed(heading), levels.in_tnm(name[0]))
            if values.count():
                yield _Candidate(heading, values, pd.Series())


def _best_columns(clinical: Clinical, name: str) -> tuple[list[_Candidate], list[_Candidate]]:
    """The columns to read a covariate from, and those that were passed over as unreadable.

    It is the first that most patients have, or else the fullest. Patients whose table lacks that
    column, as in a pooled cohort with other headings, get the best of their own.
    """
    readable, unreadable = [], []
    for candidate in _candidates(clinical, name):
        if not candidate.readable:
            unreadable.append(candidate)
            continue
        readable.append(candidate)
        if 2 * candidate.values.count() > clinical.has_column(candidate.heading).sum():
            break
    if not readable:
        return [], unreadable
    best = max(readable, key=lambda candidate: candidate.values.count())
    others = clinical.patients[clinical.listed & ~clinical.has_column(best.heading)]
    if 0 < len(others) < len(clinical.patients):
        more, _ = _best_columns(clinical.among(others), name)
        return [best, *(one for one in more if one.values.count())], unreadable
    return [best], unreadable


def read_covariate(clinical: Clinical, name: str, ledger: Ledger) -> pd.Series | None:
    """A covariate for every patient, or None if no column holds it."""
    used, unreadable = _best_columns(clinical, name)
    if not any(column.values.count() for column in used):
        for column in unreadable:
            fault = (
                f"{column.heading!r} has values that cannot be read as {name}: "
                f"{examples(column.unread)}."
            )
            if name not in RECOGNISED or listed_name(column.heading):
                raise InputError(f"{fault} Recode them, or leave the column out with --covariates.")
            ledger.notes.append(f"{fault} It is not used.")
    if not used:
        return None
    values = used[0].values
    for column in used:
        values = values.fillna(column.values)
        ledger.columns.setdefault(name, []).append(column.heading)
        if len(column.unread):
            ledger.notes.append(
                f"{name}: {examples(column.unread)} could not be read, and counts as unknown for "
                f"{len(column.unread):,} of the patients."
            )
    return values


def read_strata(clinical: Clinical, name: str, ledger: Ledger) -> pd.Series:
    """Each patient's stratum. Stages are read as covariates are, so IIIA and IIIB are one."""
    if restates_outcome(name):
        raise InputError(f"{name!r} restates the outcome. Choose other --strata.")
    if (labels := read_covariate(clinical, name, ledger)) is None:
        raise clinical.no_column(name)
    return labels


def read_groups(clinical: Clinical, name: str) -> pd.Series:
    """A column's labels or, for `site` where there is no such column, TCGA's source sites."""
    sites = clinical.patients.to_series().map(source_site)
    if name.lower() == "site" and name not in clinical and sites.notna().all():
        return sites
    return clinical[name].str.lower()


def _fitting(clinical: Clinical, wildcard: str) -> list[str]:
    pattern = re.escape(wildcard).replace(r"\*", ".*").replace(r"\?", ".")
    return [one for one in clinical.headings if re.fullmatch(pattern, one, re.IGNORECASE)]


def names_a_column(clinical: Clinical, spelling: str) -> bool:
    """Whether the tables have what one word of --covariates asks for."""
    name = _STANDARD_NAMES.get(name_key(spelling), spelling)
    return bool(headings_of(clinical, name) or _fitting(clinical, spelling))


def _matching(clinical: Clinical, wildcard: str, outcome_keys: set[str]) -> list[str]:
    found = [
        heading
        for heading in _fitting(clinical, wildcard)
        if name_key(heading) not in outcome_keys
        and not (restates_outcome(heading) or is_id_heading(heading))
    ]
    if not found:
        raise InputError(
            f"No column matches {wildcard!r}, leaving aside ids and outcomes. Choose among "
            f"{examples(clinical.headings, 25)}."
        )
    return found


def _asked_names(clinical: Clinical, asked: Sequence[str], outcome_keys: set[str]) -> list[str]:
    """The covariates that the user named, with each wildcard replaced by the headings it fits."""
    spellings = []
    for spelling in asked:
        if re.search(r"[*?]", spelling) and spelling not in clinical.headings:
            spellings += _matching(clinical, spelling, outcome_keys)
        elif restates_outcome(spelling) or name_key(spelling) in outcome_keys:
            raise InputError(
                f"{spelling!r} restates the outcome, so a model would only read the answer off it. "
                "Take it out of --covariates."
            )
        else:
            spellings.append(spelling)
    names: dict[str, str] = {}
    for spelling in spellings:
        names.setdefault(name_key(spelling), _STANDARD_NAMES.get(name_key(spelling), spelling))
    return list(names.values())


def _note_near_misses(clinical: Clinical, name: str, ledger: Ledger) -> None:
    """Without age or stage the baseline is weak, and genes seem to add more than they do."""
    if name not in ("age", "stage", "grade"):
        return
    near = [
        heading
        for heading in clinical.headings
        if name in heading.lower()
        and mentions(heading, (name,))
        and not (recognised_name(heading) or restates_outcome(heading))
    ]
    if near:
        ledger.notes.append(
            f"No column was taken for {name}. If one of {examples(near)} holds it at baseline, "
            f"name that column {name!r}."
        )


def choose_covariates(
    clinical: Clinical,
    patients: pd.Index,
    asked: Sequence[str] | None,
    outcome: Sequence[str],
    ledger: Ledger,
) -> dict[str, pd.Series]:
    """The covariates asked for or, by default, the recognised ones that most patients have.

    `outcome` names the columns that the outcome was read from.
    """
    clinical = clinical.without(outcome)
    if asked is None:
        # Where the label is the stage, no other column of stages may stand in.
        predicted = set(map(recognised_name, outcome))
        names = [name for name in RECOGNISED if name not in predicted]
    else:
        names = _asked_names(clinical, asked, set(map(name_key, outcome)))
    chosen: dict[str, pd.Series] = {}
    unusable: dict[str, list[str]] = {}
    for name in names:
        values = read_covariate(clinical, name, ledger)
        if values is None:
            if asked is not None:
                raise clinical.no_column(name)
            _note_near_misses(clinical, name, ledger)
            continue
        values = values[patients]
        if not values.count():
            unusable.setdefault("empty for this cohort", []).append(name)
        elif values.nunique() == 1:
            unusable.setdefault("the same for every patient", []).append(name)
        elif asked is None and 2 * values.count() <= len(values):
            unusable.setdefault("unknown for half of the patients or more", []).append(name)
        else:
            chosen[name] = values
    for reason, dropped in unusable.items():
        ledger.drop("covariate", reason, dropped)
    return chosen
