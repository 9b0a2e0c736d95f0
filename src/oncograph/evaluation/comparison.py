"""Several models on the same splits of one or more cohorts."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone

from oncograph.cohort.cohort import Cohort
from oncograph.errors import FitError, InputError
from oncograph.evaluation.checkpoint import Checkpoint
from oncograph.evaluation.contestants import is_ours
from oncograph.evaluation.fits import Fit, Task
from oncograph.evaluation.scoring import LABEL_MEASURES, MEASURES, default_horizon
from oncograph.evaluation.significance import paired_tests
from oncograph.evaluation.splits import Split, cohort_labels
from oncograph.evaluation.tuning import Tuning
from oncograph.evaluation.workers import Work, run_locally
from oncograph.models.catalogue import NO_GENES, make_model

# Called with the number of fits done and the number in all.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Study:
    """One cohort, its models by name, and the splits that all of them see."""

    cohort: Cohort
    models: dict[str, Any]
    splits: list[Split]
    horizon: float

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of the scores, the chief one first."""
        return LABEL_MEASURES if self.cohort.binary else MEASURES

    @property
    def atlas_notes(self) -> list[str]:
        """What its models take from the atlas, and which studies they leave out."""
        ours = filter(is_ours, self.models.values())
        return list(dict.fromkeys(note for model in ours for note in model.atlas_notes()))

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        models: Mapping[str, Any],
        splits: list[Split],
        horizon: float | None = None,
        *,
        with_no_genes: bool = True,
    ) -> "Study":
        """Adds the baselines, and gives our models the cohort's covariates and strata.

        `with_no_genes` adds an ensemble's clinical part as a model of its own.
        """
        baselines = ["cancer-type"] if cohort.binary else []
        if cohort.covariates:
            baselines.append("clinical")
        ready = {name: make_model(name, cohort.binary) for name in baselines if name not in models}
        ready |= {name: clone(model) for name, model in models.items()}
        if not cohort.covariates and len(ready) > 1:
            ready.pop("clinical", None)
        ours = [model for model in ready.values() if is_ours(model)]
        for model in ours:
            if model.binary != cohort.binary:
                raise InputError(f"{type(model).__name__} is a model of another kind of outcome.")
            model.check_parameters()
            model.check_cohort(cohort)
            own = model.get_params(deep=False)
            offered = {
                "covariates": cohort.covariates,
                "strata": cohort.strata,
                "time_unit": cohort.time_unit,
                "cohort_name": cohort.name,
                "endpoint": cohort.endpoint,
            }
            model.set_params(**{k: v for k, v in offered.items() if k in own and own[k] is None})
            # The whole cohort tells its studies, so that none holds a test patient either.
            model.set_params(atlas=model.settled(cohort).atlas)
        families = {model.family: model for model in reversed(ours)}
        ensemble = families.get("ensemble")
        if with_no_genes and ensemble and ensemble.covariates and NO_GENES not in families:
            ready[NO_GENES] = ensemble.without_genes()
        if cohort.binary:
            return cls(cohort, ready, splits, np.nan)
        if horizon is not None and not 0 < horizon < cohort.y["time"].max():
            raise InputError(
                f"{cohort.name}: Follow-up ends at {cohort.y['time'].max():g}, so --horizon must "
                "lie between 0 and that, in the cohort's time unit."
            )
        return cls(cohort, ready, splits, horizon or default_horizon(cohort))


@dataclass(frozen=True)
class Comparison:
    """Several models' results on the same splits.

    Attributes
    ----------
    studies : list of Study
        Each cohort, with its models and splits.
    scores : DataFrame
        A row for each fit, as in `scores.csv`.
    predictions : DataFrame
        A row for each fit and test patient, as in `predictions.csv`.
    fits : dict of str to list of Fit
        Each model's fits, in the order of `scores`.
    """

    studies: list[Study]
    scores: pd.DataFrame
    predictions: pd.DataFrame
    fits: dict[str, list[Fit]] = field(default_factory=dict, repr=False)

    @property
    def _chief_measure(self) -> str:
        return "c_index" if "c_index" in self.scores else "auroc"

    @property
    def failures(self) -> pd.DataFrame:
        return self.scores.loc[self.scores.error != "", ["cohort", "model", "split", "error"]]

    def require_every_fit(self, model: str) -> None:
        for failure in self.failures[self.failures.model == model].itertuples():
            raise FitError(
                f"{failure.cohort}: {failure.model} failed on {failure.split}. {failure.error}"
            )

    def means(self) -> pd.DataFrame:
        """Each measure's mean over splits, by cohort and model."""
        return self.scores.groupby(["cohort", "model"], sort=False)[
            [*self.studies[0].measures, "seconds"]
        ].mean()

    def ranks(self, by: Literal["mean", "std"] = "mean") -> pd.DataFrame:
        """Rank the models in each cohort, and then by the sum of those ranks.

        Parameters
        ----------
        by : {"mean", "std"}, default="mean"
            Rank 1 has the highest mean C-index or AUROC over the splits, or its lowest SD.

        Returns
        -------
        DataFrame
            Models in rows, and the cohorts and `Overall` in columns.
        """
        values = self.scores.groupby(["model", "cohort"])[self._chief_measure].agg(by).unstack()
        values = values.loc[self.scores.model.unique(), self.scores.cohort.unique()]
        ranks = values.rank(method="min", ascending=by == "std")
        # Only cohorts that have every model can be summed fairly.
        overall = ranks.dropna(axis=1).sum(axis=1, min_count=1).rank(method="min")
        return pd.concat([ranks, overall.rename("Overall")], axis=1)

    def tests(self, *, one_sided: bool = False) -> pd.DataFrame:
        """Paired and corrected t-tests on Harrell's C or the AUROC, for every pair of models.

        Parameters
        ----------
        one_sided : bool, default=False
            Test only whether `model` beats `baseline`.

        Returns
        -------
        DataFrame
            A row for each cohort and pair, as in `tests.csv`.
        """
        models = {name: model for study in self.studies for name, model in study.models.items()}
        return paired_tests(self.scores, models, self._chief_measure, one_sided=one_sided)


