"""A search for settings that sees nothing but the patients that it is given."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.errors import FitError, InputError
from oncograph.evaluation.splits import stratified_folds
from oncograph.models.base import SurvivalModel
from oncograph.models.sharing import SharedWork
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array, Outcome

INNER_FOLDS = 3
MOST_TRIALS = 10_000


@dataclass(frozen=True)
class Tuning:
    """`trials` settings, the model's own first, scored by Harrell's C in 3-fold cross-validation.

    Parameters named in `keep` are not varied.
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
        outcome = Outcome.from_structured(y, _strata(model, X))
        splits = stratified_folds(outcome.event, outcome.stratum, INNER_FOLDS, seed)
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


def _strata(model: Any, X: pd.DataFrame) -> Array | None:
    return pd.factorize(X[model.strata])[0] if getattr(model, "strata", None) else None


def held_out_risk(model: Any, X: pd.DataFrame) -> Array:
    """A risk for each patient from any fitted estimator."""
    predict = model.predict_held_out if isinstance(model, SurvivalModel) else model.predict
    risk = np.asarray(predict(X), float).ravel()
    if len(risk) != len(X) or not np.isfinite(risk).all():
        raise FitError("The model did not give one finite risk for each patient.")
    return risk
