"""Which columns of a table hold its ids, its values and its text, judged by its first rows."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key, name_keys
from oncograph.io.matrices.matrix import Matrix
from oncograph.stats.outcome import Array
from oncograph.vocabulary import cells as words
from oncograph.vocabulary.samples import OWNER_HEADING

# With a decimal point or comma, and perhaps with marks between thousands.
_GROUPED = "\\d{1,3}([., \u00a0\u202f]\\d{3})+"
NUMBER = rf"(?i)[+-]?(({_GROUPED}|\d+)([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|[+-]?inf(inity)?"
_is_number = re.compile(NUMBER).fullmatch
# Float32 would round a date such as 20110915, or a long id.
_is_long_code = re.compile(r"\d{8,}(\.0)?").fullmatch
_is_date = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4}\b.*").fullmatch
_NOT_VALUES = words.GENE_IDS | words.SAMPLE_IDS | words.GENE_ANNOTATIONS

Rows = list[list[str]]


@dataclass(frozen=True)
class Columns:
    """The headings, and the places among them of the ids, the text and the values."""

    names: list[str]
    label: int
    texts: list[int]
    numbers: list[int]


def _known_cells(body: Rows, place: int) -> list[str]:
    cells = (row[place] for row in body if place < len(row))
    return [cell for cell in cells if cell.lower() not in words.MISSING]


def _are_distinct(cells: list[str]) -> bool:
    return len(set(cells)) > 0.75 * len(cells)


def _could_be_names(cells: list[str]) -> bool:
    are_words = not any(_is_number(cell) or _is_date(cell) for cell in cells[:5])
    return are_words and _are_distinct(cells)


def _heads_samples(key: str) -> bool:
    return key in words.SAMPLE_IDS or bool(OWNER_HEADING.fullmatch(key))


def id_column(names: list[str], body: Rows) -> int:
    """The first column, unless it only numbers the rows or holds a trait, and another has ids."""
    keys, first = name_keys(names), _known_cells(body, 0)
    are_words = not all(map(_is_number, first)) and keys[0] not in words.PROBE_CLASS
    if keys[0] in words.GENE_IDS or (are_words and _are_distinct(first)):
        return 0
    # A column headed `name` is as likely a patient's as a gene's, and one headed `id` too.
    of_genes = [n for n, key in enumerate(keys) if key in words.GENE_IDS and key != "name"]
    of_samples = [n for n, key in enumerate(keys) if _heads_samples(key)]
    if 0 in of_samples and keys[0] != "id":
        return 0
    for place in (*of_genes, *of_samples, *(n for n, key in enumerate(keys) if key == "name")):
        if _known_cells(body, place):
            return place
    are_ids = _are_distinct(first) and not any("." in cell for cell in first)
    if are_ids and keys[0] not in words.ROW_NUMBERS:
        return 0
    others = (n for n in range(1, min(len(keys), 50)) if keys[n] not in words.GENE_ANNOTATIONS)
    return next((n for n in others if _could_be_names(_known_cells(body, n))), 0)


def _holds_text(body: Rows, place: int) -> bool:
    # Two cells settle nearly every column of a wide table. Text further in is met on reading.
    ends = [row[place] for row in (body[0], body[-1]) if place < len(row)]
    if all(_is_number(cell) and not _is_long_code(cell) for cell in ends):
        return False
    cells = _known_cells(body, place)
    mostly_words = 2 * sum(not _is_number(cell) for cell in cells) > len(cells)
    return mostly_words or (bool(cells) and all(map(_is_long_code, cells)))


def find_columns(names: list[str], body: Rows) -> Columns:
    label, texts, numbers = id_column(names, body), list[int](), list[int]()
    for place, key in enumerate(name_keys(names) if body else []):
        is_row_number = place < label and (key in words.ROW_NUMBERS or key == "1")  # readr's ...1
        if place == label or is_row_number or not (names[place] or _known_cells(body, place)):
            continue
        (texts if key in _NOT_VALUES or _holds_text(body, place) else numbers).append(place)
    if not all(names[place] for place in numbers):
        raise InputError("A column of values has no name. Give each one in the header.")
    require_values(len(numbers))
    return Columns(names, label, texts, numbers)


def require_values(count: int) -> None:
    if not count:
        raise InputError("It holds no values. Give a matrix of genes by samples.")


def _without_controls(matrix: Matrix) -> Matrix:
    """NanoString lists its spiked and its negative probes among the genes."""
    heading = next((name for name in matrix.row_facts if name_key(name) in words.PROBE_CLASS), None)
    if heading is None:
        return matrix
    kept = matrix.row_facts[heading].str.lower().str.startswith(words.GENE_PROBES).to_numpy(bool)
    if kept.all() or not kept.any():
        return matrix
    rows = pd.Series(matrix.rows)
    note = f"Left out NanoString's control probes: {examples(rows[~kept])}."
    return replace(
        matrix,
        rows=rows[kept].tolist(),
        values=matrix.values[kept],
        row_facts=matrix.row_facts[kept].reset_index(drop=True),
        notes=(*matrix.notes, note),
    )


def _with_entrez(symbols: list[str], facts: pd.DataFrame) -> list[str]:
    """cBioPortal's symbols may be blank or repeated; its Entrez id then tells the gene."""
    names = ["" if symbol.lower() in words.MISSING else symbol for symbol in symbols]
    keys = name_keys(list(facts))
    if "entrezgeneid" not in keys:
        return names
    repeated = pd.Index(names).duplicated(keep=False)
    for row, entrez in enumerate(facts.iloc[:, keys.index("entrezgeneid")].tolist()):
        if (repeated[row] or not names[row]) and entrez.lstrip("0").isdigit():
            names[row] = f"{names[row] or '?'}|{entrez}"
    return names


def assemble(columns: Columns, rows: list[str], values: Array, facts: pd.DataFrame) -> Matrix:
    """The matrix of a table's ids, values and text."""
    names, notes = columns.names, list[str]()
    corner, keys = names[columns.label], name_keys(names[:2])
    if name_key(corner) == "hugosymbol":
        rows = _with_entrez(rows, facts)
    # Symbols that were added to probes or to other ids leave gaps and repeats.
    annotated = columns.label > 0 and name_key(corner) in words.GENE_IDS
    repeats = annotated or name_key(corner) == "hugosymbol" or keys == ["name", "description"]
    if repeats:
        rows = ["" if name.lower() in words.MISSING else name for name in rows]
    elif "" in rows:
        first = values[rows.index("")][:3]
        raise InputError(f"A row of values has no id: {examples(first)}. Name it or delete it.")
    if columns.label:
        notes.append(f"The rows are named by column {columns.label + 1}, {corner!r}.")
    if texts := [name for name in facts if name_key(name) not in _NOT_VALUES]:
        notes.append(f"Columns of text, which are not expression: {examples(texts, 10)}.")
    headings = [names[place] for place in columns.numbers]
    matrix = Matrix(corner, rows, headings, values, repeats, notes=tuple(notes), row_facts=facts)
    return _without_controls(matrix)
