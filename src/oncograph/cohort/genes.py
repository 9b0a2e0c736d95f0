"""One id space for genes: the current symbol, or the gene's own id where it is not known."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.errors import InputError, about, examples
from oncograph.graph.network import GeneNetwork
from oncograph.io.gene_files import read_gene_lists, read_hgnc
from oncograph.io.networks import read_edge_list
from oncograph.io.public.names import on_disk
from oncograph.stats.outcome import Array
from oncograph.vocabulary.genes import COMPOUND_IDS

# What follows an Ensembl gene id.
_VERSION = re.compile(r"\.(?<=[Gg]\d{11}\.)\d+")
_OTHER_SPECIES = re.compile(
    r"(\d+\.)?ENS[A-Z]{3}[GTP]\d{11}|FBgn\d|WBGene\d|Y[A-P][LR]\d{3}[WC]|AT\dG\d{5}"
)
_RODENT_CASE = re.compile(r"[A-Z][a-z0-9-]*[a-z][a-z0-9-]*")
_CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]

# How sure a match is. Of several ids for one gene, the surest takes the gene's name.
CURRENT, FORMER, UNKNOWN = range(3)


def _key(identifier: str) -> str:
    """R and some databases turn the hyphens of symbols into dots or underscores."""
    return identifier.upper().replace("_", "-").replace(".", "-")


class GeneTable:
    """Rows of `symbol`, `entrez`, `ensembl`, `previous`, `chromosome` and `start`, as text."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows

    def __deepcopy__(self, memo: object) -> "GeneTable":
        # It never changes, so the clones of an estimator can share it.
        return self

    def __getstate__(self) -> dict[str, pd.DataFrame]:
        # Without its lookups, a table is small to send and always hashes alike.
        return {"rows": self.rows}

    def _lookup(self, column: str) -> dict[str, str]:
        """Each id in a column to its symbol. An id that fits two genes names neither."""
        cells = _key("\n".join(self.rows[column].tolist())).split("\n")
        pairs = [
            (key, symbol)
            for ids, symbol in zip(cells, self.rows.symbol.tolist(), strict=False)
            if ids
            for key in (ids.split("|") if "|" in ids else (ids,))
        ]
        lookup = dict(pairs)
        if len(lookup) < len(pairs):
            lookup |= {key: "" for key, symbol in pairs if lookup[key] != symbol}
        return lookup

    def _by(self, column: str) -> dict[str, str]:
        """A file has one kind of id, so each lookup is built only once it is needed."""
        if column not in self._lookups:
            self._lookups[column] = self._lookup(column)
        return self._lookups[column]

    @cached_property
    def _lookups(self) -> dict[str, dict[str, str]]:
        return {}

    def matches(self, identifiers: Iterable[str]) -> list[tuple[int, str]]:
        """How sure each match is, and the gene's name. All ids are cleaned as one text."""
        lines = [identifier.strip().replace("\n", " ") for identifier in identifiers]
        text = _VERSION.sub("", "\n".join(lines))
        found = map(self._match, text.split("\n")[: len(lines)], _key(text).split("\n"))
        return [
            self._match_compound(name) if sure == UNKNOWN and not name.isalnum() else (sure, name)
            for sure, name in found
        ]

    def _match(self, own: str, key: str) -> tuple[int, str]:
        if "|" in own:
            # In `SYMBOL|entrez` the number is the stabler half.
            sureness, name = min(self.matches(own.split("|")[::-1]), key=lambda part: part[0])
            return sureness, own if sureness == UNKNOWN else name
        column = "ensembl" if key.startswith("ENSG0") else "entrez" if key.isdigit() else "symbol"
        if name := self._by(column).get(key, ""):
            return CURRENT, name
        if column == "symbol" and (name := self._by("previous").get(key, "")):
            return FORMER, name
        return UNKNOWN, own

    def _match_compound(self, own: str) -> tuple[int, str]:
        """A symbol beside an Ensembl or Entrez id, as in `TP53 (7157)`."""
        for parts in filter(None, (pattern.fullmatch(own) for pattern in COMPOUND_IDS)):
            by_id, by_symbol = (
                self._match(part, _key(part)) for part in (parts["stable"], parts["symbol"])
            )
            # A bare number may only count repeats, as in R's `TP53.1`, so it must agree.
            is_id = not parts["stable"].isdigit() or own.endswith(")")
            best = min(by_id, by_symbol, key=lambda match: match[0])
            if best[0] != UNKNOWN and (is_id or by_id[1] == by_symbol[1]):
                return best
        return UNKNOWN, own

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(self.rows.symbol)

    def knows(self, identifier: str) -> bool:
        return self.match(identifier)[0] != UNKNOWN

    def match(self, identifier: str) -> tuple[int, str]:
        return self.matches([identifier])[0]

    def names(self, identifiers: Iterable[str]) -> list[str]:
        """Each id's gene. Several ids may give one name."""
        return [name for _, name in self.matches(identifiers)]

    def require_human(self, identifiers: Sequence[str]) -> None:
        sample = identifiers[:: max(len(identifiers) // 500, 1)]
        foreign = [one for one in sample if _OTHER_SPECIES.match(one)]
        # Rodent symbols differ from human ones by their case, and would pass for them.
        rodent = [one for one in sample if _RODENT_CASE.fullmatch(one)]
        if 2 * len(foreign) > len(sample):
            raise InputError(
                f"Its ids, such as {examples(foreign[:2])}, are another species'. Map them to "
                "their human orthologues."
            )
        if (
            len(rodent) > 0.7 * len(sample)
            and sum(sure != UNKNOWN for sure, _ in self.matches(rodent)) >= 10
        ):
            raise InputError(
                f"Its symbols, such as {examples(rodent[:2])}, are written as those of another "
                "species, mouse or rat. Map them to their human orthologues or, if they are human, "
                "write them in capitals."
            )

    def distinct_names(self, identifiers: Sequence[str]) -> tuple[list[str], Array]:
        """A different name for each row of a matrix, and how sure each match is.

        Of several ids for one gene, the others keep their own id. The choice rests on the ids
        alone, so that it depends neither on row order nor on any patient's values.
        """
        matches = self.matches(identifiers)
        names = [name for _, name in matches]
        counts = Counter(names)
        taken = {name for name, count in counts.items() if count == 1}
        claims = [
            (matches[row][0], identifiers[row] != name, identifiers[row], name, row)
            for row, name in enumerate(names)
            if name not in taken
        ]
        for _, _, identifier, name, row in sorted(claims):
            choices = (name, _VERSION.sub("", identifier), identifier)
            names[row] = next((c for c in choices if c not in taken), f"{identifier} (second)")
            taken.add(names[row])
        return names, np.array([sureness for sureness, _ in matches])

    def locate(self, wanted: Sequence[str], available: Sequence[str]) -> Array:
        """Where each wanted gene is among `available`, under any of its ids; -1 if absent."""
        place = pd.Index(available).get_indexer(wanted)
        absent, spare = np.flatnonzero(place < 0), np.setdiff1d(np.arange(len(available)), place)
        if len(absent) and len(spare):
            offered = pd.Index(self.distinct_names([available[i] for i in spare.tolist()])[0])
            found = offered.get_indexer(
                self.distinct_names([wanted[i] for i in absent.tolist()])[0]
            )
            place[absent[found >= 0]] = spare[found[found >= 0]]
        return np.asarray(place)

    def graph_among(
        self,
        network: GeneNetwork,
        genes: Sequence[str],
        degree: float = np.inf,
        *,
        directed: bool = False,
    ) -> sparse.csr_array:
        """The network's strongest edges among `genes`, in their order."""
        adjacency = network.adjacency(
            self.locate(network.genes, genes), len(genes), degree, directed=directed
        )
        if not adjacency.nnz:
            raise InputError(
                f"{network.name}: The network matches no gene pair of the expression data. It has "
                f"{examples(network.genes[-2:])}, and the data {examples(genes[:2])}. Give a "
                "network of human symbols, Ensembl gene ids or Entrez ids."
            )
        return adjacency

    def chromosomal_order(self, genes: Sequence[str]) -> Array:
        """The order of `genes` along chromosomes 1 to 22, X and Y; unplaced genes come last."""
        rows = self.rows.drop_duplicates("symbol").set_index("symbol").reindex(self.names(genes))
        chromosome = rows.chromosome.map({name: n for n, name in enumerate(_CHROMOSOMES)})
        start = pd.to_numeric(rows.start, errors="coerce")
        return np.lexsort((start.fillna(np.inf), chromosome.fillna(np.inf)))


@cache
def shipped_table() -> GeneTable:
    path = Path(__file__).with_name("genes.tsv.gz")
    return GeneTable(pd.read_csv(path, sep="\t", dtype=object, na_filter=False))


def read_gene_table(path: str | Path) -> GeneTable:
    """The shipped gene ids, brought up to date with an HGNC file, which wins where they differ.

    Parameters
    ----------
    path : str or Path
        HGNC's complete set, or the public name "hgnc".

    Returns
    -------
    GeneTable
        For the `gene_table` of the readers and the models.
    """
    newer, shipped = read_hgnc(on_disk(path)), shipped_table().rows
    hgnc = GeneTable(newer)
    names = hgnc.matches(shipped.symbol + "|" + shipped.entrez)
    older = shipped.assign(
        previous=shipped.symbol + "|" + shipped.previous,
        symbol=[
            own if sure == UNKNOWN else new
            for own, (sure, new) in zip(shipped.symbol, names, strict=True)
        ],
    )
    for column in ("entrez", "ensembl", "previous"):
        claimed = hgnc._lookup(column)
        older[column] = [
            "|".join(one for one in ids.split("|") if one and _key(one) not in claimed)
            for ids in older[column]
        ]
    return GeneTable(pd.concat([older, newer], ignore_index=True).fillna(""))


def read_network(
    path: str | Path,
    gene_table: GeneTable | None = None,
    *,
    threshold: float | None = None,
    degree: float | None = None,
) -> GeneNetwork:
    """Read a network, with its genes under the same names as `read_cohort` gives them.

    Parameters
    ----------
    path : str or Path
        An edge list or a database's file, or a public name such as "string".
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped gene ids.
    threshold : float, optional
        Keep the edges of at least this weight. It takes the place of a model's own cut.
    degree : float, optional
        Have a model keep the strongest edges among its genes, about this many for each. It takes
        the place of the model's own cut too.

    Returns
    -------
    GeneNetwork
    """
    if degree is not None and not degree > 0:
        raise InputError("--network-degree takes a number above 0.")
    network, table = read_edge_list(on_disk(path)), gene_table or shipped_table()
    with about(path):
        table.require_human(network.genes)
        if (threshold is not None or degree) and not np.ptp(network.weight):
            raise InputError("Its edges have no weights to choose by. Leave that option out.")
        if threshold is not None:
            if not (strong := network.weight >= np.float32(threshold)).any():
                raise InputError(
                    f"No edge has a weight of {threshold:g}; the largest is "
                    f"{network.weight.max():g}. Lower --network-threshold."
                )
            network, degree = network.only(strong), degree or np.inf
    return replace(network.renamed(table.names(network.genes)), degree=degree)


def read_gene_sets(path: str | Path, gene_table: GeneTable | None = None) -> dict[str, list[str]]:
    """Read a GMT file or a plain gene list, with genes named as `read_cohort` names them.

    Parameters
    ----------
    path : str or Path
        The file, or a public name such as "hallmark".
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped gene ids.

    Returns
    -------
    dict of str to list of str
        Each set's genes.
    """
    table = gene_table or shipped_table()
    sets = read_gene_lists(on_disk(path))
    with about(path):
        table.require_human([gene for genes in sets.values() for gene in genes])
    return {name: list(dict.fromkeys(table.names(genes))) for name, genes in sets.items()}
