"""Excel workbooks. A sheet becomes delimited text, and is then read as any other."""

import csv
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from oncograph.errors import InputError, standing_for
from oncograph.io.delimited import MOST_CELLS
from oncograph.io.streams import require_file

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_UNPACKED = 2 * 10**9


def _text(cell: object) -> str:
    # A workbook holds every number as a float.
    return " ".join(
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).split()
    )


def _first_table(path: Path) -> list[list[object]]:
    """The first sheet with more than a column of notes."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as parts:
            if sum(part.file_size for part in parts.infolist()) > _MOST_UNPACKED:
                raise InputError(f"{path}: It unpacks to over 2 GB. Save it as a TSV file.")
    with CalamineWorkbook.from_path(str(path)) as workbook:
        for name in workbook.sheet_names:
            if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).width > 1:
                if sheet.width * sheet.height > MOST_CELLS:
                    raise InputError(
                        f"{path}: It has over {MOST_CELLS:,} cells. Save it as a TSV file."
                    )
                return [list(row) for row in sheet.to_python()]
    raise InputError(f"{path}: None of its sheets holds a table. Check the file.")


@contextmanager
def as_delimited(path: Path) -> Iterator[Path]:
    """`path` itself or, for a workbook, a scratch file with its first table."""
    if path.suffix.lower() not in SUFFIXES:
        yield path
        return
    require_file(path)
    try:
        cells = _first_table(path)
    except (CalamineError, OSError) as error:
        raise InputError(
            f"{path}: It cannot be read as a workbook ({error}). Save it again."
        ) from error
    with tempfile.TemporaryDirectory() as folder:
        with (scratch := Path(folder, "sheet.tsv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab").writerows(map(_text, row) for row in cells)
        with standing_for(scratch, path):
            yield scratch
