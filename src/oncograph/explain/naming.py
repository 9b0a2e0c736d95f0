"""Names for modules of genes, from the Gene Ontology and from where the genes lie."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtrc
from scipy.stats import hypergeom

from oncograph.cohort.genes import shipped_table
from oncograph.explain.gene_sets import membership
from oncograph.stats.outcome import Array

# The p at which a term is a name: 0.05 over some 5,000 terms.
_NAMING_P = 1e-5
_LEAST_OVERLAP, _SHORT_LIST = 3, 30
_ABOUT_AS_WELL = 0.95
# Genes that vary together and lie together usually follow a gain or loss of copies.
_ON_ONE_CHROMOSOME = 0.6


def _ontology(genes: list[str]) -> dict[str, Array]:
    """Each term's genes, by their numbers among `genes`."""
    text = lzma.decompress(Path(__file__).with_name("annotation.gmt.xz").read_bytes()).decode()
    number = {gene: place for place, gene in enumerate(genes)}
    rows = (line.split("\t") for line in text.splitlines())
    return {row[0]: np.array([number[g] for g in row[2:] if g in number], int) for row in rows}


@dataclass(frozen=True)
class Annotation:
    """What is known of a model's genes: `members` is (terms, genes), and `chromosome` (genes,)."""

    terms: list[str]
    members: sparse.csr_array
    chromosome: Array

    @classmethod
    def of(cls, genes: Sequence[str]) -> "Annotation":
        table = shipped_table()
        symbols = table.distinct_names(genes)[0]
        terms = _ontology(symbols)
        chromosome = table.rows.set_index("symbol").chromosome.reindex(symbols, fill_value="")
        return cls(list(terms), membership(list(terms.values()), len(genes)), chromosome.to_numpy())

    @cached_property
    def _annotated(self) -> Array:
        return np.bincount(self.members.indices, minlength=len(self.chromosome)) > 0

    def name(self, module: Array) -> str:
        """The chromosome that holds most of the genes, the most enriched term, or else ""."""
        places = pd.Series(self.chromosome[module]).replace("", None).value_counts()
        if len(places) and places.iloc[0] >= max(_ON_ONE_CHROMOSOME * places.sum(), 5):
            return f"chromosome {places.index[0]}"
        known = self._annotated
        if known[module].mean() < known.mean() / 2:
            return "little-known or non-coding genes"
        overlap = self.members[:, module].sum(axis=1).astype(int)
        # Among annotated genes only, or every module of well-known genes would be enriched.
        sizes, drawn, everyone = np.diff(self.members.indptr), known[module].sum(), known.sum()
        # SciPy's hypergeometric is slow, so the binomial, which is close to it, makes a short list.
        terms = np.flatnonzero(overlap >= _LEAST_OVERLAP)
        rough = bdtrc(overlap[terms] - 1, drawn, sizes[terms] / max(everyone, 1))
        terms = terms[np.argsort(rough, kind="stable")[:_SHORT_LIST]]
        p = hypergeom.sf(overlap[terms] - 1, everyone, sizes[terms], drawn)
        if p.min(initial=1) > _NAMING_P:
            return ""
        # Of terms that fit about as well, the shortest is usually the most familiar.
        fitting: list[str] = [self.terms[term] for term in terms[p <= p.min() ** _ABOUT_AS_WELL]]
        return min(fitting, key=len)
