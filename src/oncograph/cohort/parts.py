"""Each file's share of a cohort: its usable patients, their outcomes and their covariates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import Patients
from oncograph.cohort.screening import without_leaks, without_repeats
from oncograph.cohort.selection import (
    choose_covariates,
    headings_of,
    read_covariate,
    read_strata,
)
from oncograph.cohort.targets import OutcomeOptions, read_target
from oncograph.errors import InputError, about
from oncograph.stats.outcome import Array, survival_outcome


def as_y(outcomes: pd.DataFrame) -> Array:
    return outcomes["label"].to_numpy() if "label" in outcomes else survival_outcome(**outcomes)


@dataclass
class Part:
    """One file's share of a cohort, as it is narrowed down to what can be used."""

    patients: Patients
    ledger: Ledger
    outcomes: pd.DataFrame
    endpoint: Endpoint
    covariates: dict[str, pd.Series] = field(default_factory=dict)
    strata: pd.Series | None = None

    @property
    def tables(self) -> Clinical:
        return self.patients.outcome_tables

    def keep_usable_patients(self, strata: str | None) -> None:
        if strata:
            self.strata = read_strata(self.tables, strata, self.ledger)
            unknown = {f"{strata} is unknown": self.strata.isna()}
            self.outcomes = self.ledger.keep_patients(self.outcomes, unknown)
        if self.outcomes.empty:
            raise InputError("No patient is left. Check the outcome, and any --strata.")
        usable = self.patients.among(self.outcomes.index)
        self.patients = without_repeats(usable, as_y(self.outcomes), self.ledger)
        self.outcomes = self.outcomes.loc[self.patients.ids]

    def choose_covariates(self, asked: Sequence[str] | None, may_be_absent: list[str]) -> None:
        if asked:
            absent = [name for name in may_be_absent if not headings_of(self.tables, name)]
            self.ledger.drop("covariate", "not in the clinical table", absent)
            asked = [name for name in asked if name not in absent]
        self.covariates = choose_covariates(
            self.tables, self.patients.ids, asked, self.endpoint.columns, self.ledger
        )

    def drop_leaks(self, gene_table: GeneTable) -> None:
        in_use = pd.DataFrame({**self.outcomes, **self.covariates}, self.patients.ids)
        self.patients = without_leaks(
            self.patients, in_use, self.endpoint.columns, gene_table, self.ledger
        )


def joint_tables(cohorts: Sequence[Patients]) -> Clinical:
    return reduce(Clinical.extended, [patients.outcome_tables for patients in cohorts])


def _for_one_of_several(patients: Patients, asked: OutcomeOptions) -> OutcomeOptions:
    """Among pooled cohorts, `time_unit` is for those that state none."""
    if not asked.time_unit:
        return asked
    unprompted = replace(asked, time_unit=None)
    _, found = read_target(patients.outcome_tables, unprompted, Ledger())
    return unprompted if found.unit else asked


def with_outcomes(
    cohorts: list[Patients], ledgers: list[Ledger], asked: OutcomeOptions, ledger: Ledger
) -> list[Part]:
    if asked.binary:
        # One cohort may have a single class, and the rule on follow-up looks at all of them.
        with about((tables := joint_tables(cohorts)).files):
            labels, found = read_target(tables, asked, ledger)
        shares = [labels[labels.index.isin(patients.ids)] for patients in cohorts]
        parts = [Part(*one, found) for one in zip(cohorts, ledgers, shares, strict=True)]
        unlabelled = [part.patients.source.name for part in parts if part.outcomes.empty]
        ledger.drop("cohort", "none of its patients has a label", unlabelled)
        return [part for part in parts if len(part.outcomes)]
    parts = []
    for patients, own_ledger in zip(cohorts, ledgers, strict=True):
        with about(patients.outcome_tables.files):
            options = _for_one_of_several(patients, asked) if cohorts[1:] else asked
            target = read_target(patients.outcome_tables, options, own_ledger)
        parts.append(Part(patients, own_ledger, *target))
    return parts


def pooled_covariates(parts: list[Part]) -> dict[str, pd.Series]:
    """A covariate that one cohort can use counts in the others too, as far as they have it."""
    names = list(dict.fromkeys(name for part in parts for name in part.covariates))
    columns: dict[str, list[pd.Series]] = {name: [] for name in names}
    for part in parts:
        part.ledger.restore("covariate", names)
        absent = []
        for name in names:
            cells = part.covariates.get(name)
            if cells is None:
                cells = read_covariate(part.tables, name, Ledger())
            if cells is None or not cells.count():
                absent.append(name)
            else:
                columns[name].append(cells)
        if absent:
            part.ledger.notes.append(f"Unknown for all of its patients: {', '.join(absent)}.")
    return {name: pd.concat(pieces) for name, pieces in columns.items()}
