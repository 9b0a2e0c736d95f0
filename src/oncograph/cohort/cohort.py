"""A cohort: patients with expression, covariates and an outcome."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.endpoints import Endpoint, TimeUnit
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.scale import DESCRIPTIONS, Units
from oncograph.cohort.selection import read_covariate
from oncograph.errors import InputError
from oncograph.stats.outcome import Array, Outcome


def outcome_of(X: pd.DataFrame, y: Array, strata: str | None) -> Outcome:
    """Either kind of `y` as an `Outcome`. Each pooled cohort is a stratum, or several."""
    if y.dtype.names is None:
        return Outcome.of_labels(y, pd.factorize(X[COHORT])[0] if COHORT in X else None)
    columns = list(dict.fromkeys(name for name in (COHORT, strata) if name and name in X))
    if not columns:
        return Outcome.from_structured(y, None)
    return Outcome.from_structured(y, X.groupby(columns, sort=False).ngroup().to_numpy())


@dataclass(frozen=True, repr=False)
class Cohort:
    """`X` has a row for each patient, and the columns `genes`, `covariates` and `strata`.

    Expression stands as in the files, each on its scale in `units`. `y` is a structured array of
    `event` and `time`, or 0/1 labels; with labels, `X` also has the column `cohort`. `ledger` says
    what was decided and dropped. Patients who share a label in `groups` are never split between
    training and testing.
    """

    name: str
    X: pd.DataFrame
    y: Array
    genes: list[str]
    covariates: list[str]
    strata: str | None
    endpoint: Endpoint
    units: dict[str, Units]
    ledger: Ledger
    groups: pd.Series | None = None
    clinical: Clinical | None = None
    genes_matched: int = 0

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.X):,} patients, {self.events:,} events, "
            f"{len(self.genes):,} genes"
        )

    @property
    def binary(self) -> bool:
        return self.y.dtype.names is None

    @property
    def events(self) -> int:
        return int(self.outcome.event.sum())

    @property
    def time_unit(self) -> TimeUnit | None:
        return self.endpoint.unit

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.X, self.y, self.strata)

    def column(self, heading: str) -> pd.Series:
        """Any column of the clinical tables, such as a treatment arm, for these patients.

        Parameters
        ----------
        heading : str
            A heading, whatever its case and punctuation, or a covariate's name such as "stage".

        Returns
        -------
        pandas.Series
            In the order of `X`, with NaN where the value is unknown. It holds numbers where the
            column does, or is a recognised covariate, and otherwise text.
        """
        if self.clinical is None:
            raise InputError(f"{self.name} has no clinical table to take {heading!r} from.")
        values = read_covariate(self.clinical, heading, Ledger())
        if values is None:
            raise self.clinical.no_column(heading)
        return values.reindex(self.X.index).rename(heading)

    def label_counts(self) -> pd.DataFrame:
        """For a yes/no outcome, each pooled cohort's `negatives` and `positives`."""
        by_cohort = pd.Series(self.y, self.X.index).groupby(self.X[COHORT], sort=False)
        return pd.DataFrame(
            {"negatives": by_cohort.size() - by_cohort.sum(), "positives": by_cohort.sum()}
        )

    def describe(self) -> list[str]:
        """What was read, decided and dropped, a sentence to a line."""
        endpoint = self.endpoint
        if self.binary:
            counts = self.label_counts().itertuples()
            outcome = [
                f"Outcome: {endpoint.name}, yes or no.",
                *(f"{name}: {yes:,} positive and {no:,} negative." for name, no, yes in counts),
            ]
        else:
            unit = self.time_unit or "a unit that is not stated (see --time-unit)"
            *others, last = map(repr, endpoint.columns)
            outcome = [f"Outcome: {endpoint.name}, from {', '.join(others)} and {last}, in {unit}."]
        return [
            *self.ledger.notes,
            *(
                f"Scale{f' of {name}' * (name != self.name)}: {DESCRIPTIONS[units]}. "
                "--units overrides this."
                for name, units in self.units.items()
            ),
            *outcome,
            f"Covariates: {', '.join(self.covariates) or 'none'}.",
            *([f"Strata: {self.strata}."] if self.strata else []),
            *map(str, self.ledger.dropped),
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "cohort": self.name,
            "patients": len(self.X),
            "genes": len(self.genes),
            "genes_matched": self.genes_matched,
            "events": self.events,
            "covariates": self.covariates,
            "strata": self.strata,
            "endpoint": self.endpoint.name,
            "time_unit": self.time_unit,
            "units": self.units,
            **({"labels": self.label_counts().to_dict("index")} if self.binary else {}),
            "notes": self.ledger.notes,
            "dropped": [asdict(d) | {"count": len(d.items)} for d in self.ledger.dropped],
        }
