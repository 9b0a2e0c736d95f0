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
from oncograph.cohort.selection import read_covariate
from oncograph.cohort.sources import Paths, Source, as_sources
from oncograph.errors import InputError, about, examples


def read_patients(
    expression: str | Path | Source,
    clinical: Paths | None = None,
    *,
    covariates: Sequence[str] | None = None,
    gene_table: GeneTable | None = None,
    platform: str | Path | None = None,
    with_cohort: bool = False,
    ledger: Ledger | None = None,
) -> pd.DataFrame:
    """`X` for `predict`: each patient's best tumour sample, and the covariates.

    `covariates` defaults to the recognised ones that the tables have. `with_cohort` adds the column
    that models of a yes/no outcome need. `ledger` takes the account of what was read and dropped.
    """
    (source,), ledger = as_sources(expression, platform), ledger or Ledger()
    path = source.path
    patients = join_patients(source, clinical, gene_table or shipped_table(), ledger, "any")
    columns: dict[str, pd.Series] = {}
    if (tables := patients.clinical) is None:
        if covariates:
            raise InputError(
                f"{path}: The model also needs {examples(covariates, 12)}. "
                "Give a table of them with --clinical."
            )
    else:
        if len(absent := tables.patients[~tables.listed]):
            ledger.notes.append(f"Not in the clinical table: {examples(absent)}.")
        for name in RECOGNISED if covariates is None else covariates:
            with about(tables.files):
                if (values := read_covariate(tables, name, ledger)) is not None:
                    columns[name] = values
                elif covariates is not None:
                    raise InputError(
                        f"The model needs a column {name!r}. Add it; cells may be empty where the "
                        "value is unknown."
                    )
    if with_cohort:
        columns[COHORT] = cohort_labels(path, patients)
    return patients.table(patients.columns.index, columns)
