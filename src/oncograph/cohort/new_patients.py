"""Patients to be scored, who need no outcome."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.covariates import RECOGNISED
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import join_patients
from oncograph.cohort.pooling import cohort_labels
from oncograph.cohort.roles import with_clinical_columns
from oncograph.cohort.selection import read_covariate
from oncograph.cohort.sources import ClinicalTables, Sources, as_sources, tables_for_each
from oncograph.errors import InputError, about, examples


def read_patients(
    expression: Sources,
    clinical: ClinicalTables | None = None,
    *,
    covariates: Sequence[str] | None = None,
    allow_absent: bool = False,
    gene_table: GeneTable | None = None,
    platform: str | Path | None = None,
    with_cohort: bool = False,
    ledger: Ledger | None = None,
) -> pd.DataFrame:
    """Read patients who are to be scored, and need no outcome.

    Parameters
    ----------
    expression : path, DataFrame or AnnData
        One cohort, in any form that `read_cohort` takes.
    clinical : path or DataFrame, or a list of them, optional
        Tables of covariates. By default they are `NAME.clinical.*` beside the matrix, and whatever
        comes with the expression.
    covariates : sequence of str, optional
        The covariates to read. By default, the recognised ones that the tables have.
    allow_absent : bool, default False
        Leave out the `covariates` that no table has, rather than refuse.
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped table of gene ids.
    platform : path or str, optional
        A GEO platform, or a table that maps probes to genes.
    with_cohort : bool, default False
        Add the column `cohort`, which models of pooled cohorts need.
    ledger : Ledger, optional
        Takes the account of what was read and dropped.

    Returns
    -------
    DataFrame
        `X` for a model's `predict`: a row for each patient, with the genes of their best tumour
        sample and then the covariates.

    Raises
    ------
    InputError
        If an input cannot be read with certainty, or covariates are absent. All of them are named.
    """
    (source, *others), ledger = as_sources(expression, platform), ledger or Ledger()
    if others:
        raise InputError("New patients are read one cohort at a time. Give one matrix.")
    (given,) = tables_for_each([source], clinical)
    genes = gene_table or shipped_table()
    # A gene must not stand in for a covariate of the same name, such as a count of CD4 cells.
    wanted = [name for name in covariates or () if not genes.knows(name)]
    patients = join_patients(source, given, genes, ledger, "any", wanted)
    columns: dict[str, pd.Series] = {}
    if (tables := patients.clinical) is not None:
        if len(unlisted := tables.patients[~tables.listed]):
            ledger.notes.append(f"Not in the clinical table: {examples(unlisted)}.")
        for name in RECOGNISED if covariates is None else covariates:
            with about(tables.files):
                if (values := read_covariate(tables, name, ledger)) is not None:
                    columns[name] = values
    absent = [name for name in covariates or () if name not in columns]
    if allow_absent:
        ledger.drop("covariate", "not in the clinical table", absent)
    elif absent and tables is None:
        raise InputError(
            f"{source.path}: The model also needs {examples(absent, 20)}. "
            "Give a table of them with --clinical."
        )
    elif absent and tables is not None:
        columns_needed = "the columns" if absent[1:] else "a column"
        raise InputError(
            f"{tables.files}: The model needs {columns_needed} {examples(absent, 20)}. Add what "
            "is absent; cells may be empty where the value is unknown."
        )
    labels = {COHORT: cohort_labels(patients)} if with_cohort else {}
    return with_clinical_columns(patients.table(), columns, labels)
