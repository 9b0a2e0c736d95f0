"""Gene-disease tables from DisGeNET and CancerMine."""

from pathlib import Path

import pandas as pd

from oncograph.io.tables import read_columns

_HEADINGS = {
    "gene": ("geneid", "geneentrezid", "genesymbol", "genenormalized", "gene"),
    "disease": ("diseasename", "cancernormalized", "disease", "cancer"),
}


def read_disease_links(path: Path) -> pd.DataFrame:
    """Columns `gene` and `disease`."""
    return read_columns(path, _HEADINGS, "Give DisGeNET's or CancerMine's table.")
