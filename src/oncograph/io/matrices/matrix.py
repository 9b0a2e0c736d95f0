"""An expression matrix as a file holds it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.io.cells import printable
from oncograph.io.frames import as_text
from oncograph.stats.outcome import Array


@dataclass(frozen=True)
class Matrix:
    """Float32 values as they lie in the file, with the ids of their rows and columns.

    `tables` are the clinical tables that came with them, the most trusted first. With `repeats`,
    the format gives a gene several rows by design. `platform` is the array that a series names.

    Text among the values may describe genes or samples, according to which way round the file is.
    `row_facts` holds it with a row for each of `rows`, and `column_facts` for each of `columns`.
    """

    corner: str
    rows: list[str]
    columns: list[str]
    values: Array
    repeats: bool = False
    platform: str = ""
    tables: dict[Path, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    row_facts: pd.DataFrame = field(default_factory=pd.DataFrame)
    column_facts: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        # These names go into SVG and GraphML, whichever reader found them.
        for ids in (self.rows, self.columns):
            if not "".join(ids).isprintable():
                ids[:] = map(printable, ids)

    def transposed(self) -> "Matrix":
        return replace(
            self,
            rows=self.columns,
            columns=self.rows,
            values=self.values.T,
            row_facts=self.column_facts,
            column_facts=self.row_facts,
        )

    def sample_table(self, names: Iterable[str] = ()) -> pd.DataFrame:
        """With genes in rows, a clinical table of the samples' text and the rows called `names`."""
        wanted = set(names)
        places = [place for place, name in enumerate(self.rows) if name in wanted]
        numbers = pd.DataFrame(self.values[places].T, columns=[self.rows[n] for n in places])
        ids = pd.DataFrame({"sample": self.columns})
        return as_text(pd.concat([ids, self.column_facts, numbers], axis=1))

    def require_gene_names(self) -> None:
        """With genes in rows, refuse row numbers, which would pass for Entrez ids."""
        numbers = [int(name) for name in self.rows if name.isdecimal() and len(name) < 10]
        # 1, 2 and 3 are Entrez ids, and 4 is none.
        enough = len(numbers) > max(3, len(self.rows) / 2)
        if enough and min(numbers) <= 1 and (np.diff(np.sort(numbers)) == 1).all():
            raise InputError(
                f"Its genes are only numbered ({examples(self.rows)}), and have no names. "
                "Save it again with the genes' symbols or ids as the first column."
            )
