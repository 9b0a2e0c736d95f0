"""Files, or tables in memory, to a `Cohort`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

import pandas as pd

from oncograph.cohort import pooling
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import Endpoint, TimeUnit
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import Patients, join_patients
from oncograph.cohort.roles import with_clinical_columns
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import detect_units
from oncograph.cohort.screening import without_leaks, without_repeats
from oncograph.cohort.selection import (
    choose_covariates,
    headings_of,
    read_covariate,
    read_groups,
    read_strata,
)
from oncograph.cohort.sources import ClinicalTables, Sources, as_sources, tables_for_each
from oncograph.cohort.targets import OutcomeOptions, read_target
from oncograph.errors import InputError, about
from oncograph.stats.outcome import Array, survival_outcome


def is_binary(endpoint: str | None, label: str | None) -> bool:
    return OutcomeOptions(endpoint, label=label).binary


def _as_y(outcomes: pd.DataFrame) -> Array:
    return outcomes["label"].to_numpy() if "label" in outcomes else survival_outcome(**outcomes)


def _tumours(asked: OutcomeOptions, paper_rules: bool) -> Tumours:
    # A sample cut from a metastasis or a recurrence gives a metastasis outcome away. The
    # metastasis paper kept such samples, and the survival paper did not.
    if asked.built_in:
        return "any" if paper_rules else "primary"
    return "primary" if paper_rules else "usual"


@dataclass
class _Part:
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
        self.patients = without_repeats(usable, _as_y(self.outcomes), self.ledger)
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
        in_use = pd.DataFrame({**self.outcomes, **self.covariates})
        self.patients = without_leaks(
            self.patients, in_use, self.endpoint.columns, gene_table, self.ledger
        )


def _joint_tables(cohorts: Sequence[Patients]) -> Clinical:
    return reduce(Clinical.extended, [patients.outcome_tables for patients in cohorts])


def _with_outcomes(
    cohorts: list[Patients], ledgers: list[Ledger], asked: OutcomeOptions, ledger: Ledger
) -> list[_Part]:
    if asked.binary:
        # One cohort may have a single class, and the rule on follow-up looks at all of them.
        with about((tables := _joint_tables(cohorts)).files):
            labels, found = read_target(tables, asked, ledger)
        shares = [labels[labels.index.isin(patients.ids)] for patients in cohorts]
        parts = [_Part(*one, found) for one in zip(cohorts, ledgers, shares, strict=True)]
        unlabelled = [part.patients.source.name for part in parts if part.outcomes.empty]
        ledger.drop("cohort", "none of its patients has a label", unlabelled)
        return [part for part in parts if len(part.outcomes)]
    parts = []
    for patients, own_ledger in zip(cohorts, ledgers, strict=True):
        with about(patients.outcome_tables.files):
            target = read_target(patients.outcome_tables, asked, own_ledger)
        parts.append(_Part(patients, own_ledger, *target))
    return parts


def _pooled_covariates(parts: list[_Part]) -> dict[str, pd.Series]:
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


def read_cohort(
    expression: Sources,
    clinical: ClinicalTables | None = None,
    *,
    endpoint: str | None = None,
    time: str | None = None,
    event: str | None = None,
    label: str | None = None,
    positive: str | None = None,
    time_unit: TimeUnit | None = None,
    start: str | None = None,
    entry: str | None = None,
    covariates: Sequence[str] | None = None,
    strata: str | None = None,
    group: str | None = None,
    pool: bool = False,
    gene_table: GeneTable | None = None,
    platform: str | Path | None = None,
    paper_rules: bool = False,
) -> Cohort:
    """Read expression, and join the patients' outcomes and covariates to it.

    Each patient keeps one tumour sample, and no clinical column stays among the genes.

    Parameters
    ----------
    expression : path, DataFrame or AnnData, or a list or dict of them
        A file, a GDC download, a cBioPortal study, a public name such as "TCGA-LUAD", or a table
        in memory, with genes in rows or in columns. Several are pooled, under the keys of a dict
        or the names of their files.
    clinical : path or DataFrame, or a list or dict of them, optional
        Tables of outcomes and covariates. A dict gives each cohort's own. By default they are
        `NAME.clinical.*` beside the matrix, and whatever comes with the expression.
    endpoint : str, optional
        "OS" (the default), "DSS", "PFI", "DFI", "PFS", "DFS", "RFS", "metastasis",
        "new-tumor-event" or "time-to-metastasis".
    time, event : str, optional
        The headings of a survival outcome of your own, in place of `endpoint`.
    label : str, optional
        The heading of a yes/no outcome, in place of `endpoint`.
    positive : str, optional
        The class of `label` that counts as yes.
    time_unit : {"days", "months", "years"}, optional
        The unit of the times, where the table does not state it.
    start : str, optional
        The heading of the dates on which follow-up began, where the times are dates.
    entry : str, optional
        The heading of delayed entry times.
    covariates : sequence of str, optional
        By default, the recognised ones that most of a cohort's patients have. `[]` means none.
    strata : str, optional
        The heading of groups that each get their own baseline hazard.
    group : str, optional
        The heading of groups that are never split between training and testing, or "site" for
        TCGA's source sites.
    pool : bool, default False
        Read several cohorts as one, for survival. Yes/no outcomes are always pooled. `X` then has
        a text column `cohort`, and every cohort's genes and covariates, with NaN where a cohort
        lacks one. Expression stays on each cohort's own scale.
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped table of gene ids.
    platform : path or str, optional
        A GEO platform, or a table that maps probes to genes.
    paper_rules : bool, default False
        Choose samples as the papers did, pool only the genes that all cohorts have, and pass over
        a covariate that has no column.

    Returns
    -------
    Cohort
        Its `X` and `y` go to any model, and `describe()` says what was decided and dropped.

    Raises
    ------
    InputError
        If an input cannot be read with certainty. The message names the cause and the mend.
    """
    sources, genes = as_sources(expression, platform), gene_table or shipped_table()
    asked = OutcomeOptions(endpoint, time, event, label, positive, time_unit, start, entry)
    pool = pool or asked.binary
    if asked.binary and (entry or strata):
        raise InputError("--entry and --strata are for survival. Leave them out.")
    if sources[1:] and not pool:
        raise InputError(
            "Survival is modelled cohort by cohort. Read one file at a time, or pass pool=True."
        )
    named = (time, event, label, start, entry, strata, group, *(covariates or ()))
    wanted = [heading for heading in named if heading]
    ledger, ledgers = Ledger(), [Ledger() for _ in sources]
    cohorts = [
        join_patients(source, tables, genes, own, _tumours(asked, paper_rules), wanted)
        for source, tables, own in zip(
            sources, tables_for_each(sources, clinical), ledgers, strict=True
        )
    ]
    parts = _with_outcomes(pooling.distinct_patients(cohorts, ledgers), ledgers, asked, ledger)
    may_be_absent = [
        name
        for name in covariates or ()
        if paper_rules or any(headings_of(part.tables, name) for part in parts)
    ]
    for part in parts:
        with about(part.tables.files):
            part.keep_usable_patients(strata)
            part.choose_covariates(covariates, may_be_absent)
        part.drop_leaks(genes)
    return _assemble(parts, ledger, genes, strata, group, pool=pool, shared_only=paper_rules)


def _assemble(
    parts: list[_Part],
    joint_ledger: Ledger,
    gene_table: GeneTable,
    strata: str | None,
    group: str | None,
    *,
    pool: bool,
    shared_only: bool,
) -> Cohort:
    cohorts = {part.patients.source.name: part for part in parts}
    patients, found = [part.patients for part in parts], parts[0].endpoint
    tables = _joint_tables(patients)
    genes = pooling.pooled_genes(patients, joint_ledger, shared_only=shared_only)
    if "label" in parts[0].outcomes:
        outcomes = pd.concat([part.outcomes for part in parts])
    else:
        targets = {name: (part.outcomes, part.endpoint) for name, part in cohorts.items()}
        outcomes, found = pooling.pooled_survival(targets, joint_ledger)
    labels = {strata: pd.concat([part.strata for part in parts])} if strata else {}
    if pool:
        label = found.event if found.kind == "label" else None
        labels[COHORT] = pd.concat([pooling.cohort_labels(one, label) for one in patients])
    with about(tables.files):
        covariates = {n: c for n, c in _pooled_covariates(parts).items() if n not in labels}
        X = with_clinical_columns(pooling.pooled_table(patients, genes), covariates, labels)
        groups = read_groups(tables, group)[X.index] if group else None
    # Models read these marks, so that a clinical column of any name is never taken for a gene.
    X.attrs = {"covariates": list(covariates), "clinical": [*covariates, *labels]}
    ledger = Ledger()
    for name, part in cohorts.items():
        ledger.absorb(part.ledger, name if pool else "")
    ledger.absorb(joint_ledger)
    return Cohort(
        name=pooling.POOLED if pool else patients[0].source.name,
        X=X,
        y=_as_y(outcomes),
        genes=genes,
        covariates=list(covariates),
        strata=strata,
        endpoint=found,
        units={name: detect_units(part.patients.expression) for name, part in cohorts.items()},
        ledger=ledger,
        groups=groups,
        clinical=tables,
        genes_matched=len(gene_table.symbols.intersection(genes)),
    )
