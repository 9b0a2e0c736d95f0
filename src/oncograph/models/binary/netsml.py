"""NetSML: labels spread over the bipartite graph of genes and patients."""

from collections.abc import Callable

import numpy as np

from oncograph.models.binary.multitask import (
    Learned,
    MultitaskModel,
    label_correlation,
    penalties,
    solve,
)
from oncograph.models.parameters import estimator
from oncograph.stats.outcome import Array


def bipartite(x: Array, gene_degree: Array) -> Array:
    """`S'`: (patients, genes), divided by the root of each patient's and each gene's degree."""
    patient_degree = np.maximum(np.abs(x).sum(axis=1, keepdims=True), 1e-12)
    return np.asarray(x / np.sqrt(patient_degree) / np.sqrt(gene_degree))


@estimator
class NetSML(MultitaskModel):
    """NetSML: labels spread over the graph of genes and patients. It uses no covariates.

    The best patient scores are `u = (S' g + alpha labels) / (1 + alpha)`, with labels of +-1.

    Putting that in leaves `Q = (1 + alpha) I - S S' / (1 + alpha)` and
    `b = alpha (y + S labels / (1 + alpha))`. A new patient has label 0, and is scored alone.
    """

    alpha: float = 0.01

    def _learn_tasks(self, tasks: list[tuple[Array, Array]]) -> list[Learned]:
        ridge = 1 + self.alpha

        def product(s: Array) -> Callable[[Array], Array]:
            return lambda g: ridge * g - (s @ g.astype(s.dtype)) @ s / ridge

        degrees = [np.maximum(np.abs(x).sum(axis=0), 1e-12) for x, _ in tasks]
        graphs = [bipartite(x, degree) for (x, _), degree in zip(tasks, degrees, strict=True)]
        b = self.alpha * np.array(
            [
                label_correlation(x, labels) + (2 * labels - 1) @ s / ridge
                for (x, labels), s in zip(tasks, graphs, strict=True)
            ]
        )
        specific, common = solve([product(s) for s in graphs], b, *penalties(b, self.genes))
        return [
            # A gene that a cancer does not express has no edges there, and no say.
            {"scores": scores * (degree > 1e-9), "degree": degree}
            for scores, degree in zip(specific + common, degrees, strict=True)
        ]

    def _shares(self, learned: Learned, x: Array) -> Array:
        return np.asarray(bipartite(x, learned["degree"]) * learned["scores"] / (1 + self.alpha))

    def _decide(self, learned: Learned, x: Array) -> Array:
        return np.asarray(self._shares(learned, x).sum(axis=1))
