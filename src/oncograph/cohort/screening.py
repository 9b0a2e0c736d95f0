"""Keeping out of a cohort what would give its outcomes away: repeats, and clinical "genes"."""

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable
from oncograph.cohort.leaks import disguised_columns
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import Patients
from oncograph.cohort.repeats import repeated_samples
from oncograph.cohort.samples import is_barcode
from oncograph.errors import examples
from oncograph.io.cells import name_keys
from oncograph.stats.outcome import Array
from oncograph.vocabulary.cells import MISSING
from oncograph.vocabulary.genes import FEATURE_ID

_MOST_CATEGORIES = 16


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


def _number(cell: object) -> float:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return np.nan


def _as_numbers(cells: Array) -> Array:
    """A column as someone might have coded it for a matrix: classes as 0, 1, 2 and so on."""
    codes, distinct = pd.factorize(cells)
    words = np.array([str(cell).strip().lower() for cell in distinct], object)
    numbers = np.array([_number(word) for word in words])
    is_known = np.array([word not in MISSING and word[:1] != "[" for word in words], bool)
    if 2 * np.isfinite(numbers).sum() < is_known.sum() <= _MOST_CATEGORIES:
        numbers[is_known] = np.unique(words[is_known], return_inverse=True)[1]
    # The code of a missing cell is -1.
    return np.asarray(np.append(np.where(np.isfinite(numbers), numbers, np.nan), np.nan)[codes])


def _clinical_numbers(patients: Patients, gene_table: GeneTable) -> dict[str, Array]:
    clinical, ids = patients.outcome_tables, {*patients.genes, *patients.gene_ids}
    # A clinical table may list some genes, or all of them, beside its own columns.
    genes = {heading for heading in clinical.headings if heading in ids}
    if 2 * len(genes) < len(patients.genes):
        genes = {name for name in genes if gene_table.knows(name) or FEATURE_ID.match(name)}
    columns = clinical.raw_columns()
    return {heading: _as_numbers(cells) for heading, cells in columns if heading not in genes}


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
        # Read with care, a column may differ from the raw one: a stage, or a time from two dates.
        columns[f"{name} (as read)" if name in columns else name] = _as_numbers(
            cells.to_numpy(object)
        )
    table = pd.DataFrame(columns)
    found = disguised_columns(patients.expression, patients.genes, table, gene_table)
    outcome_keys = set(name_keys(outcome_headings))
    for name, key in zip(patients.genes, name_keys(patients.genes), strict=True):
        if key in outcome_keys and not gene_table.knows(name):
            found.setdefault(name, "a column of the outcome")
    for name, reason in found.items():
        ledger.drop("row", f"{reason}, not a gene", [name])
    return patients.without_genes(found)
