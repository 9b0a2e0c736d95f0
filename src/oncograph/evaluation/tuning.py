"""A search for settings that sees nothing but the patients that it is given."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from oncograph.cohort.cohort import outcome_of
from oncograph.errors import FitError, InputError
from oncograph.evaluation.splits import stratified_folds
from oncograph.models.estimator import Model
from oncograph.models.sharing import SharedWork
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array

INNER_FOLDS = 3
MOST_TRIALS = 10_000


@dataclass(frozen=True)
class Tuning:
    """`trials` settings, the model's own first, scored by Harrell's C in 3-fold cross-validation.

    For a yes/no outcome that is the AUROC within cancers. Parameters in `keep` are not varied.
    """

    trials: int
    sampler: Literal["tpe", "random"] = "tpe"
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.trials <= MOST_TRIALS:
            raise InputError(f"--tune takes 1 to {MOST_TRIALS:,} trials, not {self.trials}.")

    def search(self, model: Any, X: pd.DataFrame, y: Array) -> dict[str, Any]:
        """The best settings for `model`; none if it has no `search_space`."""
        space = {k: v for k, v in getattr(model, "search_space", {}).items() if k not in self.keep}
        if not space:
            return {}
        import optuna

        own, seed = model.get_params(), getattr(model, "random_state", 0) or 0
        outcome = outcome_of(X, y, getattr(model, "strata", None))
        splits = stratified_folds(outcome, INNER_FOLDS, seed)
        works = [SharedWork() for _ in splits]

        def mean_c(settings: dict[str, Any]) -> float:
            scores = []
            for split, work in zip(splits, works, strict=True):
                candidate = clone(model).set_params(**settings)
                try:
                    with work.in_use():
                        candidate.fit(X.iloc[split.train], y[split.train])
                except FitError:
                    return 0.0
                risk = held_out_risk(candidate, X.iloc[split.test])
                scores.append(harrell_c(outcome[split.test], risk))
            return float(np.nan_to_num(scores, nan=0.5).mean())

        def objective(trial: optuna.Trial) -> float:
            return mean_c(
                {
                    name: trial.suggest_int(name, int(low), int(high), log=True)
                    if isinstance(low, int) and isinstance(high, int)
                    else trial.suggest_float(name, low, high, log=True)
                    for name, (low, high) in space.items()
                }
            )

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        samplers = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}
        study = optuna.create_study(direction="maximize", sampler=samplers[self.sampler](seed=seed))
        study.optimize(objective, n_trials=self.trials - 1)
        if self.trials > 1 and study.best_value > mean_c({}):
            return dict(study.best_params)
        return {name: own[name] for name in space}


def held_out_risk(model: Any, X: pd.DataFrame) -> Array:
    """A risk for each patient from any fitted estimator."""
    if isinstance(model, Model):
        risk = model.predict_risk(X, None)
    elif is_classifier(model):
        risk = model.predict_proba(X.copy())[:, 1]
    else:
        risk = np.asarray(model.predict(X.copy()), float).ravel()
    if len(risk) != len(X) or not np.isfinite(risk).all():
        raise FitError("The model did not give one finite risk for each patient.")
    return risk
