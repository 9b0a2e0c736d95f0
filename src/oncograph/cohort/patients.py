"""An expression matrix and clinical tables, as one row for each patient."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from oncograph.cohort.clinical import Clinical, count_listed
from oncograph.cohort.gene_rows import clinical_rows, gene_rows, gene_share
from oncograph.cohort.genes import CURRENT, GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.owners import one_tumour_each
from oncograph.cohort.samples import Tumours, choose_samples, is_barcode
from oncograph.cohort.scale import refuse_mixed_scales
from oncograph.cohort.sources import Source, Table, read_tables
from oncograph.errors import InputError, about, examples
from oncograph.io.clinical import table_from_frame
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import Array

_BAM = re.compile(r"(?i)[._]?(Aligned\.[\w.]*|(sorted|markdup)\.)?[bs]am$")


@dataclass(frozen=True)
class Patients:
    """One source's patients. `columns` gives each one's column in `values`, (genes, samples).

    `gene_ids` are the rows' ids as the file spells them, whether or not they were kept. `given`
    are the clinical tables that the user gave for them.
    """

    source: Source
    genes: list[str]
    values: Array
    columns: pd.Series
    gene_ids: list[str]
    clinical: Clinical | None
    given: Sequence[Table]

    @property
    def ids(self) -> pd.Index:
        return self.columns.index

    @cached_property
    def expression(self) -> Array:
        """(genes, patients), in the order of `ids`."""
        return np.asarray(self.values.take(self.columns.to_numpy(), axis=1))

    @property
    def outcome_tables(self) -> Clinical:
        if self.clinical is None:
            raise InputError(
                f"{self.source.path}: No outcomes were given. Name a table of them with "
                f"--clinical, or put it beside the matrix as {self.source.name}.clinical.tsv."
            )
        return self.clinical

    def among(self, ids: pd.Index) -> "Patients":
        if ids.equals(self.ids):
            return self
        clinical = self.clinical and self.clinical.among(ids)
        return replace(self, columns=self.columns.loc[ids], clinical=clinical)

    def without_genes(self, unwanted: Collection[str]) -> "Patients":
        if not unwanted:
            return self
        kept = [row for row, gene in enumerate(self.genes) if gene not in unwanted]
        genes = [self.genes[row] for row in kept]
        return replace(self, genes=genes, values=self.values[kept])

    def renamed(self, names: Mapping[str, str]) -> "Patients":
        columns = self.columns.rename(index=names)
        return replace(self, columns=columns, clinical=self.outcome_tables.renamed(names))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.expression.T, self.ids.rename("patient"), self.genes, copy=False)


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


def _refuse_duplicates(samples: list[str]) -> None:
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"It has duplicate sample ids: {examples(repeated)}. "
            "Keep one of each, or give each sample an id of its own."
        )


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


def join_patients(
    source: Source,
    clinical: Sequence[Table],
    genes: GeneTable,
    ledger: Ledger,
    tumours: Tumours,
    wanted: Sequence[str] = (),
) -> Patients:
    """`wanted` are the clinical headings that the user named, which the matrix itself may hold."""
    path, matrix = source.path, source.matrix
    # Read a second time, as text, one table of outcomes and genes would only be slower.
    others = [table for table in clinical if not source.is_one_table(table)]
    given = read_tables(others)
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
        _refuse_duplicates(matrix.columns)
        is_named = len(others) < len(clinical)
        one_table = is_named or not (given or bundled)
        not_genes = clinical_rows(matrix.rows, genes, wanted, one_table=one_table)
        if (own := matrix.sample_table(not_genes)).shape[1] > 1:
            place = path if path not in given | bundled else path / "columns beside the genes"
            (given if is_named else bundled)[place] = table_from_frame(own, turn=False)
        names, values = gene_rows(source, matrix, not_genes, genes, ledger)
        places = _measured_samples(matrix, values, ledger)
        chosen = choose_samples([matrix.columns[n] for n in places], ledger, tumours)
        columns = pd.Series(places[chosen], chosen.index)
    joined = None
    if (given or bundled) and len(columns):
        joined = Clinical(given, bundled, list(columns.index), path)
        ledger.notes += joined.notes
        ledger.drop("table", f"no patient in common with {path.name}", map(str, joined.unmatched))
        columns = columns[one_tumour_each(joined, ledger, tumours)]
        joined = joined.among(columns.index)
    if columns.empty:
        raise InputError(
            f"{path}: It has no tumour sample with values. Normal tissue is never used."
        )
    return Patients(source, names, values, columns, matrix.rows, joined, others)
