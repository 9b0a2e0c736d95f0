"""`compare`, as Python calls it."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError
from oncograph.evaluation.comparison import Comparison, Runner, Study
from oncograph.evaluation.in_memory import cohort_of, without_clinical_copies
from oncograph.evaluation.splits import Protocol
from oncograph.evaluation.tuning import Tuning
from oncograph.models.catalogue import DEFAULT_MODEL, make_model


def compare(
    cohorts: Cohort | Sequence[Cohort] | pd.DataFrame,
    *others: Any,
    y: Any = None,
    models: Mapping[str, Any] | Sequence[str] | None = None,
    splits: int | str | Path | None = None,
    folds: int | None = None,
    leave_cancer_out: bool = False,
    horizon: float | None = None,
    tune: int | Tuning | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
) -> Comparison:
    """Fit and score models on the same splits of each cohort, beside `clinical`.

    Call it as `compare(cohort, models)` or as `compare(X, y, models)`.

    Parameters
    ----------
    cohorts : Cohort, list of Cohort, or DataFrame
        From `read_cohort`, or `X`. From `X`, copies of the outcome and repeated samples are taken
        out, with a warning.
    *others
        `y` if `X` was given, and then `models`.
    y : array of shape (patients,), optional
        With `X`: a structured array of event and time, or labels of two classes.
    models : list of str, or dict of str to estimator, optional
        Model names, or names of your own for estimators. Any estimator with `fit(X, y)` and a
        `predict(X)` that rises with risk will do, or for a yes/no outcome any classifier with
        `predict_proba`. By default, `ensemble`.
    splits : int, str or Path, optional
        A number of balanced 80/20 splits, 10 by default, or a file of splits. For a yes/no
        outcome, a number of folds.
    folds : int, optional
        A number of folds, in place of `splits`.
    leave_cancer_out : bool, default=False
        Test each of the pooled cohorts with a model of the others.
    horizon : float, optional
        The time for Uno's C, the AUC, the Brier score and calibration, in the cohort's unit.
    tune : int or Tuning, optional
        Search this many settings of each model, within its training patients.
    seed : int, default=0
        The same seed gives the same splits and numbers.
    jobs : int, optional
        The number of worker processes. By default, one for each core, up to 8.
    scheduler : str, optional
        The address of a Dask scheduler that takes the fits.
    checkpoint : str or Path, optional
        A folder for finished fits, so that a run that was stopped carries on.

    Returns
    -------
    Comparison
        With the tables `scores` and `predictions`, and the methods `means`, `ranks` and `tests`.
    """
    rest = list(others)
    if isinstance(cohorts, pd.DataFrame | np.ndarray):
        if y is None and not rest:
            raise InputError("Give y with X, as in compare(X, y, models).")
        checked = [cohort_of(cohorts, rest.pop(0) if y is None else y)]
    else:
        given = [cohorts] if isinstance(cohorts, Cohort) else cohorts
        checked = [without_clinical_copies(cohort) for cohort in given]
    for line in (line for cohort in checked for line in cohort.ledger.lines()):
        warnings.warn(line, stacklevel=2)
    if models is None:
        models = rest.pop(0) if rest else [DEFAULT_MODEL]
    if rest:
        raise InputError("Call it as compare(cohort, models) or as compare(X, y, models).")
    repeats = Path(splits) if isinstance(splits, str) else splits
    protocol = Protocol(repeats, folds, leave_cancer_out, seed)
    tuning = Tuning(tune) if isinstance(tune, int) and tune else tune or None
    studies = []
    for cohort in checked:
        named = models
        if not isinstance(named, Mapping):
            named = {name: make_model(name, cohort.binary, random_state=seed) for name in named}
        studies.append(Study.of(cohort, named, protocol.splits(cohort), horizon))
    return Runner(jobs, scheduler, Path(checkpoint) if checkpoint else None, tuning).run(studies)
