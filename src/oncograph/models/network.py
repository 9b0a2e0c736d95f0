"""The training settings of every network, and its early stopping."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from oncograph.models.estimator import Model
from oncograph.models.layers import Device
from oncograph.stats.outcome import Array, Outcome

if TYPE_CHECKING:
    from oncograph.models.training import Trainer

_VALIDATION_PARTS = 5
_LEAST_VALIDATION_EVENTS = 2
# The first steps move the validation loss mostly by chance.
_LEAST_EPOCHS = 4


@dataclass(kw_only=True, eq=False, repr=False)
class Network(Model):
    """A model that Adam trains.

    Parameters
    ----------
    epochs : the most epochs with `early_stopping`, and the exact number without.
    early_stopping : choose the number of epochs on a fifth of the training patients, then train
        that long on all of them.
    patience : epochs without improvement before that search ends.
    """

    learning_rate: float = 0.005
    batch_size: int = 512
    epochs: int = 30
    early_stopping: bool = True
    patience: int = 5
    random_state: int = 0
    device: Device = "auto"

    ranges: ClassVar[dict[str, tuple[float, float]]] = {
        "learning_rate": (1e-9, 10),
        "batch_size": (2, 10_000_000),
        "epochs": (1, 100_000),
        "patience": (1, 100_000),
        "random_state": (0, 2**32 - 1),
    }

    def _train(
        self,
        trainer: Callable[[Array], "Trainer"],
        outcome: Outcome,
        rng: np.random.Generator,
        *,
        validate: bool = False,
    ) -> tuple[Array, Array]:
        """Learn `weights_` and `epochs_`, with a `trainer` for any given training rows.

        Returns the validation patients' rows and outputs, which `validate` asks for even without
        early stopping. Both are empty where there are too few events.
        """
        everyone, held, outputs = np.arange(len(outcome)), np.empty(0, int), np.empty(0)
        self.epochs_, self.stopped_early_ = self.epochs, False
        if self.early_stopping or validate:
            held = validation_rows(outcome, rng)
            if outcome.event[held].sum() < _LEAST_VALIDATION_EVENTS:
                held = held[:0]
        if len(held):
            rest = np.setdiff1d(everyone, held)
            least = min(_LEAST_EPOCHS, self.epochs) if self.early_stopping else self.epochs
            self.epochs_, outputs = trainer(rest).best_epoch(
                rest, held, range(least, self.epochs + 1), self.patience, rng
            )
            self.stopped_early_ = self.early_stopping
        self.weights_ = trainer(everyone).train(everyone, self.epochs_, rng)
        return held, outputs


def validation_rows(outcome: Outcome, rng: np.random.Generator) -> Array:
    """A fifth of the patients with an event, and a fifth of the others, in each stratum."""
    return outcome.dealing_order(rng)[_VALIDATION_PARTS // 2 :: _VALIDATION_PARTS]
