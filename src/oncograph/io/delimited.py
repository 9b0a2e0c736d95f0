"""Delimited text as people save it: the separator, the header row, and tables of text."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from oncograph.errors import InputError, about

_SEPARATORS = "\t;, "
_HEAD_LINES = 60


@dataclass(frozen=True)
class Layout:
    """Where a file's table starts, and a sample of it.

    `skip` counts the lines above `header`. `width` is the number of fields in the body, which is
    one more than the header has where R wrote row names.
    """

    separator: str
    skip: int
    width: int
    header: list[str]
    body: list[list[str]]


@contextmanager
def opened(path: Path) -> Iterator[pa.NativeFile]:
    """Stream a file, decompressed according to its suffix. Faults in reading it name the file."""
    with about(path):
        if not path.is_file():
            cause = "This is a folder, not a file" if path.is_dir() else "There is no such file"
            raise InputError(f"{cause}. Check the path.")
        try:
            with pa.input_stream(str(path)) as stream:
                yield stream
        except UnicodeDecodeError as error:
            raise InputError("It is not UTF-8 text. Save it as a UTF-8 CSV or TSV file.") from error
        except OSError as error:
            raise InputError(
                f"It cannot be read, and may be damaged or cut off ({error}). "
                "Download or save it again."
            ) from error
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(
                f"Its rows do not form a table ({str(error).strip()}). Mend that row."
            ) from error


@contextmanager
def opened_text(path: Path) -> Iterator[io.TextIOWrapper]:
    with opened(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def _split(line: str, separator: str) -> list[str]:
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=separator == " "))
    return [field.strip() for field in fields]


def _body_width(lines: list[str], separator: str) -> int:
    """The usual number of fields, or 1 if `separator` does not part most lines."""
    widths = [len(_split(line, separator)) for line in reversed(lines[len(lines) // 2 :])]
    parted = [width for width in widths if width > 1]
    return Counter(parted).most_common(1)[0][0] if 2 * len(parted) > len(widths) else 1


def find_layout(path: Path) -> Layout:
    """Find the separator, and the header below any title, comments and empty rows."""
    with opened_text(path) as text:
        lines: dict[int, str] = {}
        content: list[str] = []
        for number, line in enumerate(text):
            if line.strip(_SEPARATORS + '"\n'):
                lines[number] = line.rstrip("\n")
                if not line.startswith("#"):
                    content.append(lines[number])
                if len(content) == _HEAD_LINES:
                    break
        if not content:
            raise InputError("The file is empty. Check that it was saved whole.")
        if content[0].startswith("version https://git-lfs"):
            raise InputError("This is a Git LFS pointer, not the data. Run `git lfs pull`.")
        for separator in _SEPARATORS:
            if (width := _body_width(content, separator)) > 1:
                break
        else:
            raise InputError("It has a single column. Part the columns with tabs or commas.")

        rows = {number: _split(line, separator) for number, line in lines.items()}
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
        header = [rows[skip][0].removeprefix("#"), *rows[skip][1:]]
        body = [row for number, row in rows.items() if number > skip]
        return Layout(separator, skip, max(width, len(header)), header, body)


def _has_number(row: list[str]) -> bool:
    """Whether some cell after the first is a number."""
    return any(cell.strip("0123456789.,+-eE") == "" and cell for cell in row[1:])


def read_rows(path: Path, layout: Layout) -> pd.DataFrame:
    """The header and every row under it as stripped text, in numbered columns."""
    with opened_text(path) as text:
        for _ in range(layout.skip):
            text.readline()
        table = pd.read_csv(
            text,
            sep=layout.separator,
            names=range(layout.width + 1),  # a spare column takes a trailing separator
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
        )
        table = table.apply(lambda column: column.str.strip())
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
