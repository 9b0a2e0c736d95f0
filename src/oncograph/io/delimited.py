"""Delimited text as people save it: the separator, the header row, and the rows below."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from oncograph.errors import InputError
from oncograph.io.cells import printable, uses_decimal_comma
from oncograph.io.streams import SAMPLE, WHOLE_TABLE, lines_of, opened, opened_text
from oncograph.vocabulary.cells import MISSING_MARKS

MOST_COLUMNS = 250_000
MOST_CELLS = 100_000_000
# Titles, comments and the like, above a header.
MOST_PREAMBLE = 1_000_000

_SEPARATORS = "\t;, "
_HEAD_LINES = 60
# Arrow builds a lookup table of these for every column, so the list is kept short.
_NULLS = sorted(
    {form for word in MISSING_MARKS for form in (word, word.upper(), word.title())} | {"NaN"}
)
# It trims the spaces around a number, but not around a missing value.
_PADDED_NULLS = [
    f"{' ' * a}{word}{' ' * b}" for word in _NULLS for a, b in product(range(3), repeat=2)
]


class CellError(InputError):
    """A cell is not of its column's type."""


@dataclass(frozen=True)
class Layout:
    """Where a file's table starts, and a sample of it.

    `skip` counts the lines above `header`. `width` is the number of fields in the body, which is
    one more than the header has where R wrote row names. `padded` says that cells have spaces
    around them.
    """

    separator: str
    skip: int
    width: int
    header: list[str]
    body: list[list[str]]
    padded: bool
    encoding: str


def split(line: str, separator: str) -> list[str]:
    if '"' not in line and separator != " ":  # the csv module limits the size of a field
        return [field.strip() for field in line.split(separator)]
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=separator == " "))
    return [field.strip() for field in fields]


