"""Importances from refits: on permuted outcomes for chance, and on halves for stability."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.errors import FitError, InputError
from oncograph.explain.importance import importance
from oncograph.models.ensemble.priors import ClinicalDesign
from oncograph.models.estimator import Model
from oncograph.models.sharing import SharedWork
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.permutation import exceedance

# A refit's importances are means over this many patients at most.
_PATIENTS = 128
# Outcomes change places among about this many patients of like age and stage.
_ALIKE = 25
TOP_SHARE = 0.05
# Permutations and partings: for the ensembles, whose refits are quick, and for the other models.
_QUICK, _SLOW = (99, 5), (39, 2)
LEAST_PERMUTATIONS, MOST_PERMUTATIONS = 19, 9999


@dataclass(frozen=True)
class Chance:
    """What the refits say. `prominence` is (1 + permutations, genes), with the real run first."""

    prominence: Array
    null_heats: Array
    stability: Array
    agreement: float
    halves: int

    @property
    def permutations(self) -> int:
        return len(self.null_heats)

    @property
    def gene_p(self) -> Array:
        """Each gene against the most prominent gene of each null refit (Westfall and Young)."""
        return exceedance(self.prominence[0], self.prominence[1:].max(axis=1, keepdims=True))


@dataclass(frozen=True)
class Refits:
    """Copies of `model`, fitted anew. `progress` is told the refits done, and those in all."""

    model: Model
    X: pd.DataFrame
    y: Array
    outcome: Outcome
    seed: int
    progress: Callable[[int, int], None]

    def _importance(self, X: pd.DataFrame, y: Array, work: SharedWork | None = None) -> Array:
        """Of the model's own genes. A fit that learns nothing gives zeros."""
        try:
            refit = clone(self.model).fit(X, y, work=work)
        except FitError:
            return np.zeros(len(self.model.used_genes))
        some = refit.held_out_inputs(X.iloc[:: math.ceil(len(X) / _PATIENTS)])
        found = pd.Series(importance(refit, some), refit.used_genes)
        return np.asarray(found.reindex(self.model.used_genes, fill_value=0), float)

    def _blocks(self) -> Array:
        """Groups of like patients, formed without their outcomes.

        Permuting within them keeps what age and stage say, so that a gene which only follows
        stage is as important in the null refits as in the real one.
        """
        covariates = self.model.encoder_.transform(self.X)
        design = ClinicalDesign.fit(self.model.encoder_, covariates, survival=True)
        usual = pd.Series(design.standard(covariates) @ design.usual)
        place = usual.groupby(self.outcome.stratum).rank(method="min") // _ALIKE
        return np.asarray(self.outcome.stratum * len(usual) + place)

    def _runs(self, permutations: int, partings: int) -> Iterator[Array]:
        """On the real outcomes, then on permuted ones, then on both halves of each parting."""
        rng, blocks = np.random.default_rng([self.seed, 2]), self._blocks()
        home = np.argsort(np.argsort(blocks, kind="stable"))
        work, y = SharedWork(), self.y
        for _ in range(1 + permutations):
            yield self._importance(self.X, y, work)
            y = self.y[np.lexsort((rng.random(len(blocks)), blocks))[home]]
        del work
        for _ in range(partings):
            order = self.outcome.stratified_order(rng)
            for rows in (np.sort(order[side::2]) for side in range(2)):
                yield self._importance(self.X.iloc[rows], self.y[rows])

    def chance(self, own: Array, permutations: int | None, notes: list[str]) -> Chance | None:
        """None if there are to be no refits, or the model cannot be fitted to these patients."""
        usual, partings = _QUICK if self.model.family == "ensemble" else _SLOW
        if not (count := usual if permutations is None else permutations):
            return None
        if not LEAST_PERMUTATIONS <= count <= MOST_PERMUTATIONS:
            raise InputError(
                f"Give 0 permutations, or {LEAST_PERMUTATIONS} to {MOST_PERMUTATIONS:,}. Fewer "
                "could never reach p = 0.05."
            )
        found = np.empty((1 + count + 2 * partings, len(own)))
        try:
            for number, run in enumerate(self._runs(count, partings)):
                found[number] = run
                self.progress(number + 1, len(found) + count // 3)  # the modules are yet to come
        except InputError as error:
            notes.append(f"The model cannot be refitted to these patients. {error}")
            return None
        runs, halves = found[: 1 + count], found[1 + count :].reshape(partings, 2, -1)
        null_heats = np.abs(relative(runs[1:]))
        return Chance(prominence(runs, own), null_heats, *stability(own, halves), 2 * partings)


def relative(importances: Array) -> Array:
    """Each row over its mean size. A model that found signal has larger weights throughout."""
    size = np.abs(importances).mean(axis=-1, keepdims=True)
    return np.asarray(importances / np.where(size > 0, size, 1))


def prominence(runs: Array, own: Array) -> Array:
    """How far each gene stands out in each run, in SDs over all runs, and in its own direction.

    The first run is on the real outcomes, and its directions are those of `own`.
    """
    runs = relative(runs)
    # A sparse model leaves most genes at zero, where any one value would stand out.
    variance = runs.var(axis=0)
    z = (runs - runs.mean(axis=0)) / np.sqrt(variance + np.mean(variance) / 4 + 1e-12)
    return np.asarray(np.maximum(z * np.sign([own, *runs[1:]]), 0))


def stability(own: Array, halves: Array) -> tuple[Array, float]:
    """Each gene's share of refits with it near the top and of its own sign, and their agreement.

    That is the mean correlation between the importances of two halves, which share no patient.
    """
    sizes = np.abs(halves)
    top = sizes >= np.quantile(sizes, 1 - TOP_SHARE, axis=2, keepdims=True)
    centred = halves - halves.mean(axis=2, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=2, keepdims=True), 1e-300)
    return (top & (halves * own > 0)).mean(axis=(0, 1)), float(unit.prod(axis=1).sum(axis=1).mean())
