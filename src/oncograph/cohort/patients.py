"""An expression matrix and clinical tables, as one row for each patient."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from oncograph.cohort.clinical import OWNER_HEADINGS, Clinical, count_listed
from oncograph.cohort.gene_rows import gene_rows, gene_share, refuse_duplicates
from oncograph.cohort.genes import CURRENT, GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import Tumours, choose_samples, is_barcode
from oncograph.cohort.scale import refuse_mixed_scales
from oncograph.cohort.sources import Paths, Source, read_tables
from oncograph.errors import InputError, about, examples
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import Array

_NOT_TUMOUR = r"(?i)(?<!ab)normal(?!.?like)|healthy|adjacent|benign|control|non.?tumou?r"
_NOT_PRIMARY = r"(?i)(?<!non.)metasta|recurr|relaps"
_BAM = re.compile(r"(?i)[._]?(Aligned\.[\w.]*|(sorted|markdup)\.)?[bs]am$")


@dataclass(frozen=True)
class Patients:
    """`columns` gives each patient's column in `values`, which is (genes, samples)."""

    genes: list[str]
    values: Array
    columns: pd.Series
    clinical: Clinical | None

    def outcome_tables(self, source: Source) -> Clinical:
        if self.clinical is None:
            raise InputError(
                f"{source.path}: No outcomes were given. Name a table of them with --clinical."
            )
        return self.clinical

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


def _has_genes_in_columns(
    matrix: Matrix, tables: dict[Path, pd.DataFrame], genes: GeneTable
) -> bool:
    for names, fault in (
        (matrix.columns, "Its first row holds values. Add a header that names the samples."),
        (matrix.rows, "Its rows have no sample ids. Add a first column that names them."),
    ):
        numbers = all(not name.strip("0123456789.,-eNA") for name in names)
        if numbers and genes.match(matrix.corner)[0] == CURRENT:
            raise InputError(fault)
    if any(map(is_barcode, matrix.columns)) or gene_share(matrix.rows, genes) > 0.3:
        return False
    if any(map(is_barcode, matrix.rows)) or gene_share(matrix.columns, genes) > 0.3:
        return True
    across, down = (count_listed(tables, ids) / len(ids) for ids in (matrix.columns, matrix.rows))
    return down > across


def _sample_names(columns: list[str], tables: dict[Path, pd.DataFrame]) -> list[str]:
    """featureCounts names a sample by its BAM file's path. The tables may, or may not."""
    if not all(map(_BAM.search, columns)) or count_listed(tables, columns):
        return columns
    paths = [PureWindowsPath(name) for name in columns]
    stems, folders = [_BAM.sub("", p.name) for p in paths], [p.parent.name for p in paths]
    usable = (names for names in (stems, folders) if all(names) and len(set(names)) == len(names))
    return next(usable, columns)


def _measured_samples(matrix: Matrix, values: Array, ledger: Ledger) -> Array:
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isinf([lowest, highest]).any():
        rows = np.array(matrix.rows)[np.isinf(matrix.values).any(axis=1)]
        raise InputError(
            f"There are infinite values in {examples(rows)}. "
            "If they come from log(0), take log2(x + 1) instead."
        )
    ledger.drop(
        "sample", "no gene has a value", np.array(matrix.columns)[np.isnan(highest)].tolist()
    )
    refuse_mixed_scales(values, matrix.columns)
    return np.flatnonzero(~np.isnan(highest))


def _one_tumour_each(clinical: Clinical, ledger: Ledger, tumours: Tumours) -> pd.Index:
    """Where ids are not barcodes, only the clinical table tells normals and repeated patients."""
    samples = pd.Series([not is_barcode(name) for name in clinical.patients], clinical.patients)
    kept, secondary = clinical.patients, samples & False
    if not samples.any():
        return kept
    for heading in ("sample_type", "tissue_type", "tissue", "source_name"):
        if heading in clinical:
            words, certain = clinical[heading].fillna("").astype(str), heading.endswith("type")
            normal = samples & words.str.contains(_NOT_TUMOUR)
            secondary |= samples & words.str.contains(_NOT_PRIMARY) & certain
            # Free text that all samples share describes the study, as in "tumour against normal".
            if certain or not normal.all():
                ledger.drop("sample", f"not a tumour, by {heading!r}", kept[normal[kept]])
                kept = kept[~normal[kept]]
    if tumours == "primary":
        ledger.drop("sample", "not a primary tumour", kept[secondary[kept]])
        kept = kept[~secondary[kept]]
    for heading in OWNER_HEADINGS:
        if heading in clinical:
            owner = clinical[heading][
                secondary[kept].sort_index().sort_values(kind="stable").index
            ].dropna()
            ledger.drop(
                "sample", "another sample of that patient is used", owner.index[owner.duplicated()]
            )
            kept = kept.drop(owner.index[owner.duplicated()])
    return kept


def join_patients(
    source: Source, clinical: Paths | None, genes: GeneTable, ledger: Ledger, tumours: Tumours
) -> Patients:
    path, given, matrix = source.path, read_tables(clinical), source.matrix
    bundled = {name: table for name, table in matrix.tables.items() if name not in given}
    with about(path):
        if _has_genes_in_columns(matrix, given | bundled, genes):
            matrix = matrix.transposed()
        matrix = replace(matrix, columns=_sample_names(matrix.columns, given))
        ledger.notes += [
            f"Read {len(matrix.rows):,} genes x {len(matrix.columns):,} samples from "
            f"{path.name or path}.",
            *matrix.notes,
        ]
        refuse_duplicates("sample", matrix.columns)
        names, values = gene_rows(source, matrix, genes, ledger)
        places = _measured_samples(matrix, values, ledger)
        chosen = choose_samples([matrix.columns[n] for n in places], ledger, tumours)
        columns = pd.Series(places[chosen], chosen.index)
    if (given or bundled) and len(columns):
        joined = Clinical(given, bundled, list(columns.index), path)
        ledger.drop("table", f"no patient in common with {path.name}", map(str, joined.unmatched))
        columns = columns[_one_tumour_each(joined, ledger, tumours)]
        if len(columns):
            return Patients(names, values, columns, joined.among(columns.index))
    if columns.empty:
        raise InputError(
            f"{path}: It has no tumour sample with values. Normal tissue is never used."
        )
    return Patients(names, values, columns, None)
