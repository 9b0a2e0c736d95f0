"""A search for settings that sees nothing but the patients that it is given."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.cohort import outcome_of
from oncograph.cohort.labels import encode_labels
from oncograph.errors import FitError, InputError
from oncograph.evaluation.contestants import fit_model, predict_held_out
from oncograph.evaluation.splits import stratified_folds
from oncograph.models.sharing import SharedWork
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array

INNER_FOLDS = 3
MOST_TRIALS = 10_000


@dataclass(frozen=True)
class Tuning:
    """A search for a model's settings, scored by Harrell's C in 3-fold cross-validation.

    For a yes/no outcome that is the AUROC within cancers.

    Parameters
    ----------
    trials : int
        The number of settings to try, the model's own among them.
    sampler : {"tpe", "random"}, default="tpe"
        How Optuna picks the next setting.
    keep : tuple of str, default=()
        Parameters that are not varied.
    """

    trials: int
    sampler: Literal["tpe", "random"] = "tpe"
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.trials <= MOST_TRIALS:
            raise InputError(f"--tune takes 1 to {MOST_TRIALS:,} trials, not {self.trials}.")

    def search(self, model: Any, X: pd.DataFrame, y: Array) -> dict[str, Any]:
        """Find the best settings for a model, without fitting the model itself.

        Parameters
        ----------
        model : estimator
            The parameters in its `search_space` are varied.
        X : DataFrame of shape (patients, columns)
        y : array of shape (patients,)

        Returns
        -------
        dict
            For `set_params`. It is empty if there is nothing to vary.
        """
        space = {k: v for k, v in getattr(model, "search_space", {}).items() if k not in self.keep}
        if not space:
            return {}
        import optuna

        own, y = model.get_params(), np.asarray(y)
        if not y.dtype.names:
            y = encode_labels(y)[0].to_numpy(int)
        outcome, seed = outcome_of(X, y, own.get("strata")), own.get("random_state") or 0
        splits = stratified_folds(outcome, INNER_FOLDS, seed)
        works = [SharedWork() for _ in splits]

        def mean_c(settings: dict[str, Any]) -> float:
            scores = []
            for split, work in zip(splits, works, strict=True):
                candidate = clone(model).set_params(**settings)
                try:
                    fit_model(candidate, X.iloc[split.train], y[split.train], work)
                except FitError:
                    return 0.0
                risk = predict_held_out(candidate, X.iloc[split.test]).table.risk.to_numpy()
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
