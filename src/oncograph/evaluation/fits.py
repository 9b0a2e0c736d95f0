"""Fitting models on one split, and scoring them on its test patients."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError
from oncograph.evaluation.contestants import (
    Predicted,
    fit_model,
    is_ours,
    predict_held_out,
    predict_without_genes,
)
from oncograph.evaluation.scoring import score, score_labels, standard_times, time_grid
from oncograph.evaluation.splits import Split
from oncograph.evaluation.tuning import Tuning
from oncograph.models.sharing import SharedWork

# It marks the columns that hold the same model's predictions without genes.
NO_GENES_SUFFIX = "_no_genes"


@dataclass(frozen=True)
class Fit:
    """One model on one split, in plain types. The `columns` follow the split's test patients.

    `seconds` counts shared work in full. A fit that failed has only its `error`.
    """

    key: str
    columns: dict[str, list[Any]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    seconds: float = np.nan
    error: str = ""
    # Of a signature: its genes, and the test patients' risks at other sizes.
    genes: list[str] = field(default_factory=list)
    risks_by_size: dict[str, list[float]] = field(default_factory=dict)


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
    if seed is None or (seed is not False and is_ours(model)):
        state = np.random.SeedSequence([seed or 0, split.number]).generate_state(1)
        model.set_params(random_state=int(state[0]))
    return model


def _columns(cohort: Cohort, predicted: Predicted, horizon: float) -> dict[str, list[Any]]:
    """With survival at the horizon and, where the unit is known, at 1, 3, 5 and 10 years."""
    columns = {str(name): cells.tolist() for name, cells in predicted.table.items()}
    if not cohort.binary:
        times = {"at_horizon": horizon}
        if cohort.time_unit:
            times |= standard_times(cohort.y["time"].max(keepdims=True), cohort.time_unit)
        survival = predicted.survival(np.array(list(times.values())))
        columns |= {f"survival_{name}": survival[:, n].tolist() for n, name in enumerate(times)}
    return columns


def _with_signature(fit: Fit, model: Any, test: pd.DataFrame) -> Fit:
    if not is_ours(model) or (formula := model.signature()).empty:
        return fit
    return replace(fit, genes=formula.gene.tolist(), risks_by_size=model.trace_sizes(test))


def run_task(cohort: Cohort, task: Task, keep: Callable[[Fit], None]) -> list[Fit]:
    """Fit each model, and hand each fit to `keep` as soon as it is done."""
    split, outcome = task.split, cohort.outcome
    work = SharedWork(screened=True, for_a_fold=True)
    training, y, test = cohort.X.iloc[split.train], cohort.y[split.train], cohort.X.iloc[split.test]
    test_work = SharedWork()

    def fit_one(key: str, model: Any) -> Fit:
        started, work.seconds_saved = time.perf_counter(), 0
        tuned = task.tuning.search(model, training, y) if task.tuning else {}
        fit_model(model.set_params(**tuned), training, y, work)
        seconds = time.perf_counter() - started + work.seconds_saved
        predicted = predict_held_out(model, test, test_work)
        columns, risk = _columns(cohort, predicted, task.horizon), predicted.table.risk.to_numpy()
        if bare := predict_without_genes(model, test):
            for name, cells in _columns(cohort, bare, task.horizon).items():
                if name == "risk" or name.startswith("survival"):
                    columns[name + NO_GENES_SUFFIX] = cells
        if cohort.binary:
            return Fit(key, columns, score_labels(outcome[split.test], risk), tuned, seconds)
        times = time_grid(outcome[split.train], task.horizon)
        survival = predicted.survival(times)
        scores = score(outcome[split.train], outcome[split.test], risk, survival, times)
        return Fit(key, columns, scores, tuned, seconds)

    fits = []
    for key, model in task.models.items():
        try:
            fresh = _for_split(model, split)
            fits.append(_with_signature(fit_one(key, fresh), fresh, test))
        except Exception as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            fits.append(Fit(key, error=f"{kind}{error}"))
        keep(fits[-1])
    return fits
