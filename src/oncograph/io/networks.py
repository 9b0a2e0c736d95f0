"""Edge lists: plain ones, and those of STRING, GeneMANIA, HumanNet, BioGRID and OmniPath."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from oncograph.errors import InputError, about
from oncograph.graph.network import GeneNetwork
from oncograph.io.cells import known_text, name_key, to_numbers
from oncograph.io.delimited import Layout, column_names, find_layout, read_batches, split
from oncograph.io.sif import is_sif, read_sif
from oncograph.io.tables import read_columns
from oncograph.stats.outcome import Array

MOST_EDGES = 100_000_000

_END = r"(gene|protein|node|symbol|interactor|entrez|item)(id|name|symbol)?[12ab]?"
_HEADINGS = re.compile(rf"{_END}|source|target|from|to|tf|regulator")
_TARGETS = ("target", "to", "targetgenesymbol")
_WEIGHTS = ("combinedscore", "score", "weight", "confidence", "lls")
# BioGRID's Entrez ids keep other species' genes from passing for human ones. Its scores come from
# many assays, and cannot be compared.
_BIOGRID = ("entrezgeneinteractora", "entrezgeneinteractorb")
_OMNIPATH = ("sourcegenesymbol", "targetgenesymbol")


@dataclass(frozen=True)
class _Columns:
    ends: list[int]
    weight: list[int]
    has_header: bool
    directed: bool


def _padded(rows: list[list[str]], width: int) -> pd.DataFrame:
    """Short rows are filled up with empty cells, and long ones are cut."""
    return pd.DataFrame([(row + [""] * width)[:width] for row in rows], columns=range(width))


def _columns(layout: Layout) -> _Columns:
    keys = [name_key(name) for name in column_names(layout)]
    for names in (_BIOGRID, _OMNIPATH):
        if set(names) <= set(keys):
            return _Columns([keys.index(name) for name in names], [], True, names == _OMNIPATH)
    ends = [place for place, key in enumerate(keys) if _HEADINGS.fullmatch(key)][:2]
    weight = [keys.index(name) for name in _WEIGHTS if name in keys][:1]
    # An unrecognised header over two columns becomes an edge between names that match no gene.
    has_header, ends = len(ends) == 2 or bool(weight), ends if len(ends) == 2 else [0, 1]
    if not weight and layout.width == 3 and ends == [0, 1]:
        weight = [2]
    rows = _padded([layout.header, *layout.body], layout.width)
    if set(weight) & set(ends):
        raise InputError("It lacks a column of genes. Give two genes on each row, then any weight.")
    if weight:
        numbers = to_numbers(rows[weight[0]])
        weight = weight if numbers[int(has_header) :].notna().mean() >= 0.5 else []
        has_header |= bool(weight and np.isnan(numbers[0]) and rows[weight[0]][0])
    # TRRUST has no header, but says in its third column what the first gene does to the second.
    regulates = (
        2 in rows and rows[2].astype(str).str.lower().isin(("activation", "repression")).any()
    )
    if keys[ends[0]] in _TARGETS:
        ends.reverse()
    return _Columns(ends, weight, has_header, bool(regulates or keys[ends[1]] in _TARGETS))


def _read_edges(path: Path, layout: Layout, columns: _Columns) -> GeneNetwork:
    """Ids become numbers batch by batch, so that millions of rows are never held as text."""
    nodes: dict[str, int] = {}
    parts: list[list[Array]] = []
    short: list[list[str]] = []

    def numbered(cells: pa.Array) -> Array:
        coded = cells.dictionary_encode()
        known = [nodes.setdefault(name, len(nodes)) for name in coded.dictionary.to_pylist()]
        return np.asarray(np.array(known, np.int32)[coded.indices.to_numpy()])

    def take_short_row(text: str) -> bool:
        short.append(split(text, layout.separator))
        return True

    layout, edges = replace(layout, skip=layout.skip - (not columns.has_header)), 0
    for batch in read_batches(path, layout, columns.ends, columns.weight, take_short_row):
        if (edges := edges + len(batch)) > MOST_EDGES:
            raise InputError(f"It has over {MOST_EDGES:,} edges. Keep the strongest.")
        weights = batch[2].fill_null(0).to_numpy() if columns.weight else np.ones(len(batch), "f4")
        parts.append([numbered(batch[0]), numbered(batch[1]), weights])
    rest = _padded(short, layout.width)
    weights = (
        to_numbers(rest[columns.weight[0]]).fillna(0) if columns.weight else np.ones(len(rest))
    )
    parts.append(
        [
            *(numbered(pa.array(rest[n], pa.string())) for n in columns.ends),
            np.asarray(weights, "f4"),
        ]
    )
    source, target, weight = map(np.concatenate, zip(*parts, strict=True))
    # The sign of a weight only says activation or repression.
    network = GeneNetwork(path.name, list(nodes), source, target, np.abs(weight), columns.directed)
    return network.renamed(known_text(pd.Series(network.genes, dtype=object)))


def _beside(path: Path, pattern: str) -> Path | None:
    return max(path.parent.glob(pattern), default=None)


def _string_names(path: Path, network: GeneNetwork) -> GeneNetwork:
    if not (info := _beside(path, "9606.protein.info*")):
        raise InputError(
            "It names proteins, and STRING's 9606.protein.info file gives their genes. Put that "
            "file beside this one, or use --network string."
        )
    headings = {"protein": ("stringproteinid", "proteinexternalid"), "gene": ("preferredname",)}
    genes = dict(read_columns(info, headings, "Download it again.").to_numpy())
    return network.renamed([genes.get(name, name) for name in network.genes])


def _genemania_names(mappings: Path, network: GeneNetwork) -> GeneNetwork:
    """Most of its nodes are Ensembl genes. The others get their symbols."""
    headings = {"node": ("preferredname",), "symbol": ("name",), "kind": ("source",)}
    table = read_columns(mappings, headings, "Download it again.")
    table = table[table.kind.isin(("Gene Name", "Name")) & ~table.node.str.startswith("ENS")]
    genes = dict(zip(table.node, table.symbol, strict=True))
    return network.renamed([genes.get(name, name) for name in network.genes])


def _without_complexes(network: GeneNetwork) -> GeneNetwork:
    """OmniPath joins a complex's genes with underscores. Each gets the complex's edges."""
    members = pd.Series(network.genes).str.split("_").to_numpy()
    table = pd.DataFrame({"source": members[network.source], "target": members[network.target]})
    table = table.explode("source").explode("target")
    return GeneNetwork.from_edges(table.source, table.target, None, network.name, directed=True)


def read_edge_list(path: Path) -> GeneNetwork:
    """Read two columns of genes and an optional confidence, with or without a header.

    The network is directed if a column is headed `target` or `to`, or if it is TRRUST's.
    """
    with about(path):
        if is_sif(path):
            network, keys = read_sif(path), []
        else:
            layout = find_layout(path)
            network = _read_edges(path, layout, _columns(layout))
            keys = [name_key(name) for name in layout.header]
        if not len(network.source):
            raise InputError("It lists no edge. Give two genes on each row.")
        if network.genes[-1].startswith("9606.ENSP"):
            return _string_names(path, network)
        if keys[:1] == ["genea"] and (mappings := _beside(path, "identifier_mappings*")):
            return _genemania_names(mappings, network)
        return _without_complexes(network) if _OMNIPATH[0] in keys else network
