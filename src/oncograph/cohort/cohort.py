"""A cohort: patients with expression, covariates and an outcome."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.endpoints import Endpoint, TimeUnit
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.outcomes import unit_column
from oncograph.cohort.scale import DESCRIPTIONS, Units
from oncograph.cohort.selection import read_covariate
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_keys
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
    """Patients with expression, covariates and an outcome, as `read_cohort` returns them.

    Attributes
    ----------
    name : str
        The expression file's name up to its first dot, or "pooled".
    X : pandas.DataFrame
        A row for each patient, with the columns that `genes`, `covariates` and `strata` name.
        Expression stands as in the files. Pooled files, and any with a yes/no outcome, also have
        the column `cohort`.
    y : numpy.ndarray of shape (patients,)
        A structured array of `event` and `time`, as scikit-survival's, or 0/1 labels.
    genes : list of str
        The gene columns: current symbols, or the file's own ids where those are unknown.
    covariates : list of str
        The clinical columns that models use. NaN is an unknown value.
    strata : str or None
        The column whose groups get separate baseline hazards.
    endpoint : Endpoint
        Which outcome was read, and from which columns.
    units : dict of str to str
        Each expression file's scale, such as "log" or "counts".
    ledger : Ledger
        What was decided and dropped. `describe` puts it in sentences.
    groups : pandas.Series or None
        Patients who share a label here are never split between training and testing.
    clinical : Clinical or None
        The joined clinical tables, from which `column` reads.
    genes_matched : int
        How many of the genes are in the gene table.

    Examples
    --------
    >>> cohort = og.read_cohort("lung.tsv", "lung.clinical.tsv")  # doctest: +SKIP
    >>> model = og.ClinicalCox().fit(cohort.X, cohort.y)  # doctest: +SKIP
    >>> treated = cohort.column("arm") == "A"  # doctest: +SKIP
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
        """Whether the outcome is yes or no, rather than a time to an event."""
        return self.y.dtype.names is None

    @property
    def events(self) -> int:
        """How many patients had the event, or are positive."""
        return int(self.outcome.event.sum())

    @property
    def time_unit(self) -> TimeUnit | None:
        """The unit of the times, or None where nothing says what it is."""
        return self.endpoint.unit

    @property
    def outcome(self) -> Outcome:
        """`y` with its strata, as the statistics take it."""
        return outcome_of(self.X, self.y, self.strata)

    @property
    def unused_columns(self) -> list[str]:
        """The headings of the clinical columns that are neither outcome nor covariate."""
        if self.clinical is None:
            return []
        used = [*self.endpoint.columns, self.endpoint.entry, *self.genes]
        used += [unit_column(self.clinical, self.endpoint.time)]
        used += [] if self.groups is None else [self.groups.name]
        for name in (*self.covariates, self.strata):
            used += self.ledger.columns.get(name or "", [])
        return self.clinical.headings_besides([heading for heading in used if heading])

    def column(self, heading: str) -> pd.Series:
        """Any column of the clinical tables, such as a treatment arm, for these patients.

        Parameters
        ----------
        heading : str
            A heading, whatever its case and punctuation, or a covariate's name such as "stage".

        Returns
        -------
        pandas.Series
            In the order of `X`, with NaN where the value is unknown. It holds numbers for a
            covariate's name and for a column of numbers, and otherwise text.
        """
        if self.clinical is None:
            raise InputError(f"{self.name} has no clinical table to take {heading!r} from.")
        values = read_covariate(self.clinical, heading, Ledger())
        if values is None:
            raise self.clinical.no_column(heading)
        return values.reindex(self.X.index).rename(heading)

    def label_counts(self) -> pd.DataFrame:
        """Count the classes of a yes/no outcome.

        Returns
        -------
        pandas.DataFrame
            A row for each pooled cohort, with the columns `negatives` and `positives`.
        """
        by_cohort = pd.Series(self.y, self.X.index).groupby(self.X[COHORT], sort=False)
        return pd.DataFrame(
            {"negatives": by_cohort.size() - by_cohort.sum(), "positives": by_cohort.sum()}
        )

    def _notes(self) -> list[str]:
        """The ledger's notes, and one for each pooled cohort that lacks a class."""
        notes = list(self.ledger.notes)
        counts = self.label_counts() if self.binary else pd.DataFrame()
        for lacking in counts:
            notes += [
                f"{name} has no {lacking}, so genes cannot be tested within it. Check that its "
                "table records this outcome, or leave it out."
                for name in counts.index[counts[lacking] == 0]
            ]
        return notes

    def _outcome_lines(self) -> list[str]:
        endpoint = self.endpoint
        if self.binary:
            meaning = f", where {endpoint.positive!r} is positive" if endpoint.positive else ""
            counts = self.label_counts().itertuples()
            return [
                f"Outcome: {endpoint.name}, yes or no{meaning}.",
                *(f"{name}: {yes:,} positive and {no:,} negative." for name, no, yes in counts),
            ]
        unit = self.time_unit or "a unit that is not stated (see --time-unit)"
        *others, last = map(repr, endpoint.columns)
        return [f"Outcome: {endpoint.name}, from {', '.join(others)} and {last}, in {unit}."]

    def _covariate_columns(self) -> dict[str, list[str]]:
        read = self.ledger.columns
        return {name: list(dict.fromkeys(read.get(name, [name]))) for name in self.covariates}

    def describe(self) -> list[str]:
        """Say what was read, decided and dropped, as `oncograph check` prints it.

        Returns
        -------
        list of str
            A sentence or two for each line.
        """
        lines = self._notes()
        for name, units in self.units.items():
            scale = "Scale" if name == self.name else f"Scale of {name}"
            lines.append(f"{scale}: {DESCRIPTIONS[units]}. --units overrides this.")
        lines += self._outcome_lines()
        lines.append(f"Covariates: {', '.join(self.covariates) or 'none'}.")
        renamed = [
            f"{name} from {examples(headings)}"
            for name, headings in self._covariate_columns().items()
            if name_keys(headings) != name_keys([name])
        ]
        if renamed:
            lines.append(f"Read {'; '.join(renamed)}.")
        if self.strata:
            lines.append(f"Strata: {self.strata}.")
        if unused := self.unused_columns:
            lines.append(
                f"Clinical columns not used: {examples(unused, 20)}. --covariates takes any that "
                "are known at baseline."
            )
        return lines + [str(dropped) for dropped in self.ledger.dropped]

    def summary(self) -> dict[str, Any]:
        """Give the same account as data, as `oncograph check --json` prints it.

        Returns
        -------
        dict
            `cohort`, `patients`, `genes`, `genes_matched`, `events`, `covariates`, the headings
            that those came from as `covariate_columns`, `unused_columns`, `strata`, `endpoint`,
            `outcome_columns`, `time_unit`, `units`, `notes` and `dropped`. A yes/no outcome adds
            `positive`, and each cohort's counts as `labels`.
        """
        classes = {}
        if self.binary:
            counts = self.label_counts().to_dict("index")
            classes = {"positive": self.endpoint.positive, "labels": counts}
        return {
            "cohort": self.name,
            "patients": len(self.X),
            "genes": len(self.genes),
            "genes_matched": self.genes_matched,
            "events": self.events,
            "covariates": self.covariates,
            "covariate_columns": self._covariate_columns(),
            "unused_columns": self.unused_columns,
            "strata": self.strata,
            "endpoint": self.endpoint.name,
            "outcome_columns": self.endpoint.columns,
            "time_unit": self.time_unit,
            "units": self.units,
            **classes,
            "notes": self._notes(),
            "dropped": [asdict(d) | {"count": len(d.items)} for d in self.ledger.dropped],
        }