@dataclass(frozen=True)
class Runner:
    """How fits are run. With `checkpoint`, each is stored there at once and never run twice."""

    jobs: int | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None
    tuning: Tuning | None = None
    progress: Progress = lambda done, total: None

    def run(self, studies: list[Study]) -> Comparison:
        if len({study.cohort.name for study in studies}) < len(studies):
            raise InputError("Two cohorts have the same name. Rename one of the files.")
        store, keys = Checkpoint(self.checkpoint), [self._keys(study) for study in studies]
        fits = {key: fit for table in keys for key in table.values() if (fit := store.load(key))}
        work: Work = []
        for study, table in zip(studies, keys, strict=True):
            # Workers have no use for the clinical tables, which are slow to send.
            cohort = replace(study.cohort, clinical=None)
            for split in study.splits:
                wanted = {table[name, split.number]: model for name, model in study.models.items()}
                if pending := {key: model for key, model in wanted.items() if key not in fits}:
                    work.append((cohort, Task(split, pending, study.horizon, self.tuning)))

        total = len(fits) + sum(len(task.models) for _, task in work)
        self.progress(len(fits), total)
        if self.scheduler:
            from oncograph.evaluation.cluster import run_on_cluster

            finished = run_on_cluster(work, store, self.scheduler)
        else:
            finished = run_locally(work, store, self.jobs)
        for batch in finished:
            fits |= {fit.key: fit for fit in batch}
            self.progress(len(fits), total)

        tables = [
            _tables(study, name, study.splits[number], fits[key])
            for study, table in zip(studies, keys, strict=True)
            for (name, number), key in table.items()
        ]
        predicted = [rows for _, rows in tables if rows is not None]
        if not predicted:
            raise InputError(f"{studies[0].cohort.name}: Every fit failed. {tables[0][0]['error']}")
        scores = pd.DataFrame([row for row, _ in tables])
        by_model: dict[str, list[Fit]] = {}
        for table in keys:
            for (name, _), key in table.items():
                by_model.setdefault(name, []).append(fits[key])
        return Comparison(studies, scores, pd.concat(predicted, ignore_index=True), by_model)

    def _keys(self, study: Study) -> dict[tuple[str, int], str]:
        """For each model and split, a hash of everything that the fit depends on."""
        cohort = study.cohort
        software = [version(name) for name in ("oncograph", "numpy", "torch", "scikit-learn")]
        data = (cohort.name, cohort.X, cohort.y, cohort.strata) if self.checkpoint else cohort.name
        common = joblib.hash((software, data, study.horizon, self.tuning))
        splits = [joblib.hash(split) for split in study.splits]
        models = {
            name: joblib.hash(model) if self.checkpoint else name
            for name, model in study.models.items()
        }
        return {
            (name, number): joblib.hash((common, model, split))
            for name, model in models.items()
            for number, split in enumerate(splits)
        }


def _tables(
    study: Study, model: str, split: Split, fit: Fit
) -> tuple[dict[str, Any], pd.DataFrame | None]:
    labels = {"cohort": study.cohort.name, "model": model, "split": split.name}
    scores = {
        **labels,
        **dict.fromkeys(study.measures, np.nan),
        **fit.scores,
        "seconds": fit.seconds,
        **({} if study.cohort.binary else {"horizon": study.horizon}),
        "train_patients": len(split.train),
        "test_patients": len(split.test),
        "tuned": json.dumps(fit.tuned) if fit.tuned else "",
        "error": fit.error,
    }
    if fit.error:
        return scores, None
    patients = {"patient": study.cohort.X.index[split.test], "risk": fit.columns["risk"]}
    columns: dict[str, Any] = patients | labels | fit.columns
    if study.cohort.binary:
        columns["cancer"] = cohort_labels(study.cohort).to_numpy()[split.test]
        columns["label"] = study.cohort.y[split.test]
    return scores, pd.DataFrame(columns)
