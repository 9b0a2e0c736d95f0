"""`oncograph train` and `oncograph demo`."""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.simulation import Simulation, simulate
from oncograph.cohort.sources import cohort_name
from oncograph.errors import FitError, about
from oncograph.evaluation.splits import SURVIVAL_FOLDS, folds
from oncograph.evaluation.validation import SHRUNKEN, clinical_effects, cross_validate
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import DEFAULT_MODEL
from oncograph.models.store import write_model
from oncograph.models.survival.base import SurvivalModel
from oncograph.models.survival.clinical import ClinicalCox
from oncograph.report.methods import methods_paragraph
from oncograph.report.training import (
    ClinicalEffects,
    TrainingReport,
    verdict,
    write_training_report,
)
from oncograph.stats.regression import schoenfeld_test
from oncograph.workflows.binary import train_binary
from oncograph.workflows.console import progress_bar, say
from oncograph.workflows.inputs import Inputs
from oncograph.workflows.options import Data, Run
from oncograph.workflows.settings import Settings


def train(
    expression: list[Path], data: Data, run: Run, model: str | None, splits: int | None
) -> None:
    """For survival, several cohorts each get a model, in a subfolder of their name."""
    if (inputs := Inputs(expression, data)).binary:
        train_binary(inputs, run, model, splits)
        return
    folders = [run.out / cohort_name(path) if expression[1:] else run.out for path in expression]
    for folder in folders:
        check_free(folder, "train", run.overwrite)
    for path, folder in zip(expression, folders, strict=True):
        _train_one(Inputs([path], data), replace(run, out=folder), model, splits)


def demo(run: Run) -> None:
    check_free(run.out, "train", run.overwrite)
    say("The demo's patients and genes are simulated.")
    simulation = simulate(seed=run.seed)
    with tempfile.TemporaryDirectory() as scratch:
        files = simulation.write(Path(scratch))
        data = Data(clinical=[files["clinical"]])
        _train_one(Inputs([files["expression"]], data), run, None, None, simulation)


def _clinical_effects(cohort: Cohort, model: SurvivalModel) -> ClinicalEffects | None:
    if not isinstance(model, ClinicalCox):
        try:
            model = ClinicalCox(covariates=cohort.covariates, strata=cohort.strata, ties=model.ties)
            model.fit(cohort.X, cohort.y)
        except FitError:  # no covariate, or none that varies within a stratum
            return None
    return ClinicalEffects(*clinical_effects(cohort, model), model.cox_.separated)


def _train_one(
    inputs: Inputs,
    run: Run,
    name: str | None,
    splits: int | None,
    simulation: Simulation | None = None,
) -> None:
    name = (name or DEFAULT_MODEL).lower()
    settings, path = Settings(inputs, run), inputs.expression[0]
    with progress_bar(f"Reading {path.name}"):
        cohort = inputs.cohort(path)
    model = settings.models([name], cohort)[name]
    notes = cohort.describe()
    if cohort.covariates and not model.covariates:
        notes.append(f"{name} uses genes alone; {name}+clinical takes the covariates too.")
    if inputs.network and not hasattr(model, "network"):
        notes.append(f"{name} makes no use of the network; --model surv-gcnn does.")
    say(repr(cohort), notes)
    record = inputs.record("train", model=name, splits=splits, **asdict(run))

    count = min(SURVIVAL_FOLDS, max(cohort.events, 2)) if splits is None else splits
    validation = None
    with about(path):
        if count:
            with progress_bar("Cross-validating") as progress:
                parts = folds(cohort, count, run.seed)
                validation = cross_validate(cohort, name, model, parts, settings.runner(progress))
        settings.fit_on_everyone(model, cohort)

    if validation:
        risks = validation.out_of_fold(name)
    else:
        risk = model.predict_risk(cohort.X, None)
        risks = pd.DataFrame({"risk": risk, "risk_group": model.group_from_risk(risk)})
    _, risk_p = schoenfeld_test(risks[["risk"]].to_numpy(), cohort.outcome, model.ties)
    report = TrainingReport(
        cohort=cohort,
        model=name,
        uses_covariates=bool(model.covariates),
        validation=validation,
        risks=risks,
        risk_schoenfeld_p=risk_p,
        clinical=_clinical_effects(cohort, model),
        methods=methods_paragraph(cohort, model, count, settings.tuning),
        notes=notes,
        simulated=simulation is not None,
    )
    with results_folder(run.out, record, run.overwrite) as folder:
        write_model(model, folder)
        write_training_report(report, folder)
        if validation:
            scores = validation.comparison.scores
            write_csv(folder / "scores.csv", scores[scores.model != SHRUNKEN])
            write_csv(folder / "predictions.csv", risks.reset_index())
        if report.clinical:
            write_csv(folder / "hazard_ratios.csv", report.clinical.table)
        if simulation:
            simulation.write(folder / "data")
    say(verdict(report))
    say(f"Report: {run.out / 'report.html'}")
