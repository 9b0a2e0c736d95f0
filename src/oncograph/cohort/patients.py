"""An expression file and clinical tables, as one row for each patient."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.clinical import Clinical, count_listed
from oncograph.cohort.genes import CURRENT, FORMER, UNKNOWN, GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import Tumours, choose_samples, is_barcode
from oncograph.errors import InputError, about, examples
from oncograph.io.expression import Matrix, read_matrix
from oncograph.io.tables import read_table
from oncograph.stats.outcome import Array

Paths = str | Path | Sequence[str | Path]

_NOT_TUMOUR = r"(?i).*(normal|healthy|adjacent|benign|control|non-?tumou?r).*"
_NOT_GENES = {
    # This cannot be undone: 1-Mar was MARCH1 or MARC1.
    r"\d\d?-(feb|mar|apr|sep|oct|nov|dec)|(mar|sep|dec)-\d\d|\d{4}-\d\d-\d\d.*": (
        "a spreadsheet turned the gene's symbol into a date"
    ),
    r"(grand )?totals?:?|sum|mean|average|__\w+|N_(unmapped|multimapping|noFeature|ambiguous)": (
        "a summary, not a gene"
    ),
}


def cohort_name(path: Path) -> str:
    return path.name.split(".")[0]


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths or [])]


@dataclass(frozen=True)
class Patients:
    """`columns` gives each patient's column in `values`, which is (genes, samples)."""

    genes: list[str]
    values: Array
    columns: pd.Series
    clinical: Clinical | None

    def table(self, patients: pd.Index, others: dict[str, pd.Series]) -> pd.DataFrame:
        """`X` for some of the patients: their genes, then the `others`."""
        if clashes := set(others).intersection(self.genes):
            raise InputError(f"{examples(clashes)} names a gene too. Rename the clinical column.")
        index = pd.Index(patients, name="patient")
        values = self.values.take(self.columns[patients].to_numpy(), axis=1)
        table = pd.DataFrame(values.T, index, self.genes, copy=False)
        for name, cells in others.items():
            table[name] = cells
        return table


def _gene_share(identifiers: list[str], table: GeneTable) -> float:
    # A plain number could as well be a patient as an Entrez id.
    sample = identifiers[:: max(len(identifiers) // 500, 1)]
    return float(np.mean([not i.isdigit() and table.match(i)[0] == CURRENT for i in sample]))


def _genes_in_rows(matrix: Matrix, tables: dict[Path, pd.DataFrame], genes: GeneTable) -> Matrix:
    if any(map(is_barcode, matrix.columns)) or _gene_share(matrix.rows, genes) > 0.3:
        return matrix
    if any(map(is_barcode, matrix.rows)) or _gene_share(matrix.columns, genes) > 0.3:
        return matrix.transposed()
    across, down = (count_listed(tables, ids) / len(ids) for ids in (matrix.columns, matrix.rows))
    return matrix.transposed() if down > across else matrix


def _refuse_duplicates(what: str, identifiers: list[str]) -> None:
    if repeated := [name for name, count in Counter(identifiers).items() if count > 1]:
        raise InputError(
            f"It has duplicate {what} ids: {examples(repeated)}. "
            f"Keep one of each, or give each {what} an id of its own."
        )


def _name_genes(matrix: Matrix, table: GeneTable, ledger: Ledger) -> tuple[list[str], Array]:
    ids, values = pd.Series(matrix.rows), matrix.values
    for pattern, reason in _NOT_GENES.items():
        if (unwanted := ids.str.fullmatch(pattern, case=False)).any():
            ledger.drop("row", reason, ids[unwanted])
            ids, values = ids[~unwanted], values[~unwanted.to_numpy()]
    _refuse_duplicates("gene", ids.tolist())
    names, sureness = table.distinct_names(ids.tolist())
    ledger.notes.append(
        f"Gene ids: {(sureness != UNKNOWN).sum():,} matched a known gene "
        f"({(sureness == FORMER).sum():,} by an old symbol); "
        f"{(sureness == UNKNOWN).sum():,} did not, and stay under their own id."
    )
    return names, values


def _one_tumour_each(clinical: Clinical, ledger: Ledger) -> pd.Index:
    """Where ids are not barcodes, only the clinical table tells normals and repeated patients."""
    samples = pd.Series([not is_barcode(name) for name in clinical.patients], clinical.patients)
    kept = clinical.patients
    if not samples.any():
        return kept
    for heading in ("sample_type", "tissue_type"):
        if heading in clinical:
            normal = samples & clinical[heading].fillna("").astype(str).str.fullmatch(_NOT_TUMOUR)
            ledger.drop("sample", f"not a tumour, by {heading!r}", kept[normal[kept]])
            kept = kept[~normal[kept]]
    for heading in ("patient", "patient_id"):
        if heading in clinical:
            owner = clinical[heading][kept].dropna().sort_index()
            ledger.drop(
                "sample", "another sample of that patient is used", owner.index[owner.duplicated()]
            )
            kept = kept.drop(owner.index[owner.duplicated()])
    return kept


def join_patients(
    path: Path, clinical: Paths | None, genes: GeneTable, ledger: Ledger, tumours: Tumours
) -> Patients:
    tables = {file: read_table(file) for file in as_paths(clinical)}
    matrix = read_matrix(path)
    with about(path):
        if (
            matrix.corner
            and genes.match(matrix.corner)[0] == CURRENT
            and all(not name.strip("0123456789.,-eNA") for name in matrix.columns)
        ):
            raise InputError("Its first row holds values. Add a header that names the samples.")
        matrix = _genes_in_rows(matrix, tables, genes)
        ledger.notes.append(
            f"Read {len(matrix.rows):,} genes x {len(matrix.columns):,} samples from {path.name}."
        )
        _refuse_duplicates("sample", matrix.columns)
        names, values = _name_genes(matrix, genes, ledger)
        measured = ~np.isnan(values).all(axis=0)
        ledger.drop("sample", "no gene has a value", np.array(matrix.columns)[~measured].tolist())
        places = np.flatnonzero(measured)
        chosen = choose_samples([matrix.columns[n] for n in places], ledger, tumours)
        columns = pd.Series(places[chosen], chosen.index)
        if columns.empty:
            raise InputError("It has no tumour sample with values. Normal tissue is never used.")
    if not tables:
        return Patients(names, values, columns, None)
    joined = Clinical(tables, list(columns.index), path)
    ledger.drop("table", f"no patient in common with {path.name}", map(str, joined.unmatched))
    columns = columns[_one_tumour_each(joined, ledger)]
    return Patients(names, values, columns, Clinical(tables, list(columns.index), path))
