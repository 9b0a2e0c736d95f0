"""Fitting models on one split, and scoring them on its test patients."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError
from oncograph.evaluation.scoring import score, score_labels, time_grid
from oncograph.evaluation.splits import Split
from oncograph.evaluation.tuning import Tuning, held_out_risk
from oncograph.models.estimator import Model
from oncograph.models.sharing import SharedWork
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.curves import step_values
from oncograph.stats.outcome import Array


@dataclass(frozen=True)
class Fit:
    """One model on one split, in plain types. The lists follow the split's test patients.

    `survival` is at the horizon. `seconds` counts shared work in full. A fit that failed has
    only its `error`.
    """

    key: str
    risk: list[float] = field(default_factory=list)
    survival: list[float] = field(default_factory=list)
    group: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    seconds: float = np.nan
    error: str = ""


@dataclass(frozen=True)
class Task:
    """The models to fit on one split, by the key of their fit. They share what work they can."""

    split: Split
    models: dict[str, Any]
    horizon: float
    tuning: Tuning | None


def _for_split(model: Any, split: Split) -> Any:
    """A fresh copy. Each split has its own seed, so that a shuffled graph is dealt anew."""
    model = clone(model)
    seed = model.get_params().get("random_state", False)
    if seed is None or (seed is not False and isinstance(model, Model)):
        state = np.random.SeedSequence([seed or 0, split.number]).generate_state(1)
        model.set_params(random_state=int(state[0]))
    return model


def _survival(model: Any, X: pd.DataFrame, risk: Array, times: Array) -> Array:
    if isinstance(model, SurvivalModel):
        return np.asarray(model.survival_from_risk(X, risk, times))
    if hasattr(model, "predict_survival_function"):
        try:
            curves = model.predict_survival_function(X)
        except ValueError:  # scikit-survival's Coxnet has curves only if asked beforehand
            curves = None
        if curves is not None:
            return np.array([step_values(curve.x, curve.y, times, 1.0) for curve in curves])
    return np.full((len(X), len(times)), np.nan)


def run_task(cohort: Cohort, task: Task, keep: Callable[[Fit], None]) -> list[Fit]:
    """Fit each model, and hand each fit to `keep` as soon as it is done."""
    split, outcome, work = task.split, cohort.outcome, SharedWork()
    training, y, test = cohort.X.iloc[split.train], cohort.y[split.train], cohort.X.iloc[split.test]

    def fit_one(key: str, model: Any) -> Fit:
        started, work.seconds_saved = time.perf_counter(), 0
        tuned = task.tuning.search(model, training, y) if task.tuning else {}
        model.set_params(**tuned)
        if isinstance(model, Model):
            with work.in_use():
                model.fit(training, y)
        else:
            # Another's estimator may change its input, or fit ours on parts of it.
            model.fit(training.copy(), y.copy())
        seconds = time.perf_counter() - started + work.seconds_saved
        risk = held_out_risk(model, test)
        if cohort.binary:
            scores = score_labels(outcome[split.test], risk)
            return Fit(key, risk.tolist(), scores=scores, tuned=tuned, seconds=seconds)
        times = time_grid(outcome[split.train], task.horizon)
        survival = _survival(model, test, risk, times)
        group = model.group_from_risk(risk).tolist() if isinstance(model, SurvivalModel) else []
        scores = score(outcome[split.train], outcome[split.test], risk, survival, times)
        return Fit(key, risk.tolist(), survival[:, -1].tolist(), group, scores, tuned, seconds)

    fits = []
    for key, model in task.models.items():
        try:
            fits.append(fit_one(key, _for_split(model, split)))
        except Exception as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            fits.append(Fit(key, error=f"{kind}{error}"))
        keep(fits[-1])
    return fits
