"""A cohort: patients with expression, covariates and an outcome."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.outcomes import Endpoint, TimeUnit, find_endpoint, read_outcomes
from oncograph.cohort.patients import Paths, read_patients
from oncograph.cohort.scale import Units, detect_units
from oncograph.cohort.selection import choose_covariates, read_strata
from oncograph.errors import InputError, about
from oncograph.stats.outcome import Array, Outcome, survival_outcome


@dataclass(frozen=True, repr=False)
class Cohort:
    """`X` has a row for each patient, and the columns `genes`, `covariates` and `strata`.

    Expression stands as in the file, on the scale `units`. `y` is a structured array of `event`
    and `time`. `ledger` says what was decided and dropped.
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
    gene_table: GeneTable | None = None,
) -> Cohort:
    """Read an expression matrix and join one or more clinical tables to it.

    The outcome is `endpoint` (OS, DSS, PFI or DFI; OS unless told), or the columns `time` and
    `event`; `entry` names a column of delayed entry times. `covariates` defaults to the recognised
    baseline ones, and `[]` means none.
    """
    path, ledger = Path(expression), Ledger()
    patients = read_patients(path, clinical, gene_table or shipped_table(), ledger, any_tumour=False)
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
        chosen = choose_covariates(tables, outcomes.index, covariates, found, ledger)
        names = [name for name in chosen if name not in labels]
        table = patients.table(outcomes.index, {name: chosen[name] for name in names} | labels)
    y = survival_outcome(outcomes["time"], outcomes["event"], outcomes.get("entry"))
    units = detect_units(patients.values)
    name = path.name.split(".")[0]
    return Cohort(name, table, y, patients.genes, names, strata, found, units, ledger)
