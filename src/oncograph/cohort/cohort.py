"""A cohort: patients with expression, covariates and an outcome."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.outcomes import Endpoint, TimeUnit, find_endpoint, read_outcomes
from oncograph.cohort.patients import Paths, join_patients
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import DESCRIPTIONS, Units, detect_units
from oncograph.cohort.selection import choose_covariates, headings_of, read_groups, read_strata
from oncograph.errors import InputError, about
from oncograph.stats.outcome import Array, Outcome, survival_outcome


@dataclass(frozen=True, repr=False)
class Cohort:
    """`X` has a row for each patient, and the columns `genes`, `covariates` and `strata`.

    Expression stands as in the file, on the scale `units`. `y` is a structured array of `event`
    and `time`. `ledger` says what was decided and dropped. Patients who share a label in `groups`
    are never split between training and testing.
    """

    name: str
    X: pd.DataFrame
    y: Array
    genes: list[str]
    covariates: list[str]
    strata: str | None
    endpoint: Endpoint
    units: Units
    ledger: Ledger
    groups: pd.Series | None = None

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.X):,} patients, {self.events:,} events, "
            f"{len(self.genes):,} genes"
        )

    @property
    def events(self) -> int:
        return int(self.y["event"].sum())

    @property
    def time_unit(self) -> TimeUnit | None:
        return self.endpoint.unit

    @property
    def outcome(self) -> Outcome:
        strata = pd.factorize(self.X[self.strata])[0] if self.strata else None
        return Outcome.from_structured(self.y, strata)

    def describe(self) -> list[str]:
        """What was read, decided and dropped, a sentence to a line."""
        unit = self.time_unit or "a unit that is not stated (see --time-unit)"
        return [
            *self.ledger.notes,
            f"Scale: {DESCRIPTIONS[self.units]}. --units overrides this.",
            f"Outcome: {self.endpoint.name}, from {self.endpoint.time!r} and "
            f"{self.endpoint.event!r}, in {unit}.",
            f"Covariates: {', '.join(self.covariates) or 'none'}.",
            *([f"Strata: {self.strata}."] if self.strata else []),
            *map(str, self.ledger.dropped),
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "cohort": self.name,
            "patients": len(self.X),
            "genes": len(self.genes),
            "events": self.events,
            "covariates": self.covariates,
            "strata": self.strata,
            "endpoint": self.endpoint.name,
            "time_unit": self.time_unit,
            "units": self.units,
            "notes": self.ledger.notes,
            "dropped": [asdict(d) | {"count": len(d.items)} for d in self.ledger.dropped],
        }


def read_cohort(
    expression: str | Path,
    clinical: Paths,
    *,
    endpoint: str | None = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: TimeUnit | None = None,
    entry: str | None = None,
    covariates: Sequence[str] | None = None,
    strata: str | None = None,
    group: str | None = None,
    gene_table: GeneTable | None = None,
    paper_rules: bool = False,
) -> Cohort:
    """Read an expression matrix and join one or more clinical tables to it.

    The outcome is `endpoint` (OS, DSS, PFI or DFI; OS unless told), or the columns `time` and
    `event`; `entry` names a column of delayed entry times. `covariates` defaults to the recognised
    baseline ones, and `[]` means none. `group` is a column, or `site` for TCGA's source sites.
    `paper_rules` keeps primary tumours alone, and drops a covariate that has no column.
    """
    path, ledger = Path(expression), Ledger()
    tumours: Tumours = "primary" if paper_rules else "usual"
    patients = join_patients(path, clinical, gene_table or shipped_table(), ledger, tumours)
    if (tables := patients.clinical) is None:
        raise InputError(f"{path}: It has no outcomes. Give a table of them with --clinical.")
    with about(tables.files):
        found = find_endpoint(tables, endpoint, time, event, entry, time_unit)
        outcomes = read_outcomes(tables, found, ledger)
        labels: dict[str, pd.Series] = {}
        if strata:
            labels[strata] = read_strata(tables, strata, ledger)[outcomes.index]
            ledger.drop("patient", f"{strata} is unknown", outcomes.index[labels[strata].isna()])
            outcomes = outcomes[labels[strata].notna()]
        if paper_rules and covariates:
            absent = [name for name in covariates if not headings_of(tables, name)]
            ledger.drop("covariate", "not in the clinical table", absent)
            covariates = [name for name in covariates if name not in absent]
        chosen = choose_covariates(tables, outcomes.index, covariates, found, ledger)
        names = [name for name in chosen if name not in labels]
        table = patients.table(outcomes.index, {name: chosen[name] for name in names} | labels)
        groups = read_groups(tables, group)[outcomes.index] if group else None
    # Models read these marks, so that a clinical column of any name is never taken for a gene.
    table.attrs = {"covariates": names, "clinical": [*names, *labels]}
    y = survival_outcome(outcomes["time"], outcomes["event"], outcomes.get("entry"))
    units = detect_units(patients.values)
    name = path.name.split(".")[0]
    return Cohort(name, table, y, patients.genes, names, strata, found, units, ledger, groups)
