"""Keeping out of a cohort what would give its outcomes away: repeats, and clinical "genes"."""

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import encode, recognised_name
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.leaks import disguised_columns
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import Patients
from oncograph.cohort.repeats import repeated_samples
from oncograph.cohort.samples import is_barcode
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_keys
from oncograph.stats.outcome import Array
from oncograph.vocabulary.genes import FEATURE_ID

_MOST_CATEGORIES = 10


def without_repeats(patients: Patients, outcome: Array, ledger: Ledger) -> Patients:
    """Of samples with near-identical expression, keep the one whose id sorts first."""
    ids = patients.ids.to_series()
    if all(map(is_barcode, ids)):
        # Different barcodes speak against one patient as different outcomes do.
        outcome = np.arange(len(ids))
    owner = repeated_samples(patients.expression, outcome)
    kept = ids.groupby(owner).transform("min")
    if (ids == kept).all():
        return patients
    repeats = ids.index[ids != kept]
    pairs = [f"{name} = {kept[name]}" for name in repeats]
    ledger.notes.append(f"Samples so alike that they must be one patient's: {examples(pairs)}.")
    ledger.drop("sample", "its expression is nearly that of another sample, which is used", repeats)
    return patients.among(ids.index[ids == kept])


def _as_numbers(cells: pd.Series) -> pd.Series:
    """A column as someone might have coded it for a matrix."""
    numbers = pd.to_numeric(cells, errors="coerce")
    if 2 * numbers.count() >= cells.count():
        return numbers
    if name := recognised_name(cells.name):
        return encode(name, cells)[0]
    if cells.nunique() > _MOST_CATEGORIES:
        return numbers
    return pd.Series(pd.factorize(cells, sort=True)[0], cells.index).where(cells.notna())


def _clinical_numbers(patients: Patients, gene_table: GeneTable) -> dict[str, pd.Series]:
    clinical, ids = patients.outcome_tables, {*patients.genes, *patients.gene_ids}
    # A clinical table may list some genes, or all of them, beside its own columns.
    genes = {heading for heading in clinical.headings if heading in ids}
    if 2 * len(genes) < len(patients.genes):
        genes = {name for name in genes if gene_table.knows(name) or FEATURE_ID.match(name)}
    columns = {}
    for heading in (heading for heading in clinical.headings if heading not in genes):
        try:
            columns[heading] = _as_numbers(clinical[heading])
        except InputError:  # it has no single value for each patient, as a column of visits
            continue
    return columns


def without_leaks(
    patients: Patients,
    in_use: pd.DataFrame,
    outcome_headings: list[str],
    gene_table: GeneTable,
    ledger: Ledger,
) -> Patients:
    """Drop the "genes" that are clinical columns. `in_use` has the outcome and the covariates."""
    columns = _clinical_numbers(patients, gene_table)
    for name, cells in in_use.items():
        columns.setdefault(name, _as_numbers(cells))
    table = pd.DataFrame(columns, patients.ids).replace([np.inf, -np.inf], np.nan)
    found = disguised_columns(patients.expression, patients.genes, table, gene_table)
    outcome_keys = set(name_keys(outcome_headings))
    for name, key in zip(patients.genes, name_keys(patients.genes), strict=True):
        if key in outcome_keys and not gene_table.knows(name):
            found.setdefault(name, "a column of the outcome")
    for name, reason in found.items():
        ledger.drop("row", f"{reason}, not a gene", [name])
    return patients.without_genes(found)
