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
from oncograph.io.frames import cell_text
from oncograph.io.streams import opened

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# How a zip archive and Excel's older format begin.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_UNPACKED = 2 * 10**9

Sheet = list[list[object]]


def is_workbook(path: Path) -> bool:
    """Many pipelines write tab-separated text, and name it `.xls` so that Excel opens it."""
    if path.suffix.lower() not in _SUFFIXES:
        return False
    with opened(path) as stream:
        return stream.read(4) in _SIGNATURES


def _sheets(path: Path) -> Iterator[tuple[str, Sheet]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as parts:
            if sum(part.file_size for part in parts.infolist()) > _MOST_UNPACKED:
                raise InputError(f"{path}: It unpacks to over 2 GB. Save it as a TSV file.")
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.width * sheet.height > MOST_CELLS:
                raise InputError(
                    f"{path}: It has over {MOST_CELLS:,} cells. Save it as a TSV file."
                )
            if sheet.width > 1:
                yield name, [list(row) for row in sheet.to_python()]


def read_sheets(path: Path) -> dict[str, Sheet]:
    """The sheets with more than a column of notes."""
    try:
        sheets = dict(_sheets(path))
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: It cannot be read as a workbook ({error}). Save it again."
        ) from error
    if not sheets:
        raise InputError(f"{path}: None of its sheets holds a table. Check the file.")
    return sheets


def sheet_of_values(sheets: dict[str, Sheet]) -> str:
    """The first sheet with at least half as many numbers as any, so no list of contents."""
    counts = {
        name: sum(isinstance(cell, float | int) for row in rows for cell in row)
        for name, rows in sheets.items()
    }
    return next(name for name, count in counts.items() if 2 * count >= max(counts.values()))


@contextmanager
def as_delimited(sheet: Sheet, source: Path) -> Iterator[Path]:
    """A scratch file with the sheet's cells. Errors about it name `source`."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "sheet.tsv")
        with scratch.open("w", encoding="utf-8", newline="") as file:
            rows = ([" ".join(cell_text(cell).split()) for cell in row] for row in sheet)
            csv.writer(file, "excel-tab").writerows(rows)
        with standing_for(scratch, source):
            yield scratch
