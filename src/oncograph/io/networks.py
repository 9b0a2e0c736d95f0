"""Gene networks as edge lists."""

import re
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, about
from oncograph.graph.network import GeneNetwork
from oncograph.io.cells import known_text, name_key, to_numbers
from oncograph.io.delimited import column_names, find_layout, read_rows

_END = r"(gene|protein|node|symbol|interactor|entrez|item)(id|name|symbol)?[12ab]?"
_HEADINGS = re.compile(rf"{_END}|source|target|from|to|tf|regulator")
_TARGETS = ("target", "to")
_WEIGHTS = ("combinedscore", "score", "weight", "confidence", "lls")


def read_edge_list(path: Path) -> GeneNetwork:
    """Read two columns of genes and an optional confidence, with or without a header.

    The network is directed if a column is headed `target` or `to`, or if it is TRRUST's.
    """
    layout = find_layout(path)
    rows = read_rows(path, layout)
    keys = [name_key(name) for name in column_names(layout)]
    ends = [place for place, key in enumerate(keys) if _HEADINGS.fullmatch(key)][:2]
    named_weights = [keys.index(name) for name in _WEIGHTS if name in keys]
    # An unrecognised header becomes an edge between two names that match no gene.
    if len(ends) == 2 or named_weights:
        rows = rows.iloc[1:]
    if len(ends) < 2:
        ends = [0, 2] if ".sif" in path.suffixes and layout.width > 2 else [0, 1]
    rows = rows[known_text(rows[ends[0]]).notna() & known_text(rows[ends[1]]).notna()]
    with about(path):
        if rows.empty:
            raise InputError("It lists no edge. Give two genes on each row.")
        weight = None
        if named_weights or (layout.width == 3 and ends == [0, 1]):
            weight = _confidence(rows[named_weights[0] if named_weights else 2])
    # TRRUST has no header, but says in its third column what the first gene does to the second.
    regulates = layout.width > 2 and rows[2].str.lower().isin(("activation", "repression")).any()
    if keys[ends[0]] in _TARGETS:
        ends.reverse()
    directed = bool(regulates or keys[ends[1]] in _TARGETS)
    return GeneNetwork.from_edges(rows[ends[0]], rows[ends[1]], weight, path.name, directed)


def _confidence(cells: pd.Series) -> pd.Series | None:
    """The size of each weight, since its sign only says activation or repression."""
    numbers = to_numbers(cells).abs()
    return numbers.fillna(0) if numbers.notna().mean() > 0.5 else None