def _body_width(lines: list[str], separator: str) -> int:
    """The usual number of fields, or 1 if `separator` does not part most lines."""
    widths = [len(split(line, separator)) for line in reversed(lines[len(lines) // 2 :])]
    parted = [width for width in widths if width > 1]
    return Counter(parted).most_common(1)[0][0] if 2 * len(parted) > len(widths) else 1


def find_layout(path: Path, start: int = 0, sample: int = SAMPLE) -> Layout:
    """Find the separator, and the header below line `start`, any title, comments and empty rows."""
    # What a format has above `start` is prose, in any encoding.
    with opened_text(path, "replace" if start else "strict", sample) as text:
        lines: dict[int, str] = {}
        content: list[str] = []
        for number, line in islice(enumerate(lines_of(text, MOST_PREAMBLE)), start, None):
            if line.strip(_SEPARATORS + '"\n'):
                lines[number] = line
                if not line.startswith("#"):
                    content.append(lines[number])
                if len(content) == _HEAD_LINES:
                    break
        if not content:
            raise InputError("The file is empty. Check that it was saved whole.")
        if content[0].startswith("version https://git-lfs"):
            raise InputError("This is a Git LFS pointer, not the data. Run `git lfs pull`.")
        if re.match(r"(?i)\s*<(!doctype|html|\?xml)", content[0]):
            raise InputError("This is a web page, not the data. Download the file again.")
        for separator in _SEPARATORS:
            if (width := _body_width(content, separator)) > 1:
                break
        else:
            raise InputError("It has a single column. Part the columns with tabs or commas.")

        if width > MOST_COLUMNS:
            raise InputError(f"It has over {MOST_COLUMNS:,} columns. Give a part of it.")
        rows = {number: split(line, separator) for number, line in lines.items()}
        # A title fills one cell, and that is the first.
        wide = [n for n, row in rows.items() if len(row) >= width - 1 and any(row[1:])]
        plain = [n for n in wide if not lines[n].startswith("#")]
        if not plain:
            raise InputError("It has no header row. Add one that names the columns.")
        # One full-width comment is a header with a mark in front; several describe the columns.
        marked = [n for n in wide if n < plain[0] and len(rows[n]) == width]
        skip = marked[0] if len(marked) == 1 and lines[marked[0]][1] != " " else plain[0]
        # A title may hold separators too, but it is then followed by a header with no numbers.
        if len(rows[skip]) < width and len(plain) > 1 and not _has_number(rows[plain[1]]):
            skip = plain[1]
        header = [printable(name) for name in (rows[skip][0].removeprefix("#"), *rows[skip][1:])]
        body = [row for number, row in rows.items() if number > skip]
        padded = any(f"{separator} " in line or f" {separator}" in line for line in content[1:])
        return Layout(separator, skip, max(width, len(header)), header, body, padded, text.encoding)


def _has_number(row: list[str]) -> bool:
    """Whether some cell after the first is a number."""
    return any(cell.strip("0123456789.,+-eE") == "" and cell for cell in row[1:])


def read_rows(path: Path, layout: Layout) -> pd.DataFrame:
    """The header and every row under it as stripped text, in numbered columns."""
    most = MOST_CELLS // (layout.width + 10)
    with opened_text(path, sample=WHOLE_TABLE) as text:
        for _ in range(layout.skip):
            text.readline()
        table = pd.read_csv(
            text,
            sep=layout.separator,
            names=range(layout.width + 1),  # a spare column takes a trailing separator
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
            nrows=most + 1,
        )
        if len(table) > most:
            raise InputError(f"It has over {most:,} rows, too many for such a table. Cut it down.")
        table = table.fillna("").map(printable)
        if (spilled := table[table.pop(layout.width) != ""]).size:
            raise InputError(
                f"The row of {spilled.iat[0, 0]!r} has more fields than the header. "
                "Put quotes around values that hold the separator."
            )
    return table[(table != "").any(axis=1)].reset_index(drop=True)


def column_names(layout: Layout) -> list[str]:
    """One name for each field of the body."""
    missing = [""] * (layout.width - len(layout.header))
    if all(not row[-1] for row in layout.body):  # a separator ends every row
        return layout.header + missing
    return missing + layout.header


def _not_a_number(error: pa.ArrowInvalid, names: list[str]) -> CellError:
    found = re.search(r"column #(\d+): Row #(\d+):.*invalid value '(.*)'", str(error))
    if not found:
        return CellError(f"It cannot be read as a table ({error}). Save it as UTF-8 CSV or TSV.")
    return CellError(
        f"There is text among the values: {found[3][:60]!r} in row {found[2]}, column "
        f"{names[int(found[1])]!r}. Replace it with a number, or leave the cell empty."
    )


def read_batches(
    path: Path,
    layout: Layout,
    texts: list[int],
    numbers: list[int],
    take_short_row: Callable[[str], bool] = lambda row: False,
) -> Iterator[pa.RecordBatch]:
    """Stream some fields of a large body: those of `texts` as text, then `numbers` as float32.

    A row with too few fields is an error, unless `take_short_row` says that it dealt with it.
    """
    columns = {str(n): pa.string() for n in texts} | {str(n): pa.float32() for n in numbers}
    commas = [row[n] for row in layout.body for n in numbers[:500] if row[n:] and "," in row[n]]
    ragged: list[str] = []

    def on_ragged_row(row: arrow_csv.InvalidRow) -> str:
        if not row.text.strip(layout.separator + " \t") or row.text.startswith("#"):
            return "skip"
        if row.actual_columns < layout.width and take_short_row(row.text):
            return "skip"
        ragged.append(f"The row that starts {row.text[:30]!r} has {row.actual_columns} fields")
        return "error"

    with opened(path) as stream:
        try:
            yield from arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    skip_rows=layout.skip + 1,
                    column_names=[str(field) for field in range(layout.width)],
                    block_size=max(1 << 20, layout.width * 512),
                    use_threads=False,
                    encoding=layout.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator, invalid_row_handler=on_ragged_row
                ),
                arrow_csv.ConvertOptions(
                    column_types=columns,
                    include_columns=list(columns),
                    null_values=_PADDED_NULLS if layout.padded else _NULLS,
                    decimal_point="," if commas and uses_decimal_comma(pd.Series(commas)) else ".",
                ),
            )
        except pa.ArrowInvalid as error:
            if ragged:
                raise InputError(
                    f"{ragged[0]}, where others have {layout.width}. Mend that row, or save the "
                    "file again if it was cut off."
                ) from error
            raise _not_a_number(error, column_names(layout)) from error
