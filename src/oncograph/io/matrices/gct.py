"""GCT 1.2 and 1.3. Line 2 counts the rows and samples, then any annotation columns and rows."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.cells import name_key
from oncograph.io.delimited import MOST_PREAMBLE, find_layout, split
from oncograph.io.limits import check_size
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.text import read_values
from oncograph.io.streams import lines_of, opened_text


def read_gct(path: Path) -> Matrix:
    layout = find_layout(path, start=2)
    with opened_text(path) as text:
        lines = lines_of(text, MOST_PREAMBLE)
        sizes = [int(n) for n in re.findall(r"\d{1,12}", list(islice(lines, 2))[-1])]
        if len(sizes) not in (2, 4):
            raise InputError("Line 2 of a GCT file must give its size. Save the file again.")
        genes, samples, described, annotated = [*sizes, 1, 0][:4]
        check_size(genes, samples)
        facts = [split(line, layout.separator) for line in islice(lines, 1, 1 + annotated)]
    names, first = layout.header, 1 + described
    symbols = [n for n in range(first) if names[n:] and name_key(names[n]).endswith("genesymbol")]
    fields = [field for field in range(first, len(names)) if names[field]]
    if len(fields) == samples:
        ids, values = read_values(
            path, replace(layout, skip=layout.skip + annotated), symbols[:1] or [0], fields
        )
    if len(fields) != samples or len(ids) != genes:
        raise InputError(
            f"Line 2 promises {genes:,} rows and {samples:,} samples, and the table has others. "
            "It may be cut off: download it again, or mend line 2."
        )
    columns = [names[field] for field in fields]
    table = pd.DataFrame(
        {"sample": pd.Series(columns)} | {row[0]: pd.Series(row[first:]) for row in facts}
    )
    tables = {path: table[:samples].fillna("")} if facts else {}
    return Matrix(names[0], ids[:, 0].tolist(), columns, values, repeats=True, tables=tables)
