"""The genes that a file names: a list, a table with a column of genes, or another matrix."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.gene_rows import gene_share
from oncograph.cohort.genes import GeneTable, read_gene_sets, shipped_table
from oncograph.cohort.new_patients import read_patients
from oncograph.errors import InputError, about
from oncograph.io.cells import name_key
from oncograph.io.gene_files import is_gmt
from oncograph.io.streams import first_line
from oncograph.io.tables import is_text, read_table

GENE_HEADINGS = (
    *("gene", "genes", "symbol", "genesymbol", "genename", "hgncsymbol", "hugosymbol"),
    *("geneid", "ensembl", "ensemblid", "ensemblgeneid", "entrez", "entrezid", "entrezgeneid"),
    *("feature", "name", "id", "x"),
)
# No list or table of genes is larger. A matrix may be.
_MOST_TABLE_BYTES = 5_000_000


def gene_column(table: pd.DataFrame, genes: GeneTable) -> int | None:
    """The place of the column that holds genes, by its content or else by its heading."""
    shares = [gene_share([name, *map(str, table[name].dropna())], genes) for name in table]
    if max(shares) > 0.3:
        return int(np.argmax(shares))
    keys = [name_key(name) for name in table]
    return next((keys.index(heading) for heading in GENE_HEADINGS if heading in keys), None)


def _is_plain_list(path: Path) -> bool:
    """One line of genes, or one gene a line."""
    if not (path.is_file() and is_text(path)) or path.stat().st_size > _MOST_TABLE_BYTES:
        return False
    try:
        table = read_table(path)
    except InputError:
        return bool(first_line(path))
    return bool(table.empty or table.shape[1] == 1)


def _genes_of_table(path: Path, genes: GeneTable) -> list[str]:
    if not path.is_file() or path.stat().st_size > _MOST_TABLE_BYTES:
        return []
    table = read_table(path)
    if (place := gene_column(table, genes)) is None:
        return []
    names = table.iloc[:, place].dropna().str.strip().tolist()
    if genes.knows(heading := table.columns[place]):  # there is no header
        names.insert(0, heading)
    with about(path):
        genes.require_human(names)
    return genes.names(names)


def read_genes(
    path: str | Path, gene_table: GeneTable | None = None, platform: str | Path | None = None
) -> list[str]:
    """Read the genes to which a model is to be limited, for its parameter `gene_list`.

    Parameters
    ----------
    path : str or Path
        A list of genes, a GMT file, a table with a column of genes, or an expression matrix in any
        form that `read_cohort` takes. Of a matrix only the genes' names are used.
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped table of gene ids.
    platform : path or str, optional
        A GEO platform, or a table that maps a matrix's probes to genes.

    Returns
    -------
    list of str
        Each gene once, named as `read_cohort` names it.
    """
    path, genes = Path(path), gene_table or shipped_table()
    if is_gmt(path) or _is_plain_list(path):
        names = [name for listed in read_gene_sets(path, genes).values() for name in listed]
    else:
        try:
            matrix = read_patients(path, covariates=[], gene_table=genes, platform=platform)
            names = matrix.columns.tolist()
        except InputError:
            if not (names := _genes_of_table(path, genes)):
                raise
    return [name for name in dict.fromkeys(names) if name and name_key(name) not in GENE_HEADINGS]
