"""Tables with a header, from text, a workbook, or the files of R and other programs."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, about
from oncograph.io.cells import name_key
from oncograph.io.delimited import column_names, find_layout, read_rows
from oncograph.io.frames import FRAME_SUFFIXES, describes_patients, read_frame, text_table
from oncograph.io.r_objects import R_SUFFIXES, Experiment, read_r_objects
from oncograph.io.streams import WHOLE_TABLE, require_file
from oncograph.io.workbooks import Sheet, as_delimited, is_workbook, read_sheets

Headings = Mapping[str, tuple[str, ...]]


def _read_delimited(path: Path) -> pd.DataFrame:
    layout = find_layout(path, sample=WHOLE_TABLE)
    table = read_rows(path, layout).iloc[1:]
    return table.set_axis(column_names(layout), axis=1).reset_index(drop=True)


def read_sheet(sheet: Sheet, source: Path) -> pd.DataFrame:
    with as_delimited(sheet, source) as text:
        return _read_delimited(text)


def _read_workbook(path: Path) -> dict[str, pd.DataFrame]:
    """Sheets of notes and figures are passed over, unless there are no others."""
    tables, faults = {}, []
    for name, sheet in read_sheets(path).items():
        try:
            tables[f"sheet {name}"] = read_sheet(sheet, path)
        except InputError as fault:
            faults.append(fault)
    if not tables:
        raise faults[0]
    return tables


def _read_r(path: Path) -> dict[str, pd.DataFrame]:
    """Beside tables of patients, the matrices and tables of genes are passed over."""
    frames = {
        name: found.samples if isinstance(found, Experiment) else found
        for name, found in read_r_objects(path).items()
    }
    of_patients = {name: frame for name, frame in frames.items() if describes_patients(frame)}
    return {name: text_table(frame) for name, frame in (of_patients or frames).items()}


def is_text(path: Path) -> bool:
    return path.suffix.lower() not in (*FRAME_SUFFIXES, *R_SUFFIXES) and not is_workbook(path)


def read_named_tables(path: Path) -> dict[str, pd.DataFrame]:
    """Each table of a file, under its name there. Every cell is text."""
    require_file(path)
    with about(path):
        if path.suffix.lower() in R_SUFFIXES:
            return _read_r(path)
        if path.suffix.lower() in FRAME_SUFFIXES:
            return {"": text_table(read_frame(path))}
        return _read_workbook(path) if is_workbook(path) else {"": _read_delimited(path)}


def read_table(path: Path) -> pd.DataFrame:
    """A file's first table. Every cell is text."""
    return next(iter(read_named_tables(path).values()))


def choose_columns(table: pd.DataFrame, headings: Headings, mend: str) -> pd.DataFrame:
    """Some columns under new names, each from the first of its headings that the table has."""
    keys, columns = [name_key(name) for name in table], {}
    for name, choices in headings.items():
        if (found := next((keys.index(key) for key in choices if key in keys), None)) is None:
            raise InputError(f"It has no {name} column, such as {choices[0]!r}. {mend}")
        columns[name] = table.iloc[:, found]
    return pd.DataFrame(columns)


def read_columns(path: Path, headings: Headings, mend: str) -> pd.DataFrame:
    with about(path):
        return choose_columns(read_table(path), headings, mend)
