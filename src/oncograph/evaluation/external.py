"""How well a model predicts cohorts that it was not trained on, each alone and all together."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.repeats import shared_patients
from oncograph.errors import InputError, examples, listed
from oncograph.evaluation.evidence.cohorts import POOLED, forest_table, with_pooled_row
from oncograph.evaluation.evidence.effects import ratio_name
from oncograph.evaluation.evidence.evidence import LABEL_HORIZON, Evidence
from oncograph.evaluation.external_cohort import ScoredCohort, in_unit, score_cohort, weigh
from oncograph.evaluation.scoring import default_horizon, round_down
from oncograph.models.estimator import Model
from oncograph.models.preprocessing.new_samples import HARMONISED


@dataclass(frozen=True, repr=False)
class Validation:
    """A model's results in other cohorts, as `validate` returns them.

    Attributes
    ----------
    model : estimator
    table : DataFrame
        A row for each cohort and a last one, `pooled`, with the columns of `validation.csv`.
    cohorts : dict of str to Evidence
        Each cohort's scores, whose methods give the tables behind the figures.
    random_sets : dict of str to DataFrame
        Each cohort's `Evidence.random_sets`.
    notes : dict of str to list of str
        What was converted, harmonised or left out in each cohort.
    failures : dict of str to str
        Why a cohort could not be used.
    taken_out_of_atlas : list of str
        The studies of the model's atlas that hold these patients, who were scored without them.
    overlaps : list of tuple
        Each pair of cohorts that share patients, with their number. Pooling counts them twice.
    """

    model: Model
    table: pd.DataFrame
    cohorts: dict[str, Evidence]
    random_sets: dict[str, pd.DataFrame]
    notes: dict[str, list[str]]
    failures: dict[str, str]
    taken_out_of_atlas: list[str]
    overlaps: list[tuple[str, str, int]]

    def __repr__(self) -> str:
        return str(self.summary().round(3))

    def summary(self) -> pd.DataFrame:
        """The chief columns of `table`."""
        shown = ["cohort", "patients", "events", "c_index", "c_no_genes"]
        return self.table[[*shown, ratio_name(self.model.binary), "p"]]

    @property
    def harmonised(self) -> list[str]:
        """The cohorts whose genes were mapped onto the training values by their ranks."""
        return [name for name, notes in self.notes.items() if HARMONISED in notes]

    @property
    def predictions(self) -> pd.DataFrame:
        """Every patient's scores, with their `cohort` and `patient`."""
        scores = {name: evidence.scores for name, evidence in self.cohorts.items()}
        return pd.concat(scores, names=["cohort", "patient"]).reset_index()

    def forest(self, measure: str = "ratio") -> pd.DataFrame:
        """One measure in each cohort and pooled, for `plot_forest`.

        Parameters
        ----------
        measure : {"ratio", "c_index"}
            The adjusted hazard or odds ratio of the gene score, or the model's C-index or AUROC.

        Returns
        -------
        DataFrame
        """
        binary = self.model.binary
        names = {"ratio": ratio_name(binary), "c_index": "auroc" if binary else "c_index"}
        if measure not in names:
            raise InputError(f"measure cannot be {measure!r}. Choose among {examples(names)}.")
        return forest_table(self.table, names[measure])


def check_horizon(model: Model, horizon: float | None) -> None:
    if horizon is None:
        return
    if model.binary:
        raise InputError("A yes/no outcome has no times. Leave out --horizon.")
    if not 0 < horizon <= model.follow_up_[-1]:
        raise InputError(
            f"--horizon takes a time in the model's unit, above 0 and within its follow-up of "
            f"{model.follow_up_[-1]:g} {model.time_unit or '(unit not stated)'}."
        )


def _horizons(model: Model, cohorts: list[Cohort], asked: float | None) -> list[float]:
    """One time for all, in each cohort's unit. Where a unit is unknown, a cohort has its own."""
    if model.binary:
        return [LABEL_HORIZON] * len(cohorts)
    own, unit = [default_horizon(cohort) for cohort in cohorts], model.time_unit
    reached = [
        in_unit(time, one.time_unit, "years") for time, one in zip(own, cohorts, strict=True)
    ]
    if asked:
        years = in_unit(asked, unit, "years")
    else:
        years = min((time for time in reached if np.isfinite(time)), default=np.nan)
        end = in_unit(model.follow_up_[-1], unit, "years")
        if years > end:
            years = max((y for y in (1, 2, 3, 5) if y <= end), default=round_down(end))
    shared = [in_unit(years, "years", cohort.time_unit) for cohort in cohorts]
    return [
        time if np.isfinite(time) else asked or default
        for time, default in zip(shared, own, strict=True)
    ]


