"""From a path to the reader of its format."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, about
from oncograph.io.archives import as_folder, files_under, is_archive
from oncograph.io.clinical import part_of, table_from_frame, tables_in
from oncograph.io.delimited import find_layout
from oncograph.io.frames import FRAME_SUFFIXES, describes_patients, read_frame
from oncograph.io.geo import is_series
from oncograph.io.matrices import cbioportal, gdc
from oncograph.io.matrices.annotated import read_h5ad
from oncograph.io.matrices.frames import matrix_from_frame
from oncograph.io.matrices.gct import read_gct
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.per_sample import (
    is_quantification,
    quantifications_under,
    read_quantifications,
)
from oncograph.io.matrices.r import read_r_matrix
from oncograph.io.matrices.series import read_series_matrix
from oncograph.io.matrices.text import read_text_matrix
from oncograph.io.r_objects import R_SUFFIXES
from oncograph.io.streams import first_line, require_file
from oncograph.io.tables import read_sheet
from oncograph.io.unreadable import refuse_unreadable
from oncograph.io.workbooks import Sheet, as_delimited, is_workbook, read_sheets, sheet_of_values

# A larger sheet beside a matrix is another matrix.
_MOST_CLINICAL_CELLS = 500_000


def is_one_cohort(folder: Path) -> bool:
    return (
        cbioportal.is_study(folder)
        or gdc.is_download(folder)
        or bool(quantifications_under(folder))
    )


def _matrix_in(folder: Path, source: Path) -> Matrix:
    if cbioportal.is_study(folder):
        return cbioportal.read_study(folder)
    if gdc.is_download(folder):
        return gdc.read_download(folder, source)
    if files := quantifications_under(folder):
        return read_quantifications(files)
    refuse_unreadable(files_under(folder, r".*(?<!\.pdf)(?<!\.docx)"))  # a study's papers
    raise InputError(
        "This folder is neither a GDC download nor a cBioPortal study, and has no files of RSEM or "
        "salmon. Name the file in it that holds the matrix."
    )


def _read_folder(path: Path) -> Matrix:
    with as_folder(path) as folder:
        matrix = _matrix_in(folder, path)
        return replace(matrix, tables=matrix.tables | tables_in(folder, path))


def _read_text(path: Path) -> Matrix:
    if re.match(r'"?#1\.[23]\b', first_line(path)):
        return read_gct(path)
    if is_series(path):
        return read_series_matrix(path)
    layout = find_layout(path)
    return (gdc.read_sample_file if gdc.is_sample_file(path, layout) else read_text_matrix)(
        path, layout
    )


def _sheets_of_patients(sheets: dict[str, Sheet], path: Path) -> dict[Path, pd.DataFrame]:
    tables = {}
    for name, sheet in sheets.items():
        with suppress(InputError):  # a sheet of notes
            if len(sheet) * len(sheet[0]) < _MOST_CLINICAL_CELLS:
                tables[part_of(path, f"sheet {name}")] = table_from_frame(read_sheet(sheet, path))
    return {name: table for name, table in tables.items() if describes_patients(table)}


def _read_workbook(path: Path) -> Matrix:
    sheets = read_sheets(path)
    name = sheet_of_values(sheets)
    with as_delimited(sheets.pop(name), path) as text:
        matrix = _read_text(text)
    if not sheets:
        return matrix
    notes = (f"Took the sheet {name!r} for expression.", *matrix.notes)
    return replace(matrix, tables=_sheets_of_patients(sheets, path), notes=notes)


def read_matrix(path: Path) -> Matrix:
    with about(path):
        if path.is_dir() or is_archive(path):
            return _read_folder(path)
        require_file(path)
        refuse_unreadable([path])
        suffix = path.suffix.lower()
        if suffix in FRAME_SUFFIXES:
            return matrix_from_frame(read_frame(path))
        if suffix in R_SUFFIXES:
            return read_r_matrix(path)
        if is_quantification(path):
            return read_quantifications([path])
        if suffix == ".h5ad":
            return read_h5ad(path)
        return _read_workbook(path) if is_workbook(path) else _read_text(path)
