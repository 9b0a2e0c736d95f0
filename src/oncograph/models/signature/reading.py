"""From a file of genes and weights to a model."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.weights import gene_weights
from oncograph.errors import InputError, about
from oncograph.io.frames import text_table
from oncograph.io.tables import read_table
from oncograph.models.estimator import Model
from oncograph.models.saving.store import load_model
from oncograph.models.signature.published import PublishedClassifier, PublishedSignature


def _model_beside(path: Path) -> Model | None:
    """A `signature.csv` that is still in its folder can tell whom it has learned from."""
    if path.name == "signature.csv":
        with suppress(InputError):
            return load_model(path.parent)
    return None


def read_signature(
    source: str | Path | pd.DataFrame, *, binary: bool = False, gene_table: GeneTable | None = None
) -> PublishedSignature | PublishedClassifier:
    """Read a published signature, or a `signature.csv`, as a model.

    It scores patients at once, by `assess` or `validate`. `fit` and `compare` keep its weights, and
    learn their common slope and the covariates' effects.

    Parameters
    ----------
    source : str, Path or DataFrame
        A table with a column of genes and one of coefficients or hazard ratios. With the columns
        `centre` and `scale`, the weights are for standardised genes, and otherwise for log values.
    binary : bool, default=False
        Whether the outcome is yes/no, and not survival.
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped table of gene ids.

    Returns
    -------
    estimator

    Raises
    ------
    InputError
        If the genes or their weights cannot be told with certainty.
    """
    if isinstance(source, pd.DataFrame):
        name, table = "a table", text_table(source)
    else:
        try:
            name, table = Path(source).name, read_table(Path(source))
        except InputError as error:
            raise InputError(f"{error} A signature is a table of genes and weights.") from error
    with about("The signature" if isinstance(source, pd.DataFrame) else source):
        weights = gene_weights(name, table, gene_table or shipped_table())
    kind = PublishedClassifier if binary else PublishedSignature
    model = kind(weights=weights, gene_table=gene_table).as_published()
    model.origin = None if isinstance(source, pd.DataFrame) else _model_beside(Path(source))
    return model
