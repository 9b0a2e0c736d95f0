"""A table with a header, from text, a workbook or Parquet."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, about
from oncograph.io.cells import name_key
from oncograph.io.delimited import column_names, find_layout, read_rows
from oncograph.io.matrices.frames import as_text, read_parquet
from oncograph.io.workbooks import as_delimited

Headings = Mapping[str, tuple[str, ...]]


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as text."""
    if path.suffix.lower() == ".parquet":
        with about(path):
            return as_text(read_parquet(path))
    with as_delimited(path) as text:
        layout = find_layout(text)
        table = read_rows(text, layout).iloc[1:]
    table.columns = column_names(layout)
    return table.reset_index(drop=True)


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
