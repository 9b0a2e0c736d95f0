"""The paper's linear baseline."""

from dataclasses import field
from typing import ClassVar

import numpy as np
import pandas as pd

from oncograph.models.inputs import ModelInputs
from oncograph.models.layers import Parameter, Precision, Values, Weights, take_rows
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.starts import glorot, unit_gradient, wide_lr_scale
from oncograph.models.survival.base import SurvivalModel
from oncograph.models.survival.network import LINEAR_SEARCH, CoxNetwork
from oncograph.stats.outcome import Array


@estimator
class CoxPH(CoxNetwork):
    """A Cox model on all genes under the ridge penalty `l2`, trained by Adam as in the paper."""

    l2: float = 0.6

    # There is no hidden layer, so these are not parameters.
    hidden: int = field(default=0, init=False)
    dropout: float = field(default=0.0, init=False)
    hidden_l2: float = field(default=0.0, init=False)
    precision: Precision = field(default="float32", init=False)

    search_space: ClassVar[Ranges] = LINEAR_SEARCH

    @property
    def family(self) -> str:
        return "cox-ph"

    def describe(self) -> str:
        return "a ridge-penalised linear Cox model of all genes"

    def _gene_parameters(self, features: Array, rng: np.random.Generator) -> dict[str, Parameter]:
        genes = features.shape[-1]
        if self.start == "random":
            return {"output": Parameter(glorot(rng, (genes,), genes, 1), l2=self.l2)}
        lr_scale = 2 * wide_lr_scale(genes)
        return {"output": Parameter(np.zeros(genes), lr_scale, self.l2, unit_gradient(genes))}

    def _cox_inputs(
        self, weights: Weights, features: Values, rows: Array, rng: np.random.Generator | None
    ) -> Values:
        return take_rows(features, rows)

    @property
    def gene_effects(self) -> Array:
        return np.asarray(self.weights_["output"].astype(float) / self.length_)

    def attribute(self, inputs: ModelInputs) -> Array:
        return SurvivalModel.attribute(self, inputs)

    def hidden_nodes(self, inputs: ModelInputs) -> pd.DataFrame:
        return SurvivalModel.hidden_nodes(self, inputs)
