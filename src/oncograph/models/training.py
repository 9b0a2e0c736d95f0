"""The one training loop of every network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from oncograph.errors import InputError
from oncograph.models.attribution import Differentiated
from oncograph.models.layers import Device, Parameter, Precision, Weights
from oncograph.stats.outcome import Array

# From weights, patients' row numbers and a generator for dropout (None turns it off) to outputs.
Forward = Callable[[Weights, Array, np.random.Generator | None], Tensor]
# From outputs and their patients' row numbers to the summed loss and its gradient in the outputs.
Loss = Callable[[Array, Array], tuple[float, Array]]
# Steps grow with the gradient up to this many times what noise would give.
_PROPORTIONAL = 20


def choose_device(name: Device) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device here. Use --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def choose_precision(name: Precision, device: torch.device) -> torch.dtype:
    """bfloat16 is the default only on processors that multiply it natively; others emulate it."""
    if name == "auto" and device.type == "cpu":
        abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        name = "bfloat16" if abilities.get("avx512_bf16") or abilities.get("amx_bf16") else name
    return torch.bfloat16 if name == "bfloat16" else torch.float32


def as_tensors(arrays: dict[str, Array], dtype: torch.dtype = torch.float32) -> Weights:
    return {name: torch.tensor(array, dtype=dtype) for name, array in arrays.items()}


@dataclass(frozen=True)
class Trainer:
    """Adam on `loss + sum(l2 * |weight|^2)`; a batch bears its share of the penalty."""

    parameters: dict[str, Parameter]
    forward: Forward
    loss: Loss
    learning_rate: float
    batch_size: int
    device: torch.device

    def epochs(self, rows: Array, rng: np.random.Generator) -> Iterator[Weights]:
        """Train on `rows` for ever, yielding the live weights after each epoch."""
        batches = math.ceil(len(rows) / self.batch_size)
        weights = {
            name: torch.tensor(p.start, dtype=torch.float32, device=self.device, requires_grad=True)
            for name, p in self.parameters.items()
        }
        groups = [
            {
                "params": [weights[name]],
                "lr": self.learning_rate * p.lr_scale * (1 + _PROPORTIONAL * bool(p.gradient)),
                "eps": 1e-8 + _PROPORTIONAL * p.gradient * (len(rows) / batches) ** 0.5,
                "weight_decay": 2 * p.l2 / batches,
            }
            for name, p in self.parameters.items()
        ]
        optimiser = torch.optim.Adam(groups, fused=True)
        while True:
            for batch in np.array_split(rng.permutation(rows), batches):
                # cuDNN would otherwise pick algorithms that differ from run to run.
                with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
                    output = self.forward(weights, batch, rng)
                    _, gradient = self.loss(output.detach().cpu().numpy(), batch)
                    if gradient.any():  # a batch with no event says nothing
                        output.backward(torch.from_numpy(gradient).to(output))  # type: ignore[no-untyped-call]
                        optimiser.step()
                        optimiser.zero_grad()
            yield weights

    def best_epoch(
        self,
        rows: Array,
        validation: Array,
        choices: range,
        patience: int,
        rng: np.random.Generator,
    ) -> tuple[int, Array]:
        """Train on `rows`; return the epoch of least loss on `validation`, and its outputs."""
        best, least_loss, kept = choices.start, np.inf, np.zeros(len(validation))
        for epoch, weights in zip(range(1, choices.stop), self.epochs(rows, rng), strict=False):
            if epoch not in choices:
                continue
            with torch.no_grad():
                outputs = self.forward(weights, validation, None).cpu().numpy()
            if (loss := self.loss(outputs, validation)[0]) < least_loss:
                best, least_loss, kept = epoch, loss, outputs
            elif epoch >= best + patience:
                break
        return best, kept

    def train(self, rows: Array, epochs: int, rng: np.random.Generator) -> dict[str, Array]:
        run = self.epochs(rows, rng)
        for _ in range(epochs):
            weights = next(run)
        return {name: weight.detach().cpu().numpy() for name, weight in weights.items()}


def differentiated(score: Callable[[Tensor], Tensor]) -> Differentiated:
    """Each patient's score must depend on that patient alone."""

    def with_gradient(point: Array) -> tuple[Array, Array]:
        inputs = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        scores = score(inputs)
        return scores.detach().numpy(), torch.autograd.grad(scores.sum(), inputs)[0].numpy()

    return with_gradient
