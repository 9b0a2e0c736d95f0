"""Matrices in delimited text: plain ones, and those of Xena, cBioPortal and Firehose."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from oncograph.io.cells import name_keys
from oncograph.io.delimited import CellError, Layout, column_names, find_layout, read_batches
from oncograph.io.limits import check_size
from oncograph.io.matrices.columns import assemble, find_columns
from oncograph.io.matrices.frames import matrix_from_table
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.streams import WHOLE_TABLE
from oncograph.stats.outcome import Array

# What Firehose's second header row may call a column, the most useful first.
_QUANTITIES = (
    *("normalizedcount", "rpkm", "readspermillionmirnamapped", "rawcount", "rawcounts"),
    *("readcount", "signal", "log2lowessnormalizedcy5cy3collapsedbygenesymbol"),
)


def read_values(
    path: Path,
    layout: Layout,
    labels: list[int],
    fields: list[int],
    take_short_row: Callable[[str], bool] = lambda row: False,
) -> tuple[Array, Array]:
    """The stripped text of the `labels` columns, (rows, labels), and the values of `fields`."""
    ids, values = [np.empty((0, len(labels)), object)], np.empty((0, len(fields)), np.float32)
    for batch in read_batches(path, layout, labels, fields, take_short_row):
        if not batch.num_rows:
            continue
        text = np.column_stack(
            [compute.utf8_trim_whitespace(batch.column(n)) for n in range(len(labels))]
        )
        block = batch.select(range(len(labels), batch.num_columns)).to_tensor(
            null_to_nan=True, row_major=False
        )
        kept = (text[:, 0] != "") | ~np.isnan(block.to_numpy()).all(axis=1)
        check_size(rows := len(values) + int(kept.sum()), len(fields))
        # Growing in place spares the second copy that joining blocks would take.
        values.resize((rows, len(fields)), refcheck=False)
        values[rows - kept.sum() :] = block.to_numpy()[kept]
        ids.append(text[kept])
    return np.concatenate(ids), values


def _read_firehose(path: Path, layout: Layout) -> Matrix | None:
    """The columns of one quantity, where a second header row names the quantities."""
    keys = name_keys(layout.body[0]) if layout.body else []
    quantity = next((name for name in _QUANTITIES if name in keys[1:]), None)
    if quantity is None:
        return None
    fields = [field for field, key in enumerate(keys) if field and key == quantity]
    ids, values = read_values(path, replace(layout, skip=layout.skip + 1), [0], fields)
    names, note = column_names(layout), f"Took the columns of {layout.body[0][fields[0]]}."
    samples = [names[field] for field in fields]
    return Matrix(names[0], ids[:, 0].tolist(), samples, values, repeats=True, notes=(note,))


def _read_cell_by_cell(path: Path) -> Matrix:
    """The slower way, for rows of text and for columns whose text begins far down."""
    layout, batches, rows = find_layout(path, sample=WHOLE_TABLE), [], 0
    for batch in read_batches(path, layout, list(range(layout.width)), []):
        rows += batch.num_rows
        check_size(rows, layout.width)
        batches.append(batch)
    table = pa.Table.from_batches(batches).to_pandas(types_mapper=pd.ArrowDtype)
    return matrix_from_table(table.set_axis(column_names(layout), axis=1))


def read_text_matrix(path: Path, layout: Layout) -> Matrix:
    """Read a table with ids in its header and in one column, and numbers in most others."""
    if firehose := _read_firehose(path, layout):
        return firehose
    columns = find_columns(column_names(layout), layout.body)
    try:
        text, values = read_values(path, layout, [columns.label, *columns.texts], columns.numbers)
    except CellError:
        return _read_cell_by_cell(path)
    facts = pd.DataFrame(text[:, 1:], columns=[columns.names[n] for n in columns.texts], dtype=str)
    return assemble(columns, text[:, 0].tolist(), values, facts)
