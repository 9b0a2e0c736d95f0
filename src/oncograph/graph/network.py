"""A network of named genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.graph.operators import one_way, undirected
from oncograph.stats.outcome import Array

# The edges for each gene that the Surv_GCNN paper's network ended with.
USUAL_DEGREE = 61


@dataclass(frozen=True, eq=False, repr=False)
class GeneNetwork:
    """A list of edges between genes. `read_network` and `from_edges` make one.

    Attributes
    ----------
    name : str
    genes : list of str
    source, target : ndarray of int, shape (edges,)
        Edge k runs from `genes[source[k]]` to `genes[target[k]]`.
    weight : ndarray of shape (edges,)
        The confidence in each edge.
    directed : bool
        Whether the direction of an edge has a meaning.
    degree : float, optional
        The number of edges for each gene that the user asked for. It overrides a model's own.
    """

    name: str
    genes: list[str]
    source: Array
    target: Array
    weight: Array
    directed: bool = False
    degree: float | None = None

    @classmethod
    def from_edges(
        cls,
        source: Sequence[str],
        target: Sequence[str],
        weight: Sequence[float] | None = None,
        name: str = "network",
        directed: bool = False,
    ) -> "GeneNetwork":
        """Make a network from the two ends of each edge.

        Parameters
        ----------
        source, target : sequence of str
            Gene ids.
        weight : sequence of float, optional
            The confidence in each edge. By default all are equal.
        name : str, default="network"
        directed : bool, default=False

        Returns
        -------
        GeneNetwork
        """
        ends, genes = pd.factorize(pd.concat([pd.Series(source), pd.Series(target)]))
        weights = np.ones(len(source)) if weight is None else np.asarray(weight)
        first, second = np.split(ends.astype(np.int32), 2)
        return cls(
            name, [str(gene) for gene in genes], first, second, weights.astype(np.float32), directed
        )

    def __repr__(self) -> str:
        return f"GeneNetwork({self.name!r}, {len(self.genes)} genes, {len(self.source)} edges)"

    def __deepcopy__(self, memo: object) -> "GeneNetwork":
        # It never changes, so the clones of an estimator can share it.
        return self

    def renamed(self, genes: Sequence[str]) -> "GeneNetwork":
        """The same edges under new names. Nodes of one name become one; those of NaN go."""
        node, distinct = pd.factorize(pd.Series(genes, dtype=object))
        node = node.astype(np.int32)
        network = replace(
            self, genes=list(distinct), source=node[self.source], target=node[self.target]
        )
        return (
            network.only((network.source >= 0) & (network.target >= 0)) if -1 in node else network
        )

    def only(self, edges: Array) -> "GeneNetwork":
        return replace(self, **{n: getattr(self, n)[edges] for n in ("source", "target", "weight")})

    def adjacency(
        self, place: Array, nodes: int, degree: float = np.inf, *, directed: bool = False
    ) -> sparse.csr_array:
        """The 0/1 graph without self-loops; gene k is node `place[k]`, or out if -1.

        Only the strongest edges are kept, about `degree` for each node. Edges of equal weight stay
        or go together. With `directed`, row i holds the genes that i regulates.
        """
        source, target = place[self.source], place[self.target]
        inside = (source >= 0) & (target >= 0) & (source != target)
        source, target, weight = source[inside], target[inside], self.weight[inside]
        if (wanted := (self.degree or degree) * nodes / 2) < len(weight):
            # Files often list each edge in both directions.
            pair = np.minimum(source, target) * nodes + np.maximum(source, target)
            by_pair = pd.Series(weight).groupby(pair, sort=False).max()
            strong = weight >= by_pair.nlargest(max(int(wanted), 1)).min()
            source, target = source[strong], target[strong]
        return (one_way if directed else undirected)(source, target, nodes)