def require_a_cohort(usable: Mapping[str, Any], failures: Mapping[str, str]) -> None:
    if usable:
        return
    reasons = [why if name in why else f"{name}: {why}" for name, why in failures.items()]
    several = "No cohort can be used. " if len(failures) > 1 else ""
    raise InputError(several + " ".join(reasons) or "No cohort was given.")


def _overlaps(scored: Mapping[str, ScoredCohort]) -> list[tuple[str, str, int]]:
    counts = [
        (first, second, int(shared_patients(scored[first].cohort.X, scored[second].cohort.X).sum()))
        for first, second in combinations(scored, 2)
    ]
    return [overlap for overlap in counts if overlap[-1]]


def validation_of(
    model: Model,
    scored: Mapping[str, ScoredCohort],
    failures: Mapping[str, str],
    horizon: float | None = None,
    seed: int = 0,
) -> Validation:
    require_a_cohort(scored, failures)
    horizons = _horizons(model, [one.cohort for one in scored.values()], horizon)
    cohorts, random_sets, rows = {}, {}, []
    for (name, one), time in zip(scored.items(), horizons, strict=True):
        cohorts[name], row = weigh(name, one, time)
        random_sets[name] = cohorts[name].random_sets(seed)
        if len(random_sets[name]):
            own, *drawn = random_sets[name].iloc[:, -1]
            row["random_sets_beaten"] = np.mean(np.less(drawn, own))
        rows.append(row)
    table = with_pooled_row(pd.DataFrame(rows), model.binary)
    notes = {name: one.notes for name, one in scored.items()}
    atlases = [one.model.atlas_ for one in scored.values() if one.model.atlas_]
    taken_out = list(dict.fromkeys(study for atlas in atlases for study in atlas.taken_out))
    return Validation(
        model, table, cohorts, random_sets, notes, dict(failures), taken_out, _overlaps(scored)
    )


def _named(cohorts: Cohort | Sequence[Cohort] | Mapping[str, Cohort]) -> Mapping[str, Cohort]:
    if isinstance(cohorts, Mapping):
        return cohorts
    cohorts = [cohorts] if isinstance(cohorts, Cohort) else cohorts
    if not all(isinstance(one, Cohort) for one in cohorts):
        raise InputError("validate takes what read_cohort returns, or a list or dict of that.")
    # A cohort with a yes/no outcome is always called "pooled", as the table's last row is.
    names = [listed(list(one.units)) if one.name == POOLED else one.name for one in cohorts]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two cohorts are called {examples(repeated)}. Name them in a dict.")
    return dict(zip(names, cohorts, strict=True))


def validate(
    model: Model,
    cohorts: Cohort | Sequence[Cohort] | Mapping[str, Cohort],
    *,
    horizon: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Validation:
    """Score a fitted model on other cohorts, and ask whether its genes add to the covariates there.

    Training patients are left out. A cohort that cannot be scored is left out with a warning,
    unless no other is left.

    Parameters
    ----------
    model : estimator
        A fitted model. Its probabilities are checked only if it was given a `time_unit`.
    cohorts : Cohort, or a list or dict of them
        From `read_cohort`, each with its own platform, time unit and covariates.
    horizon : float, optional
        The time for calibration and net benefit, in the model's unit. By default the longest of 1,
        2, 3, 5 and 10 years that a fifth of the patients of every cohort are followed for.
    seed : int, default 0
        For the random gene sets.
    **options
        As for the model's `assess`.

    Returns
    -------
    Validation

    Examples
    --------
    >>> result = og.validate(model, [og.read_cohort(path) for path in paths])  # doctest: +SKIP
    >>> og.plot_forest(result.forest())  # doctest: +SKIP
    >>> og.plot_roc(result.cohorts["cohort_a"].roc())  # doctest: +SKIP
    """
    check_is_fitted(model)
    check_horizon(model, horizon)
    scored, failures = {}, {}
    for name, cohort in _named(cohorts).items():
        try:
            scored[name] = score_cohort(model, cohort, **options)
        except InputError as error:
            failures[name] = str(error)
    validation = validation_of(model, scored, failures, horizon, seed)
    for name, reason in failures.items():
        warnings.warn(f"{name} was left out. {reason}", stacklevel=2)
    return validation
