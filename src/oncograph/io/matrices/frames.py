"""A matrix from a DataFrame, whose cells may be numbers, text or a mixture."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from oncograph.errors import InputError, examples
from oncograph.io.cells import SPACED_GROUP, names_a_trait, uses_decimal_comma
from oncograph.io.frames import as_text, cell_text, with_index_columns
from oncograph.io.limits import check_size
from oncograph.io.matrices.columns import NUMBER, Rows, assemble, find_columns, require_values
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import Array
from oncograph.vocabulary.cells import MISSING

_PLAIN_NUMBER = r"(?i)[+-]?((\d+{mark}?\d*|{mark}\d+)(e[+-]?\d+)?|inf(inity)?)"
_HEAD_ROWS = 20


def first_rows(table: pd.DataFrame) -> Rows:
    cells = table.iloc[:_HEAD_ROWS].to_numpy(object)
    return [list(map(cell_text, row)) for row in np.where(pd.isna(cells), "", cells)]


def _parse(table: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Columns of text as numbers; where a cell holds words; and where it could not be read."""
    columns = [pa.chunked_array(pa.array(c.astype("string[pyarrow]"))) for _, c in table.items()]
    chunks = [chunk.cast(pa.large_string()) for column in columns for chunk in column.chunks]
    cells = compute.utf8_trim_whitespace(pa.concat_arrays(chunks)).fill_null("")
    cells = compute.replace_substring_regex(cells, SPACED_GROUP, r"\1")
    commas = cells.filter(compute.match_substring(cells, ","))
    mark = "," if uses_decimal_comma(pd.Series(commas[:5000].to_pylist(), dtype=str)) else "."
    plain = compute.match_substring_regex(cells, f"^({_PLAIN_NUMBER.format(mark=f'[{mark}]')})$")
    numbers = compute.replace_substring(cells.filter(plain), mark, ".").cast(pa.float32())

    rest, is_plain = cells.filter(compute.invert(plain)), np.asarray(plain)
    missing = compute.or_(
        compute.is_in(compute.utf8_lower(rest), pa.array(MISSING, pa.large_string())),
        compute.match_substring_regex(rest, r"^\[.*\]$"),
    )
    values, unread = np.full(len(cells), np.nan, np.float32), np.zeros(len(cells), bool)
    values[is_plain], unread[~is_plain] = numbers, ~np.asarray(missing)
    is_word = unread.copy()
    is_word[~is_plain] &= ~np.asarray(compute.match_substring_regex(rest, f"^({NUMBER})$"))
    values, is_word, unread = (a.reshape(table.shape, order="F") for a in (values, is_word, unread))
    return values, is_word, unread


def _read_cells(table: pd.DataFrame) -> tuple[Array, Array, Array]:
    """As `_parse`, for columns of any type."""
    numeric = np.array([kind.kind in "iuf" for kind in table.dtypes])
    is_word, unread = np.zeros(table.shape, bool), np.zeros(table.shape, bool)
    values = np.empty(table.shape, np.float32)
    values[:, numeric] = table.loc[:, numeric].to_numpy(np.float32, na_value=np.nan)
    if not numeric.all():
        values[:, ~numeric], is_word[:, ~numeric], unread[:, ~numeric] = _parse(
            table.loc[:, ~numeric]
        )
    return values, is_word, unread


def _lines_of_text(values: Array, is_word: Array, headings: list[str]) -> Array:
    """The rows that hold mostly words. Those of a trait may hold few, as an age of `>89`."""
    words, numbers = is_word.sum(axis=1), (~np.isnan(values)).sum(axis=1)
    found = words > numbers
    for line in np.flatnonzero((words > 0) & ~found):
        found[line] = names_a_trait(headings[line])
    return np.asarray(found)


def matrix_from_table(table: pd.DataFrame) -> Matrix:
    """The matrix of a table that has its ids in a column."""
    names = table.columns.tolist()
    columns = find_columns(names, first_rows(table))
    ids = np.array(as_text(table.iloc[:, [columns.label]]).iloc[:, 0], object)
    places = np.array(columns.numbers)
    values, is_word, unread = _read_cells(table.iloc[:, places])
    text_rows = np.zeros(len(ids), bool)
    if unread.any():
        text_columns = _lines_of_text(values.T, is_word.T, [names[n] for n in places])
        texts = sorted([*columns.texts, *places[text_columns]])
        places, values, is_word, unread = (
            whole[..., ~text_columns] for whole in (places, values, is_word, unread)
        )
        columns = replace(columns, texts=texts, numbers=places.tolist())
        text_rows = _lines_of_text(values, is_word, ids.tolist())
        for row, column in np.argwhere(unread & ~text_rows[:, None])[:1]:
            raise InputError(
                f"There is text among the values: {str(table.iat[row, places[column]])[:60]!r} in "
                f"row {ids[row]!r}, column {names[places[column]]!r}. Replace it with a number, "
                "or leave the cell empty."
            )
    kept = ~text_rows & ((ids != "") | ~np.isnan(values).all(axis=1))
    require_values(kept.sum() * len(places))
    facts = as_text(table.iloc[kept, columns.texts])
    matrix = assemble(columns, ids[kept].tolist(), values if kept.all() else values[kept], facts)
    if not text_rows.any():
        return matrix
    note = f"Rows of text, which are not expression: {examples(ids[text_rows], 10)}."
    facts = as_text(table.iloc[text_rows, places].set_axis(ids[text_rows]).T)
    return replace(matrix, column_facts=facts, notes=(*matrix.notes, note))


def matrix_from_frame(frame: pd.DataFrame) -> Matrix:
    """The matrix of a DataFrame, either way round, with ids in its index or in a column."""
    check_size(*frame.shape)
    return matrix_from_table(with_index_columns(frame))
