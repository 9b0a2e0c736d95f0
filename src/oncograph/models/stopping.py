"""How long a network trains: the settings that every network has, and early stopping."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from oncograph.models.parameters import Ranges
from oncograph.stats.outcome import Array, Outcome

if TYPE_CHECKING:
    from oncograph.models.training import Trainer

TRAINING_RANGES: Ranges = {
    "learning_rate": (1e-9, 10),
    "batch_size": (2, 10_000_000),
    "epochs": (1, 100_000),
    "patience": (1, 100_000),
}
_VALIDATION_PARTS = 5
_LEAST_VALIDATION_EVENTS = 2
# The first steps move the validation loss mostly by chance.
_LEAST_EPOCHS = 4


class Schedule(Protocol):
    epochs: int
    early_stopping: bool
    patience: int


@dataclass(frozen=True)
class Trained:
    """The validation patients' `rows` and `outputs` are empty where there were none."""

    weights: dict[str, Array]
    epochs: int
    stopped_early: bool
    rows: Array
    outputs: Array


def train_network(
    schedule: Schedule,
    trainer: Callable[[Array], "Trainer"],
    outcome: Outcome,
    rng: np.random.Generator,
    *,
    validate: bool = False,
) -> Trained:
    """Choose the number of epochs on a fifth of the patients, then train that long on all.

    `trainer` makes one for any training rows. `validate` holds out that fifth even without early
    stopping.
    """
    everyone, held, outputs = np.arange(len(outcome)), np.empty(0, int), np.empty(0)
    epochs, stops = schedule.epochs, schedule.early_stopping
    if stops or validate:
        held = validation_rows(outcome, rng)
        if outcome.event[held].sum() < _LEAST_VALIDATION_EVENTS:
            held = held[:0]
    if len(held):
        rest = np.setdiff1d(everyone, held)
        choices = range(min(_LEAST_EPOCHS, epochs) if stops else epochs, epochs + 1)
        epochs, outputs = trainer(rest).best_epoch(rest, held, choices, schedule.patience, rng)
    weights = trainer(everyone).train(everyone, epochs, rng)
    return Trained(weights, epochs, bool(stops and len(held)), held, outputs)


def validation_rows(outcome: Outcome, rng: np.random.Generator) -> Array:
    """A fifth of the patients with an event, and a fifth of the others, in each stratum."""
    return outcome.stratified_order(rng)[_VALIDATION_PARTS // 2 :: _VALIDATION_PARTS]
