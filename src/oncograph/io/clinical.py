"""Clinical tables, with the habits of each publisher undone."""

import re
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.archives import as_folder, files_under, is_archive
from oncograph.io.frames import text_table
from oncograph.io.geo import is_series, read_series
from oncograph.io.reshaping import with_patients_in_rows, without_geo_habits
from oncograph.io.tables import is_text, read_named_tables
from oncograph.io.unreadable import refuse_unreadable

# Marks, in `attrs`, a table that the user cannot be asked to correct.
PUBLISHED = "published"
_PUBLISHERS = re.compile(
    r"_PATIENT|bcr_patient_barcode|(project\.)?project_id|.*\.(samples|demographic)"
)
# GDC puts the record's kind in front of a name, and Xena's copy puts it behind.
_GDC_NAME = re.compile(
    r"(?:project|cases|demographic|diagnoses|exposures|follow_ups)\.(\w+)"
    r"|(\w+)\.(?:project|samples|demographic|diagnoses|exposures)"
)
_IN_FOLDER = r"data_clinical(_patient|_sample)?\.txt|(clinical|follow_up)\.tsv"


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


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    table = without_geo_habits(_without_biotab_headers(table))
    table = _primary_diagnoses(_with_short_names(table))
    table.attrs[PUBLISHED] = any(map(_PUBLISHERS.fullmatch, table))
    return table


def table_from_frame(frame: pd.DataFrame, turn: bool = True) -> pd.DataFrame:
    """A DataFrame as a clinical table of text. With `turn`, its patients may be in columns."""
    table = text_table(frame)
    if table.empty:
        raise InputError("The clinical table is empty. Give one with a row for each patient.")
    return _tidied(with_patients_in_rows(table) if turn else table)


def part_of(source: Path, name: str) -> Path:
    """How one of a file's several tables is named."""
    return Path(f"{source} ({name})")


def _read_file(path: Path, source: Path) -> dict[Path, pd.DataFrame]:
    """The file's tables, named after `source`. Only their ids can tell which has the patients."""
    refuse_unreadable([path])
    if is_text(path) and is_series(path):
        samples = read_series(path).samples
        samples.attrs[PUBLISHED] = True
        return {source: samples}
    found, tables = read_named_tables(path), {}
    for name, raw in found.items():
        table = _tidied(with_patients_in_rows(raw))
        table.attrs[PUBLISHED] |= path.name.startswith("data_clinical")
        tables[part_of(source, name) if len(found) > 1 else source] = table
    return tables


def tables_in(folder: Path, source: Path) -> dict[Path, pd.DataFrame]:
    """The tables of a cBioPortal study or a GDC download, named as parts of `source`."""
    found: dict[Path, pd.DataFrame] = {}
    for path in files_under(folder, _IN_FOLDER):
        found |= _read_file(path, source / path.relative_to(folder))
    for archive in files_under(folder, r"clinical\..*\.tar\.gz"):
        found |= read_clinical(archive)
    return found


def read_clinical(path: Path) -> dict[Path, pd.DataFrame]:
    """A file's tables, or those of a folder or an archive. Every cell is text."""
    if not (path.is_dir() or is_archive(path)):
        return _read_file(path, path)
    with as_folder(path) as folder:
        if tables := tables_in(folder, path):
            return tables
    raise InputError(f"{path}: It holds no clinical.tsv or data_clinical file. Name the table.")
