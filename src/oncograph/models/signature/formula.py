"""The table of `signature.csv`."""

import numpy as np
import pandas as pd

from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.stats.outcome import Array


def formula_table(
    preprocessor: GenePreprocessor, coefficients: Array, cohorts: list[str]
) -> pd.DataFrame:
    """For a preprocessor with the standard scaling. The heaviest gene comes first.

    Pooled cohorts each get their own two columns, which are empty for a gene that the cohort
    lacks. `centre` and `scale` then repeat those of the cohort with the most genes.
    """
    scalers, genes = preprocessor.scalers_, preprocessor.genes_
    fullest = max(scalers, key=lambda scaler: len(scaler.genes))
    by_suffix = {"": fullest}
    if len(scalers) > 1:
        by_suffix |= {f"_{name}": scaler for name, scaler in zip(cohorts, scalers, strict=True)}
    columns = {"coefficient": pd.Series(coefficients, genes)}
    for suffix, scaler in by_suffix.items():
        columns[f"centre{suffix}"] = pd.Series(scaler.mean, scaler.genes, float)
        columns[f"scale{suffix}"] = pd.Series(scaler.sd, scaler.genes, float)
    table = pd.DataFrame(columns, pd.Index(genes, name="gene")).reset_index()
    heaviest = np.argsort(-np.abs(coefficients), kind="stable")[: np.count_nonzero(coefficients)]
    return table.iloc[heaviest].reset_index(drop=True)
