"""Matrices in Parquet and in AnnData's h5ad."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from oncograph.errors import InputError, examples
from oncograph.io.matrices.matrix import Matrix, check_size, id_column, value_columns


def read_parquet(path: Path) -> pd.DataFrame:
    """With any index that pandas stored as the first column."""
    from pyarrow import parquet

    try:
        size = parquet.read_metadata(path)
        check_size(size.num_rows, size.num_columns)
        table = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"It cannot be read as Parquet ({error}). Save it again.") from error
    if (
        table.index.name is None
        and table.index.dtype.kind in "iu"
        and table.select_dtypes(exclude="number").shape[1]
    ):
        return table.rename(columns=str)  # the index only numbers the rows
    ids = pd.DataFrame({table.index.name or "": table.index}, table.index)
    return pd.concat([ids, table], axis=1).rename(columns=str)


def read_parquet_matrix(path: Path) -> Matrix:
    table = read_parquet(path)
    names, body = table.columns.tolist(), table[:20].to_numpy().astype(str).tolist()
    label = id_column(names, body)
    values = table.iloc[:, value_columns(names, body, label)]
    if len(text := values.select_dtypes(exclude="number").columns):
        raise InputError(f"There is text among the values, in {examples(text)}. Drop such columns.")
    rows = table.iloc[:, label].astype(str).tolist()
    return Matrix(
        names[label], rows, values.columns.tolist(), values.to_numpy(np.float32, na_value=np.nan)
    )


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), "").astype(str).reset_index(drop=True)


def read_h5ad(path: Path) -> Matrix:
    """`X`, with `obs` as a clinical table."""
    try:
        import anndata
    except ImportError as error:
        raise InputError("An h5ad file needs anndata. Install oncograph's `h5ad` extra.") from error
    try:
        outline = anndata.read_h5ad(path, backed="r")
        outline.file.close()
        check_size(*outline.shape)
        data = anndata.read_h5ad(path)
        values = data.X[:]
    except (OSError, KeyError, TypeError) as error:
        raise InputError(f"It has no readable matrix X ({error}). Save it again.") from error
    values = values.toarray() if sparse.issparse(values) else values
    samples = data.obs_names.tolist()
    facts = as_text(data.obs.reset_index(names="sample", allow_duplicates=True))
    return Matrix(
        "",
        data.var_names.tolist(),
        samples,
        np.asarray(values, np.float32).T,
        repeats=True,
        tables={path: facts} if data.obs.shape[1] else {},
    )
