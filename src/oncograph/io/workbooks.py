"""Tables in Excel workbooks, such as TCGA-CDR."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from oncograph.errors import InputError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def _text(cell: object) -> str:
    # A workbook holds every number as a float.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def read_first_sheet(path: Path) -> pd.DataFrame:
    """Every cell as text, under the first row that is more than a title."""
    try:
        with CalamineWorkbook.from_path(str(path)) as workbook:
            cells = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except (CalamineError, OSError) as error:
        raise InputError(
            f"{path}: It cannot be read as a workbook ({error}). Check the path, or save it again."
        ) from error
    rows = [[_text(cell) for cell in row] for row in cells]
    header = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), None)
    if header is None:
        raise InputError(f"{path}: Its first sheet holds no table. Move the table there.")
    return pd.DataFrame([row for row in rows[header + 1 :] if any(row)], columns=rows[header])
