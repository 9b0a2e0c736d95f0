"""Values that come with tables of their genes and samples: AnnData, and Bioconductor's classes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.errors import InputError, examples
from oncograph.io.clinical import table_from_frame
from oncograph.io.frames import as_text, with_index_columns
from oncograph.io.geo import genes_of_probes
from oncograph.io.limits import check_size
from oncograph.io.matrices.columns import id_column
from oncograph.io.matrices.frames import first_rows
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import Array
from oncograph.vocabulary.cells import PREFERRED_UNITS


def unit_rank(name: str) -> int:
    """Lowest for the name of a layer or an assay in the most useful unit."""
    places = (place for place, word in enumerate(PREFERRED_UNITS) if word in name.lower())
    return next(places, len(PREFERRED_UNITS))


def _ids(frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The index, and the ids: the same, unless it holds numbers and a column holds names."""
    table = with_index_columns(frame)
    label = id_column(table.columns.tolist(), first_rows(table))
    index, ids = (cells.tolist() for _, cells in as_text(table.iloc[:, [0, label]]).items())
    return index, ids


def annotated_matrix(
    values: Array, genes: pd.DataFrame, samples: pd.DataFrame, source: Path, notes: list[str]
) -> Matrix:
    """`values` is (genes, samples). The table of samples becomes a clinical table."""
    rows = _ids(genes)[1]
    index, ids = _ids(samples)
    columns = ids if all(ids) and len(set(ids)) == len(ids) else index
    named = samples.set_axis(pd.Index(columns, name="sample"))
    tables = {source: table_from_frame(named, turn=False)} if samples.shape[1] else {}
    values = np.array(values, np.float32)
    return Matrix("", rows, columns, values, repeats=True, tables=tables, notes=tuple(notes))


def with_genes_of_probes(genes: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """An array's table of features, indexed by the genes that it gives for its probes."""
    found = genes_of_probes(as_text(genes))
    if found is None or any(str(name).startswith("ENSG") for name in genes.index[:100]):
        return genes
    notes.append(f"Genes are named by the features' column {found.name!r}.")
    return pd.DataFrame(index=pd.Index(found, name="gene"))


def _holds_expression(data: Any) -> bool:
    """Whether `X` is filled, and not scaled over all samples, test patients included, by scanpy."""
    if data.X is None or (sparse.issparse(data.X) and not data.X.nnz):
        return False
    return not {"mean", "std"} <= set(data.var)


def matrix_from_anndata(data: Any, source: Path) -> Matrix:
    """`X`, or else the most useful layer, with `obs` as the clinical table named `source`."""
    check_size(*data.shape)
    data = data.to_memory() if data.isbacked else data
    layers, values, notes = [name for name in data.layers if name], data.X, []
    if layers and not _holds_expression(data):
        layer = min(layers, key=unit_rank)
        values = data.layers[layer]
        notes.append(f"Took the layer {layer!r}, since X is empty or scaled.")
    elif layers:
        notes.append(f"Took X, and passed over the layers {examples(layers)}.")
    if values is None:
        raise InputError("It has no values in X or in a layer. Save it again with them.")
    values = values.toarray() if sparse.issparse(values) else np.asarray(values)
    return annotated_matrix(values.T, data.var, data.obs, source, notes)


def read_h5ad(path: Path) -> Matrix:
    try:
        import anndata
    except ImportError as error:
        raise InputError("An h5ad file needs anndata. Install oncograph's `h5ad` extra.") from error
    try:
        outline = anndata.read_h5ad(path, backed="r")
        outline.file.close()
        check_size(*outline.shape)
        data = anndata.read_h5ad(path)
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"It cannot be read as AnnData ({error}). Save it again.") from error
    return matrix_from_anndata(data, path)
