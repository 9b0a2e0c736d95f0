"""Clinical tables, with the habits of each publisher undone."""

import re
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.archives import as_folder, files_under, is_archive
from oncograph.io.geo import is_series, read_series
from oncograph.io.tables import read_table
from oncograph.io.workbooks import SUFFIXES

# Marks, in `attrs`, a table that the user cannot be asked to correct.
PUBLISHED = "published"
_PUBLISHERS = re.compile(
    r"_PATIENT|bcr_patient_barcode|(project\.)?project_id|.*\.(samples|demographic)"
)
# GDC puts the record's kind in front of a name, and Xena's copy puts it behind.
_GDC_NAME = re.compile(
    r"(?:project|cases|demographic|diagnoses|exposures)\.(\w+)"
    r"|(\w+)\.(?:project|samples|demographic|diagnoses|exposures)"
)
_IN_FOLDER = r"data_clinical(_patient|_sample)?\.txt|clinical\.tsv"


def _without_biotab_headers(table: pd.DataFrame) -> pd.DataFrame:
    """Below its names, a biotab file has other names and then `CDE_ID:` codes."""
    coded = table.iloc[:2, 0].str.startswith("CDE_ID:").to_numpy()
    return table[coded.argmax() + 1 :] if coded.any() else table


def _with_short_names(table: pd.DataFrame) -> pd.DataFrame:
    short: dict[str, pd.Series] = {}
    for heading, cells in table.items():
        if (found := _GDC_NAME.fullmatch(heading)) and (name := found[1] or found[2]) not in table:
            short.setdefault(name, cells)
    return pd.concat([table, pd.DataFrame(short)], axis=1) if short else table


def _primary_diagnoses(table: pd.DataFrame) -> pd.DataFrame:
    """GDC also lists a patient's recurrences and earlier cancers, each with a stage and an age."""
    if not {"diagnosis_is_primary_disease", "case_id"} <= set(table):
        return table
    primary = table.diagnosis_is_primary_disease.str.lower() == "true"
    return table[primary | ~primary.groupby(table.case_id).transform("any")]


def _read_one(path: Path) -> pd.DataFrame:
    if path.suffix.lower() not in (*SUFFIXES, ".parquet") and is_series(path):
        table, published = read_series(path).samples, True
    else:
        table = _primary_diagnoses(_with_short_names(_without_biotab_headers(read_table(path))))
        published = any(map(_PUBLISHERS.fullmatch, table)) or path.name.startswith("data_clinical")
    table.attrs[PUBLISHED] = published
    return table


def tables_in(folder: Path, source: Path) -> dict[Path, pd.DataFrame]:
    """The tables of a cBioPortal study or a GDC download, named as parts of `source`."""
    found = {source / p.relative_to(folder): _read_one(p) for p in files_under(folder, _IN_FOLDER)}
    for archive in files_under(folder, r"clinical\..*\.tar\.gz"):
        found |= read_clinical(archive)
    return found


def read_clinical(path: Path) -> dict[Path, pd.DataFrame]:
    """A file's table, or those of a folder or an archive. Every cell is text."""
    if not (path.is_dir() or is_archive(path)):
        return {path: _read_one(path)}
    with as_folder(path) as folder:
        if tables := tables_in(folder, path):
            return tables
    raise InputError(f"{path}: It holds no clinical.tsv or data_clinical file. Name the table.")
