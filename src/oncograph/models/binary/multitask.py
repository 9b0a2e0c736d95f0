"""What NetML and NetSML (Wang et al. 2020) share: sparse gene scores for several cancers at once.

Cancer t's gene scores are `g_t = f_t + f_c`, a specific and a common part. Both methods minimise

    sum over t of (g_t' Q_t g_t - 2 b_t' g_t + gamma_t |f_t|_1) + gamma_c |f_c|_1
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from typing import ClassVar

import numpy as np
from scipy.special import logit

from oncograph.models.binary.base import BinaryModel
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.stats.binary import platt
from oncograph.stats.outcome import Array

# A fitted model for one cancer, as arrays.
Learned = dict[str, Array]

_MOST_STEPS = 500
# Bounds the eigenvalues of every Q_t, and so the step size.
_CURVATURE = 1.2
_CALIBRATION_FOLDS = 3


def label_correlation(x: Array, labels: Array) -> Array:
    """Each gene's absolute correlation with the label; `x` is (patients, genes)."""
    x, centred = x - x.mean(axis=0), labels - labels.mean()
    lengths = np.linalg.norm(x, axis=0) * np.linalg.norm(centred)
    return np.asarray(np.abs(centred.astype(x.dtype) @ x) / np.maximum(lengths, 1e-12))


def penalties(b: Array, genes: int) -> tuple[Array, float]:
    """The `gamma_t` and `gamma_c` at which about `genes` genes would enter each part alone."""
    share = max(1 - genes / b.shape[1], 0.5)
    return 2 * np.quantile(np.abs(b), share, axis=1), 2 * np.quantile(np.abs(b.sum(axis=0)), share)


def solve(
    quadratic: Sequence[Callable[[Array], Array]], b: Array, specific_l1: Array, common_l1: float
) -> tuple[Array, Array]:
    """`f_t` (cancers, genes) and `f_c`, by alternating lasso steps. `quadratic` applies Q."""
    specific, common = np.zeros(b.shape), np.zeros(b.shape[1])

    def half_gradient() -> Array:
        products = [q(g) for q, g in zip(quadratic, specific + common, strict=True)]
        return np.asarray(np.subtract(products, b))

    def step(values: Array, gradient: Array, l1: Array | float, curvature: float) -> Array:
        moved = values - gradient / curvature
        return np.asarray(np.sign(moved) * np.maximum(np.abs(moved) - l1 / (2 * curvature), 0))

    for _ in range(_MOST_STEPS):
        before = specific + common
        specific = step(specific, half_gradient(), specific_l1[:, None], _CURVATURE)
        common = step(common, half_gradient().sum(axis=0), common_l1, _CURVATURE * len(b))
        if np.abs(specific + common - before).max() <= 1e-5 * np.abs(b).max():
            break
    return specific, common


@estimator
class MultitaskModel(BinaryModel):
    """A model for each cancer, on genes alone, calibrated around that cancer's share of positives.

    Parameters
    ----------
    genes : int
        Sets the L1 penalties, so that about this many genes are specific and as many common.
    alpha : float
        The weight that the method gives its graph term (NetML) or its fit (NetSML).
    """

    covariates: Sequence[str] | None = ()
    genes: int = 100
    alpha: float = 0.1

    models_: list[Learned | None] = field(init=False)
    base_logits_: Array = field(init=False)
    calibration_: Array = field(init=False)

    ranges: ClassVar[Ranges] = BinaryModel.ranges | {"genes": (1, 1_000_000), "alpha": (1e-6, 0.2)}
    search_space: ClassVar[Ranges] = {"genes": (10, 500)}

    def describe(self) -> str:
        return f"{type(self).__name__} (Wang et al. 2020) on genes alone, fitted for each cancer"

    def _learn_tasks(self, tasks: list[tuple[Array, Array]]) -> list[Learned]:
        """From each cancer's (patients, genes) scores and labels, both classes present."""
        raise NotImplementedError

    def _decide(self, learned: Learned, x: Array) -> Array:
        raise NotImplementedError

    def _shares(self, learned: Learned, x: Array) -> Array:
        """(patients, genes) that sum to `_decide`, less its value for typical genes."""
        raise NotImplementedError

    def _learn_all(self, x: Array, cohort: Array, labels: Array) -> list[Learned | None]:
        places = range(len(self.cohorts_))
        usable = [place for place in places if len(np.unique(labels[cohort == place])) == 2]
        tasks = [(x[cohort == place], labels[cohort == place]) for place in usable]
        learned = dict(zip(usable, self._learn_tasks(tasks) if tasks else [], strict=True))
        return [learned.get(place) for place in places]

    def _weighted_models(
        self, models: list[Learned | None], cohort: Array
    ) -> Iterator[tuple[Learned, Array, Array]]:
        """Each model, its patients and its weight. A cancer that was left out gets the mean."""
        for place, learned in enumerate(models):
            share = (cohort == place) + (cohort < 0) / len(models)
            if learned and share.any():
                yield learned, share > 0, share[share > 0]

    def _decisions(self, models: list[Learned | None], x: Array, cohort: Array) -> Array:
        decisions = np.zeros(len(x))
        for learned, rows, share in self._weighted_models(models, cohort):
            decisions[rows] += share * self._decide(learned, x[rows].astype(float))
        return decisions

    def attribute(self, inputs: ModelInputs) -> Array:
        scaled, parts = inputs.genes, np.zeros(inputs.genes.shape)
        for learned, rows, share in self._weighted_models(self.models_, inputs.cohort):
            parts[rows] += share[:, None] * self._shares(learned, scaled[rows].astype(float))
        return np.asarray(self.calibration_[1] * parts)

    def _fit(self, training: Training) -> None:
        x = np.ascontiguousarray(training.inputs.genes)
        cohort, labels = training.inputs.cohort, training.labels
        order = training.outcome.stratified_order(np.random.default_rng(self.seed_))
        fold, held_out = np.argsort(order) % _CALIBRATION_FOLDS, np.zeros(len(x))
        for test in (fold == number for number in range(_CALIBRATION_FOLDS)):
            models = self._learn_all(x[~test], cohort[~test], labels[~test])
            held_out[test] = self._decisions(models, x[test], cohort[test])
        self.models_ = self._learn_all(x, cohort, labels)
        rates = (np.bincount(cohort, labels) + 0.5) / (np.bincount(cohort) + 1)
        # The last place serves a cancer that was left out.
        self.base_logits_ = logit(np.append(rates, labels.mean()))
        spread = float(held_out.std()) or 1.0
        intercept, slope = platt(self.base_logits_[cohort], held_out / spread, labels, 1.0)
        # Calibration may flatten the method's ranking, but never turns it round.
        self.calibration_ = np.array([intercept, max(slope, 0.01) / spread])

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return np.asarray(self.base_logits_[inputs.cohort] + self.calibration_[0])

    def _gene_score(self, inputs: ModelInputs) -> Array:
        decisions = self._decisions(self.models_, inputs.genes, inputs.cohort)
        return np.asarray(self.calibration_[1] * decisions)
