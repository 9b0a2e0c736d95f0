"""A network of named genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.graph.operators import undirected
from oncograph.stats.outcome import Array


@dataclass(frozen=True, eq=False, repr=False)
class GeneNetwork:
    """Edge k runs from `genes[source[k]]` to `genes[target[k]]`, with confidence `weight[k]`."""

    name: str
    genes: list[str]
    source: Array
    target: Array
    weight: Array

    @classmethod
    def from_edges(
        cls,
        source: Sequence[str],
        target: Sequence[str],
        weight: Sequence[float] | None = None,
        name: str = "network",
    ) -> "GeneNetwork":
        ends, genes = pd.factorize(pd.concat([pd.Series(source), pd.Series(target)]))
        weights = np.ones(len(source)) if weight is None else np.asarray(weight)
        first, second = np.split(ends.astype(np.int32), 2)
        return cls(name, [str(gene) for gene in genes], first, second, weights.astype(np.float32))

    def __repr__(self) -> str:
        return f"GeneNetwork({self.name!r}, {len(self.genes)} genes, {len(self.source)} edges)"

    def __deepcopy__(self, memo: object) -> "GeneNetwork":
        # It never changes, so the clones of an estimator can share it.
        return self

    def renamed(self, genes: Sequence[str]) -> "GeneNetwork":
        """The same edges under new names. Nodes that get one name become one node."""
        node, distinct = pd.factorize(pd.Series(genes))
        node = node.astype(np.int32)
        return replace(
            self, genes=list(distinct), source=node[self.source], target=node[self.target]
        )

    def adjacency(self, genes: Sequence[str], degree: float | None = None) -> sparse.csr_array:
        """The undirected 0/1 graph among `genes`, in their order, without self-loops.

        With `degree`, only the strongest edges are kept, about that many for each gene. Edges of
        equal weight stay or go together.
        """
        position = pd.Index(genes).get_indexer(self.genes)
        source, target = position[self.source], position[self.target]
        inside = (source >= 0) & (target >= 0) & (source != target)
        source, target, weight = source[inside], target[inside], self.weight[inside]
        wanted = len(weight) if degree is None else max(int(degree * len(genes) / 2), 1)
        if wanted < len(weight):
            # Files often list each edge in both directions.
            pair = np.minimum(source, target) * len(genes) + np.maximum(source, target)
            strong = weight >= pd.Series(weight).groupby(pair, sort=False).max().nlargest(wanted).min()
            source, target = source[strong], target[strong]
        return undirected(source, target, len(genes))
