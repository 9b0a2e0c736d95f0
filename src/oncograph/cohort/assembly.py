"""Files to a `Cohort`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.cohort import metastasis
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import clinical_headings
from oncograph.cohort.endpoints import Endpoint, TimeUnit, find_endpoint
from oncograph.cohort.genes import CURRENT, GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import LABEL_ENDPOINTS, TIME_TO_METASTASIS
from oncograph.cohort.outcomes import parse_times, read_outcomes, usable_outcomes
from oncograph.cohort.patients import join_patients
from oncograph.cohort.pooling import pool_patients
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import detect_units
from oncograph.cohort.selection import choose_covariates, headings_of, read_groups, read_strata
from oncograph.cohort.sources import Paths, Sources, as_sources, cohort_name
from oncograph.errors import InputError, about
from oncograph.io.cells import name_keys
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import survival_outcome

POOLED = "pooled"


def _spelled(endpoint: str | None) -> str:
    return (endpoint or "").lower().replace("_", "-").replace("tumour", "tumor")


def is_binary(endpoint: str | None, label: str | None) -> bool:
    return bool(label) or _spelled(endpoint) in LABEL_ENDPOINTS


def _labels(tables: Clinical, endpoint: str, label: str | None, ledger: Ledger) -> pd.DataFrame:
    if label:
        labels = metastasis.read_own_labels(tables, label, ledger)
    else:
        labels = metastasis.read_labels(tables, endpoint, ledger)
    if labels.nunique() < 2:
        raise InputError(
            f"There is only one class: {labels.sum():,} of the {len(labels):,} labelled patients "
            f"are positive for {label or endpoint}. A model needs both; add patients."
        )
    return labels.to_frame("label")


def _metastasis_times(tables: Clinical, entry: str | None, ledger: Ledger) -> pd.DataFrame:
    table, spread = metastasis.metastasis_times(tables, ledger)
    if entry:
        table["entry"] = parse_times(tables[entry])
    return ledger.keep_patients(table, {"M1 at diagnosis": spread})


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
    column `label`. A yes/no outcome pools any number of matrices. `entry` names a column of
    delayed entry times. `covariates` defaults to the recognised baseline ones, and `[]` means
    none. `group` is a column, or `site` for TCGA's source sites. `paper_rules` chooses samples as
    the papers did, and drops a covariate that has no column.
    """
    sources, ledger, genes = (
        as_sources(expression, platform),
        Ledger(),
        gene_table or shipped_table(),
    )
    binary, spelled = is_binary(endpoint, label), _spelled(endpoint)
    if not sources:
        raise InputError("No expression file was given. Name one or more.")
    if sum(map(bool, (endpoint, time or event, label))) > 1:
        raise InputError("Give just one of --endpoint, --label, and --time with --event.")
    if binary and (entry or strata):
        raise InputError("--entry and --strata are for survival. Leave them out.")
    if sources[1:] and not binary:
        raise InputError("Survival is modelled cohort by cohort. Read one file at a time.")
    # A sample cut from a metastasis or a recurrence gives a metastasis outcome away. The
    # metastasis paper kept such samples, and the survival paper did not.
    about_spread = spelled in (*LABEL_ENDPOINTS, TIME_TO_METASTASIS)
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
        if binary:
            found = Endpoint(label or spelled, "", label or "new_tumor_event_type", None, None)
            outcomes = _labels(tables, spelled, label, ledger)
        else:
            if about_spread:
                found = Endpoint(
                    spelled, "PFI.time", "new_tumor_event_type", entry, time_unit or "days"
                )
                outcomes = _metastasis_times(tables, entry, ledger)
            else:
                found = find_endpoint(tables, endpoint, time, event)
                found = replace(found, entry=entry, unit=time_unit, start=start)
                outcomes, found = read_outcomes(tables, found)
            outcomes = usable_outcomes(outcomes, tables, found, ledger)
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
    return Cohort(name, X, y, patients.genes, names, strata, found, units, ledger, groups)
