"""An expression matrix as a file holds it, and which of a table's columns are part of it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.cells import name_key
from oncograph.stats.outcome import Array

MOST_VALUES, MOST_ROWS = 2_000_000_000, 1_000_000

_GENE_IDS = frozenset(
    {"gene", "geneid", "genename", "genesymbol", "symbol", "name", "hugosymbol", "idref"}
    | {"entrez", "entrezid", "entrezgeneid", "ensemblid", "ensemblgeneid"}
)
# Columns that describe a gene. Some hold numbers, and would pass for samples.
_ANNOTATIONS = (
    _GENE_IDS
    | {"genetype", "genebiotype", "chr", "chromosome", "start", "end", "strand", "length"}
    | {"description", "comment", "comments", "note", "notes", "remarks"}
    | {"chrom", "genelength", "effectivelength", "biotype", "transcriptids"}
)


@dataclass(frozen=True)
class Matrix:
    """Float32 values as they lie in the file, with the ids of their rows and columns.

    `tables` are the clinical tables that came with them, the most trusted first. With `repeats`,
    the format gives a gene several rows by design. `platform` is the array that a series names.
    """

    corner: str
    rows: list[str]
    columns: list[str]
    values: Array
    repeats: bool = False
    platform: str = ""
    tables: dict[Path, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def transposed(self) -> "Matrix":
        return replace(self, rows=self.columns, columns=self.rows, values=self.values.T)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_VALUES:
        raise InputError(
            f"It has over {MOST_ROWS:,} rows or {MOST_VALUES:,} values. Give one row for each "
            "gene, or fewer samples."
        )


def id_column(names: list[str], body: list[list[str]]) -> int:
    """The first column, unless it holds values or only numbers the rows, as pandas and R do."""
    first = [row[0] for row in body]
    keys = [name_key(name) for name in names]
    if (
        keys[0]
        and keys[0] not in _GENE_IDS
        and not any(map(re.compile("[A-Za-z]{3}").search, first))
    ):
        return next((field for field, key in enumerate(keys) if key in _GENE_IDS), 0)
    counts_rows = any(first == [str(n + start) for n in range(len(first))] for start in (0, 1))
    second_is_text = any(re.search("[A-Za-z]{3}", row[1]) for row in body if row[1:])
    return int(counts_rows and not names[0] and (second_is_text or keys[1] in _GENE_IDS))


def value_columns(names: list[str], body: list[list[str]], label: int) -> list[int]:
    fields = [
        field
        for field, name in enumerate(names)
        if field != label
        and (field or name)
        and name_key(name) not in _ANNOTATIONS
        and (name or any(row[field:] and row[field] for row in body))
    ]
    if not fields or not body:
        raise InputError("It holds no values. Give a matrix of genes by samples.")
    if not all(names[field] for field in fields):
        raise InputError("A column of values has no name. Give each one in the header.")
    return fields
