"""Gene-disease tables from DisGeNET, CancerMine and DISEASES."""

from pathlib import Path

import pandas as pd

from oncograph.errors import about
from oncograph.io.tables import choose_columns, read_table

_HEADINGS = {
    "gene": ("geneid", "geneentrezid", "genesymbol", "genenormalized", "gene"),
    "disease": ("diseasename", "cancernormalized", "disease", "cancer"),
}


def read_disease_links(path: Path) -> pd.DataFrame:
    """Columns `gene` and `disease`."""
    table = read_table(path)
    if len(table.columns) > 3 and table.columns[2].startswith("DOID:"):  # DISEASES has no header
        rows = [table.columns[[1, 3]], *table.iloc[:, [1, 3]].to_numpy()]
        return pd.DataFrame(map(list, rows), columns=list(_HEADINGS))
    with about(path):
        return choose_columns(table, _HEADINGS, "Give DisGeNET's or CancerMine's table.")
