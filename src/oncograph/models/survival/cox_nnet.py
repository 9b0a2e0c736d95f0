"""Cox-nnet (Ching et al. 2018), the paper's neural baseline."""

from dataclasses import dataclass
from typing import ClassVar

from oncograph.models.layers import (
    Values,
    tanh,
)
from oncograph.models.survival.hidden_layer import HiddenLayerCox


@dataclass(kw_only=True, eq=False, repr=False)
class CoxNnet(HiddenLayerCox):
    """One tanh layer between the genes and the Cox layer."""

    hidden: int = 143
    dropout: float = 0.2
    l2: float = 0.01

    _active_bias: ClassVar[float] = 0.0

    def _activation(self, values: Values) -> Values:
        return tanh(values)
