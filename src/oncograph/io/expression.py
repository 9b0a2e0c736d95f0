"""Expression matrices in delimited text."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from oncograph.errors import InputError, about, examples
from oncograph.io.cells import MISSING, name_key, uses_decimal_comma
from oncograph.io.delimited import Layout, column_names, find_layout, opened
from oncograph.stats.outcome import Array

MOST_VALUES = 2_000_000_000

_GENE_IDS = frozenset(
    {"gene", "geneid", "genename", "genesymbol", "symbol", "name", "hugosymbol"}
    | {"entrez", "entrezid", "entrezgeneid", "ensemblid", "ensemblgeneid"}
)
# Columns that describe a gene. Some hold numbers, and would pass for samples.
_ANNOTATIONS = (
    _GENE_IDS
    | {"genetype", "genebiotype", "chr", "chromosome", "start", "end", "strand", "length"}
    | {"description", "comment", "comments", "note", "notes", "remarks"}
)
# Arrow trims the spaces around a number, but not around a missing value.
_NULLS = [
    f"{' ' * before}{form}{' ' * after}"
    for word in sorted(MISSING)
    for form in {word, word.upper(), word.title(), word.replace("nan", "NaN")}
    for before, after in product(range(3), repeat=2)
]


@dataclass(frozen=True)
class Matrix:
    """Float32 values as they lie in the file, with the ids of their rows and columns."""

    corner: str
    rows: list[str]
    columns: list[str]
    values: Array

    def transposed(self) -> "Matrix":
        return Matrix(self.corner, self.columns, self.rows, self.values.T)


def read_matrix(path: Path) -> Matrix:
    """Read a table with ids in its header and first column, and numbers elsewhere."""
    layout = find_layout(path)
    names = column_names(layout)
    with about(path):
        label = _id_column(layout, names)
        fields = [
            field
            for field in range(layout.width)
            if field != label
            and (field or names[field])
            and name_key(names[field]) not in _ANNOTATIONS
            and (names[field] or any(row[field:] and row[field] for row in layout.body))
        ]
        if not fields or not layout.body:
            raise InputError("It holds no values. Give a matrix of genes by samples.")
        if not all(names[field] for field in fields):
            raise InputError("A column of values has no name. Give each one in the header.")
        rows, values = _read_values(path, layout, names, label, fields)
        if np.isinf(values).any():
            raise InputError(
                f"There are infinite values in {examples(np.array(rows)[np.isinf(values).any(1)])}."
                " If they come from log(0), take log2(x + 1) instead."
            )
    return Matrix(names[label], rows, [names[field] for field in fields], values)


def _id_column(layout: Layout, names: list[str]) -> int:
    """The first column, unless it holds values or only numbers the rows, as pandas and R do."""
    first = [row[0] for row in layout.body]
    keys = [name_key(name) for name in names]
    if (
        keys[0]
        and keys[0] not in _GENE_IDS
        and not any(map(re.compile("[A-Za-z]{3}").search, first))
    ):
        return next((field for field, key in enumerate(keys) if key in _GENE_IDS), 0)
    counts_rows = any(first == [str(n + start) for n in range(len(first))] for start in (0, 1))
    second_is_text = any(re.search("[A-Za-z]{3}", row[1]) for row in layout.body if row[1:])
    return int(counts_rows and not names[0] and (second_is_text or keys[1] in _GENE_IDS))


def _read_values(
    path: Path, layout: Layout, names: list[str], label: int, fields: list[int]
) -> tuple[list[str], Array]:
    sample = pd.Series([cell for row in layout.body for cell in row[fields[0] :] if "," in cell])
    columns = {str(label): pa.string()} | {str(field): pa.float32() for field in fields}
    ragged: list[str] = []

    def on_ragged_row(row: csv.InvalidRow) -> str:
        if not row.text.strip(layout.separator + " \t") or row.text.startswith("#"):
            return "skip"
        ragged.append(f"The row that starts {row.text[:30]!r} has {row.actual_columns} fields")
        return "error"

    rows: list[str] = []
    blocks: list[Array] = []
    with opened(path) as stream:
        try:
            reader = csv.open_csv(
                stream,
                csv.ReadOptions(
                    skip_rows=layout.skip + 1,
                    column_names=[str(field) for field in range(layout.width)],
                    block_size=max(1 << 21, layout.width * 512),
                    use_threads=False,
                ),
                csv.ParseOptions(delimiter=layout.separator, invalid_row_handler=on_ragged_row),
                csv.ConvertOptions(
                    column_types=columns,
                    include_columns=list(columns),
                    null_values=_NULLS,
                    decimal_point="," if len(sample) and uses_decimal_comma(sample) else ".",
                ),
            )
            for batch in reader:
                if not batch.num_rows:
                    continue
                ids = np.char.strip(batch.column(0).to_pylist())
                block = batch.remove_column(0).to_tensor(null_to_nan=True).to_numpy()
                if not np.isnan(block[ids == ""]).all():
                    raise InputError("A row of values has no id. Name it or delete it.")
                rows += ids[ids != ""].tolist()
                blocks.append(block[ids != ""])
                if len(rows) * len(fields) > MOST_VALUES:
                    raise InputError(f"It has over {MOST_VALUES:,} values. Keep fewer genes.")
        except pa.ArrowInvalid as error:
            if ragged:
                raise InputError(
                    f"{ragged[0]}, where others have {layout.width}. Mend that row, or save the "
                    "file again if it was cut off."
                ) from error
            raise _not_a_number(error, names) from error
    return rows, np.concatenate(blocks)


def _not_a_number(error: pa.ArrowInvalid, names: list[str]) -> InputError:
    found = re.search(r"column #(\d+): Row #(\d+):.*invalid value '(.*)'", str(error))
    if not found:
        return InputError(f"It cannot be read as a matrix ({error}). Save it as UTF-8 CSV or TSV.")
    return InputError(
        f"There is text among the values: {found[3][:60]!r} in row {found[2]}, column "
        f"{names[int(found[1])]!r}. Replace it with a number, or leave the cell empty."
    )
