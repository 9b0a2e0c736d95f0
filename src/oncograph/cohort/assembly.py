"""Files to a `Cohort`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import clinical_headings
from oncograph.cohort.endpoints import Endpoint, TimeUnit
from oncograph.cohort.genes import CURRENT, GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import join_patients
from oncograph.cohort.pooling import pool_patients
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import detect_units
from oncograph.cohort.selection import choose_covariates, headings_of, read_groups, read_strata
from oncograph.cohort.sources import Paths, Sources, as_sources, cohort_name
from oncograph.cohort.targets import OutcomeOptions, read_target
from oncograph.errors import InputError, about
from oncograph.io.cells import name_keys
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import survival_outcome

POOLED = "pooled"


def is_binary(endpoint: str | None, label: str | None) -> bool:
    return OutcomeOptions(endpoint, label=label).binary


def _refuse_outcome_among_genes(matrix: Matrix, found: Endpoint, gene_table: GeneTable) -> None:
    """Columns with a plainly clinical heading were dropped already."""
    columns, ids = set(name_keys(found.columns)), [*matrix.rows, *matrix.columns]
    for name, key in zip(ids, name_keys(ids), strict=True):
        if (
            key in columns
            and not clinical_headings([name])
            and gene_table.match(name)[0] != CURRENT
        ):
            raise InputError(
                f"The outcome's column {name!r} stands among the genes too, where a model would "
                "read the answer off it. Take it out of the expression file."
            )


def read_cohort(
    expression: Sources,
    clinical: Paths | None = None,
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
    gene_table: GeneTable | None = None,
    platform: str | Path | None = None,
    paper_rules: bool = False,
) -> Cohort:
    """Read an expression matrix and join one or more clinical tables to it.

    `expression` is a file, a GDC download, a cBioPortal study or a public name; some of those bring
    their own clinical tables. `platform` maps probes to genes. `start` names the column of dates
    on which follow-up began, where the times are dates.

    The outcome is `endpoint` (OS unless told), the columns `time` and `event`, or the yes/no
    column `label`, whose class `positive` counts as yes. A yes/no outcome pools any number of
    matrices. `entry` names a column of
    delayed entry times. `covariates` defaults to the recognised baseline ones, and `[]` means
    none. `group` is a column, or `site` for TCGA's source sites. `paper_rules` chooses samples as
    the papers did, and drops a covariate that has no column.
    """
    sources, ledger, genes = (
        as_sources(expression, platform),
        Ledger(),
        gene_table or shipped_table(),
    )
    asked = OutcomeOptions(endpoint, time, event, label, positive, time_unit, start, entry)
    binary = asked.binary
    if not sources:
        raise InputError("No expression file was given. Name one or more.")
    if binary and (entry or strata):
        raise InputError("--entry and --strata are for survival. Leave them out.")
    if sources[1:] and not binary:
        raise InputError("Survival is modelled cohort by cohort. Read one file at a time.")
    # A sample cut from a metastasis or a recurrence gives a metastasis outcome away. The
    # metastasis paper kept such samples, and the survival paper did not.
    about_spread = bool(asked.built_in)
    tumours: Tumours = "primary" if about_spread or paper_rules else "usual"
    if about_spread and paper_rules:
        tumours = "any"

    labels: dict[str, pd.Series] = {}
    if binary:
        pool = pool_patients(sources, clinical, genes, ledger, tumours, label)
        name, patients, units, labels[COHORT] = POOLED, pool.patients, pool.units, pool.cohorts
    else:
        name = cohort_name(sources[0].path)
        patients = join_patients(sources[0], clinical, genes, ledger, tumours)
        units = {name: detect_units(patients.values)}
    tables = patients.outcome_tables(sources[0])

    with about(tables.files):
        outcomes, found = read_target(tables, asked, ledger)
        for source in sources:
            _refuse_outcome_among_genes(source.matrix, found, genes)
        if strata:
            labels[strata] = read_strata(tables, strata, ledger)
            outcomes = ledger.keep_patients(
                outcomes, {f"{strata} is unknown": labels[strata].isna()}
            )
        if paper_rules and covariates:
            absent = [one for one in covariates if not headings_of(tables, one)]
            ledger.drop("covariate", "not in the clinical table", absent)
            covariates = [one for one in covariates if one not in absent]
        chosen = choose_covariates(tables, outcomes.index, covariates, found.columns, ledger)
        names = [one for one in chosen if one not in labels]
        X = patients.table(outcomes.index, {one: chosen[one] for one in names} | labels)
        groups = read_groups(tables, group)[outcomes.index] if group else None
    # Models read these marks, so that a clinical column of any name is never taken for a gene.
    X.attrs = {"covariates": names, "clinical": [*names, *labels]}
    y = outcomes["label"].to_numpy() if binary else survival_outcome(**outcomes)
    return Cohort(name, X, y, patients.genes, names, strata, found, units, ledger, groups, tables)
