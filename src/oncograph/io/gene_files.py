"""Gene lists and HGNC's table of names."""

import re
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.cells import printable
from oncograph.io.streams import WHOLE_TABLE, lines_of, opened_text
from oncograph.io.tables import read_columns

MOST_LINES = 1_000_000
# Each column's heading in the complete set, then in a custom download.
_HGNC_COLUMNS = {
    "symbol": ("symbol", "approvedsymbol"),
    "entrez": ("entrezid", "ncbigeneid"),
    "ensembl": ("ensemblgeneid",),
    "previous": ("prevsymbol", "previoussymbols"),
}


def is_gmt(path: Path) -> bool:
    return ".gmt" in map(str.lower, path.suffixes)


def read_gene_lists(path: Path) -> dict[str, list[str]]:
    """The sets of a GMT file, or a plain list as one set named after its file."""
    with opened_text(path, sample=WHOLE_TABLE) as text:
        lines = [s for line in lines_of(text, MOST_LINES) if (s := line.strip()) and s[0] != "#"]
    if is_gmt(path):
        rows = [[printable(cell) for cell in line.split("\t")] for line in lines]
        sets = {row[0]: [gene for gene in row[2:] if gene] for row in rows}
    else:
        sets = {path.name.split(".")[0]: re.findall(r'[^\s,;"]+', "\n".join(lines))}
    if not any(sets.values()):
        raise InputError(f"{path}: It lists no gene. Give one gene a line, or a tabbed GMT file.")
    return sets


def write_gene_lists(path: Path, sets: dict[str, list[str]]) -> None:
    """As a GMT file."""
    lines = ("\t".join([name, "na", *genes]) + "\n" for name, genes in sets.items())
    path.write_text("".join(lines), encoding="utf-8")


def read_hgnc(path: Path) -> pd.DataFrame:
    """Columns `symbol`, `entrez`, `ensembl` and `previous`, with lists joined by `|`."""
    table = read_columns(path, _HGNC_COLUMNS, "Give hgnc_complete_set.txt from genenames.org.")
    return table.replace(r",\s*", "|", regex=True)
