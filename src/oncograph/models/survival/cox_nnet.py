"""Cox-nnet (Ching et al. 2018), the paper's neural baseline."""

from typing import ClassVar

from oncograph.models.layers import Values, tanh
from oncograph.models.parameters import estimator
from oncograph.models.survival.network import CoxNetwork


@estimator
class CoxNnet(CoxNetwork):
    """Cox-nnet: one tanh layer between the genes and the Cox layer."""

    hidden: int = 143
    dropout: float = 0.2
    l2: float = 0.01

    _active_bias: ClassVar[float] = 0.0

    @property
    def family(self) -> str:
        return "cox-nnet"

    def describe(self) -> str:
        return f"Cox-nnet (Ching et al. 2018), with a hidden layer of {self.hidden} tanh units"

    def _activation(self, values: Values) -> Values:
        return tanh(values)
