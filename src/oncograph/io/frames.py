"""DataFrames as tables of text, and the files that hold one: Parquet, Stata, SPSS and SAS."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from oncograph.errors import InputError
from oncograph.io.cells import names_a_trait, printable
from oncograph.io.limits import check_size

# The program that writes each kind of file, and pyreadstat's reader of it.
_STATISTICAL = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
}
FRAME_SUFFIXES = (".parquet", *_STATISTICAL)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        # With a column for each gene, `pd.read_parquet` takes three times the time and memory.
        with parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            return file.read().to_pandas()
    except (ValueError, pa.ArrowNotImplementedError, OSError) as error:
        raise InputError(f"It cannot be read as Parquet ({error}). Save it again.") from error


def _read_statistical(path: Path) -> pd.DataFrame:
    """A code that the file labels, such as 2 for "Dead", is given as its label."""
    import pyreadstat

    program, reader = _STATISTICAL[path.suffix.lower()]
    try:
        frame, facts = getattr(pyreadstat, reader)(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"It cannot be read as a table of {program} ({error}). Export it as a CSV file."
        ) from error
    return pyreadstat.set_value_labels(frame, facts, formats_as_category=False)


def read_frame(path: Path) -> pd.DataFrame:
    return _read_parquet(path) if path.suffix.lower() == ".parquet" else _read_statistical(path)


def _with_plain_headings(frame: pd.DataFrame) -> pd.DataFrame:
    """Of several levels of headings, the first that tells the columns apart; else the last."""
    levels = [frame.columns.get_level_values(n) for n in range(frame.columns.nlevels)]
    chosen = next((level for level in levels if level.is_unique), levels[-1])
    # `reset_index` leaves the lower levels of the id column empty.
    headings = [low if low != "" else top for top, low in zip(levels[0], chosen, strict=True)]
    return frame.set_axis([printable(str(heading)) for heading in headings], axis=1)


def with_index_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame as a CSV file would hold it: each level of its index as a column, in front."""
    index = frame.index.set_names([None] * frame.index.nlevels).to_frame(index=False)
    index.columns = ["" if name is None else str(name) for name in frame.index.names]
    return pd.concat([index, _with_plain_headings(frame).reset_index(drop=True)], axis=1)


def describes_patients(frame: pd.DataFrame) -> bool:
    """Whether several headings read like `age`. A table of genes may have one, such as `t`."""
    return sum(map(names_a_trait, map(str, frame))) > 1


def cell_text(cell: object) -> str:
    """Workbooks, SPSS and R hold whole numbers as floats, and an id must not end in `.0`."""
    text = printable(str(cell))
    return text.removesuffix(".0") if pd.api.types.is_float(cell) else text


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, empty where it is missing."""
    columns = {}
    for place, (_, cells) in enumerate(table.items()):
        pairs = zip(cells.array, cells.isna().tolist(), strict=True)
        columns[place] = ["" if missing else cell_text(cell) for cell, missing in pairs]
    text = pd.DataFrame(columns, range(len(table)), dtype=str)
    return text.set_axis(table.columns, axis=1)


def text_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame as `read_table` gives a file. An index that only counts the rows is left out."""
    table = with_index_columns(frame)
    if frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame))):
        table = table.iloc[:, 1:]
    return as_text(table)
