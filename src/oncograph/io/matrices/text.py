"""Matrices in delimited text: plain ones, and those of Xena, cBioPortal and Firehose."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from pyarrow import compute

from oncograph.errors import InputError, examples
from oncograph.io.cells import MISSING, name_key
from oncograph.io.delimited import Layout, column_names, read_batches
from oncograph.io.matrices.matrix import Matrix, check_size, id_column, value_columns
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
            [compute.utf8_trim_whitespace(cells) for cells in batch.columns[: len(labels)]]
        )
        block = batch.select(range(len(labels), batch.num_columns)).to_tensor(
            null_to_nan=True, row_major=False
        )
        kept = (text != "").any(axis=1) | ~np.isnan(block.to_numpy()).all(axis=1)
        check_size(rows := len(values) + int(kept.sum()), len(fields))
        # Growing in place spares the second copy that joining blocks would take.
        values.resize((rows, len(fields)), refcheck=False)
        values[rows - kept.sum() :] = block.to_numpy()[kept]
        ids.append(text[kept])
    return np.concatenate(ids), values


def _with_entrez(ids: Array) -> list[str]:
    """cBioPortal's symbols may be blank or repeated; its Entrez id then tells the gene."""
    counts, named = Counter(ids[:, 0]), []
    for symbol, *entrez in ids:
        symbol = "" if symbol.lower() in MISSING else symbol
        if (counts[symbol] > 1 or not symbol) and entrez and entrez[0].lstrip("0").isdigit():
            symbol = f"{symbol or '?'}|{entrez[0]}"
        named.append(symbol)
    return named


def _firehose_columns(layout: Layout) -> tuple[list[int], str] | None:
    """The columns of one quantity, where a second header row names the quantities."""
    keys = [name_key(cell) for cell in layout.body[0]] if layout.body else []
    if quantity := next((name for name in _QUANTITIES if name in keys[1:]), None):
        fields = [field for field, key in enumerate(keys) if field and key == quantity]
        return fields, f"Took the columns of {layout.body[0][fields[0]]}."
    return None


def read_text_matrix(path: Path, layout: Layout) -> Matrix:
    """Read a table with ids in its header and first column, and numbers elsewhere."""
    names, notes = column_names(layout), list[str]()
    keys, label = [name_key(name) for name in names], id_column(names, layout.body)
    if firehose := _firehose_columns(layout):
        fields, layout = firehose[0], replace(layout, skip=layout.skip + 1)
        notes.append(firehose[1])
    else:
        fields = value_columns(names, layout.body, label)
    if keys[label] == "hugosymbol":
        entrez = [field for field, key in enumerate(keys) if key == "entrezgeneid"]
        ids, values = read_values(path, layout, [label, *entrez], fields)
        rows = _with_entrez(ids)
    else:
        ids, values = read_values(path, layout, [label], fields)
        rows = ids[:, 0].tolist()
    repeats = keys[label] == "hugosymbol" or keys[:2] == ["name", "description"] or bool(firehose)
    if "" in rows and not repeats:
        first = values[rows.index("")][:3]
        raise InputError(f"A row of values has no id: {examples(first)}. Name it or delete it.")
    columns = [names[field] for field in fields]
    return Matrix(names[label], rows, columns, values, repeats, notes=tuple(notes))
