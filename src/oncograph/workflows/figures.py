"""The options for the figures, held against the cohorts before anything is fitted."""

from collections.abc import Collection, Sequence

import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import recognised_name
from oncograph.errors import InputError, examples
from oncograph.evaluation.evidence.choices import Choices
from oncograph.evaluation.evidence.effects import covariate_terms, subgroup_members
from oncograph.evaluation.evidence.evidence import clinical_column
from oncograph.io.cells import name_key
from oncograph.workflows.inputs import comma_list
from oncograph.workflows.options import Figures

_MOST_PAGES = 50


def _reference_level(option: str, cohorts: Sequence[Cohort]) -> tuple[str, str]:
    """The covariate and the level of COLUMN=LEVEL. Some cohort must have both."""
    heading, _, level = (part.strip() for part in option.partition("="))
    covariates = list(dict.fromkeys(name for cohort in cohorts for name in cohort.covariates))
    keys = name_key(heading), name_key(recognised_name(heading) or heading)
    name = next((name for key in keys for name in covariates if name_key(name) == key), None)
    if name is None or not level:
        raise InputError(
            f"--reference-level takes COLUMN=LEVEL, such as stage=I, and not {option!r}. The "
            f"covariates are {examples(covariates, 20) or 'none'}."
        )
    values = pd.concat([cohort.X[[name]] for cohort in cohorts if name in cohort.covariates])
    covariate_terms(values, {name: level})
    return name, level


def _require_subgroups(heading: str, cohorts: Sequence[Cohort]) -> None:
    """Some cohort must be able to form them."""
    faults = []
    for cohort in cohorts:
        try:
            subgroup_members(clinical_column(cohort, heading), cohort.outcome.event, cohort.binary)
        except InputError as error:
            faults.append(error)
    if len(faults) == len(cohorts):
        raise InputError(f"--subgroups: {faults[0]}")


def chosen_patients(figures: Figures, ids: Collection[str]) -> list[str] | None:
    """Those that --patients names. None leaves the choice to the report."""
    if figures.patients is None:
        return None
    asked = [] if figures.patients.lower() == "none" else comma_list(figures.patients)
    if len(asked) > _MOST_PAGES:
        raise InputError(f"--patients takes at most {_MOST_PAGES} ids.")
    if strangers := [patient for patient in asked if patient not in ids]:
        raise InputError(
            f"--patients names {examples(strangers)}, which is not among those scored: "
            f"{examples(ids)}."
        )
    return asked


def choices_for(figures: Figures, cohorts: Sequence[Cohort]) -> Choices:
    subgroups = None
    if figures.subgroups is not None:
        subgroups = [] if figures.subgroups.lower() == "none" else comma_list(figures.subgroups)
    for heading in subgroups or ():
        _require_subgroups(heading, cohorts)
    levels = dict(_reference_level(option, cohorts) for option in figures.reference_level)
    return Choices(figures.risk_groups, subgroups, levels)
