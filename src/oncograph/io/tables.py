"""A table with a header, from text or a workbook."""

from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io import workbooks
from oncograph.io.cells import name_key
from oncograph.io.delimited import column_names, find_layout, read_rows


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as text."""
    if path.suffix.lower() in workbooks.SUFFIXES:
        return workbooks.read_first_sheet(path)
    layout = find_layout(path)
    table = read_rows(path, layout).iloc[1:]
    table.columns = column_names(layout)
    return table.reset_index(drop=True)


def read_columns(path: Path, headings: dict[str, tuple[str, ...]], mend: str) -> pd.DataFrame:
    """Some columns under new names, each from the first of its headings that the table has."""
    table = read_table(path)
    keys, columns = [name_key(name) for name in table], {}
    for name, choices in headings.items():
        if (found := next((keys.index(key) for key in choices if key in keys), None)) is None:
            raise InputError(f"{path}: It has no {name} column, such as {choices[0]!r}. {mend}")
        columns[name] = table.iloc[:, found]
    return pd.DataFrame(columns)
