"""Which clinical columns become covariates."""

from collections.abc import Sequence

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.covariates import (
    RECOGNISED,
    encode,
    numbers_or_categories,
    recognised_name,
    restates_outcome,
)
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import source_site
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key


def headings_of(clinical: Clinical, name: str) -> list[str]:
    """The columns that could hold a covariate, the likeliest first."""
    headings = RECOGNISED[name].headings if name in RECOGNISED else (name,)
    found = [heading for heading in headings if heading in clinical]
    return sorted(found, key=lambda heading: not clinical.is_given(heading))


def read_covariate(clinical: Clinical, name: str, ledger: Ledger) -> pd.Series | None:
    """A covariate for every patient, or None if no column holds it."""
    if not (headings := headings_of(clinical, name)):
        return None
    columns = (clinical[heading] for heading in headings)
    empty = pd.Series(index=clinical.patients, dtype=object)
    cells = next((column for column in columns if column.notna().any()), empty)
    if kind := recognised_name(name):
        values, unread = encode(kind, cells)
    else:
        values = numbers_or_categories(cells)
        unread = cells[cells.notna() & values.isna()]
    if len(unread) > 0.2 * cells.count():
        raise InputError(
            f"{cells.name!r} has values that cannot be read as {name}: {examples(unread)}. "
            "Recode them, or leave the column out with --covariates."
        )
    if len(unread):
        ledger.notes.append(
            f"{name}: {examples(unread)} could not be read, and counts as unknown for "
            f"{len(unread):,} of the patients."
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
    outcome_columns = set(map(name_key, outcome))
    chosen: dict[str, pd.Series] = {}
    unusable: dict[str, list[str]] = {}
    for spelling in RECOGNISED if asked is None else asked:
        name = next((n for n in RECOGNISED if name_key(n) == name_key(spelling)), spelling)
        if restates_outcome(name) or name_key(name) in outcome_columns:
            raise InputError(
                f"{name!r} restates the outcome, so a model would only read the answer off it. "
                "Take it out of --covariates."
            )
        if asked is None and outcome_columns.intersection(RECOGNISED[name].headings):
            continue
        values = read_covariate(clinical, name, ledger)
        if values is None:
            if asked is not None:
                raise clinical.no_column(name)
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
    for reason, names in unusable.items():
        ledger.drop("covariate", reason, names)
    return chosen
