"""The paper's linear baseline."""

from dataclasses import dataclass

import numpy as np

from oncograph.models.layers import (
    Parameter,
    Values,
    Weights,
    take_rows,
)
from oncograph.models.starts import glorot, unit_gradient, wide_pace
from oncograph.models.survival.neural import NeuralCox
from oncograph.stats.outcome import Array


@dataclass(kw_only=True, eq=False, repr=False)
class CoxPH(NeuralCox):
    """A Cox model on all genes under the ridge penalty `l2`, trained by Adam as in the paper."""

    l2: float = 0.6

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        genes = features.shape[-1]
        if self.start == "random":
            return {"output": Parameter(glorot(rng, (genes,), genes, 1), l2=self.l2)}
        return {
            "output": Parameter(
                np.zeros(genes), 2 * wide_pace(genes), self.l2, unit_gradient(genes)
            )
        }

    def _cox_inputs(
        self, weights: Weights, features: Values, rows: Array, rng: np.random.Generator | None
    ) -> Values:
        return take_rows(features, rows)
