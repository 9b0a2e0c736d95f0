"""Files, or tables in memory, to a `Cohort`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort import pooling
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import TimeUnit
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.parts import Part, as_y, joint_tables, pooled_covariates, with_outcomes
from oncograph.cohort.patients import join_patients
from oncograph.cohort.roles import with_clinical_columns
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import detect_units
from oncograph.cohort.selection import (
    headings_of,
    read_groups,
)
from oncograph.cohort.sources import ClinicalTables, Sources, as_sources, tables_for_each
from oncograph.cohort.targets import OutcomeOptions
from oncograph.errors import InputError, about


def is_binary(endpoint: str | None, label: str | None) -> bool:
    return OutcomeOptions(endpoint, label=label).binary


def _tumours(asked: OutcomeOptions, paper_rules: bool) -> Tumours:
    # A sample cut from a metastasis or a recurrence gives a metastasis outcome away. The
    # metastasis paper kept such samples, and the survival paper did not.
    if asked.built_in:
        return "any" if paper_rules else "primary"
    return "primary" if paper_rules else "usual"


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
        The unit of the times, for the tables that do not state it.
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
    parts = with_outcomes(pooling.distinct_patients(cohorts, ledgers), ledgers, asked, ledger)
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
    parts: list[Part],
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
    tables = joint_tables(patients)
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
        covariates = {n: c for n, c in pooled_covariates(parts).items() if n not in labels}
        X = with_clinical_columns(pooling.pooled_table(patients, genes), covariates, labels)
        groups = read_groups(tables, group)[X.index] if group else None
    ledger = Ledger()
    for name, part in cohorts.items():
        ledger.absorb(part.ledger, name if pool else "")
    ledger.absorb(joint_ledger)
    return Cohort(
        name=pooling.POOLED if pool else patients[0].source.name,
        X=X,
        y=as_y(outcomes),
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
