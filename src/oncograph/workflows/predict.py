"""`oncograph predict`."""

from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import sampling_note
from oncograph.cohort.sources import Source
from oncograph.errors import InputError, about
from oncograph.evaluation.evidence.choices import Choices
from oncograph.evaluation.external import Validation, check_horizon, validation_of
from oncograph.evaluation.external_cohort import (
    LEAST_PATIENTS,
    ScoredCohort,
    require_same_kind,
    score_cohort,
)
from oncograph.evaluation.scoring import LABEL_MEASURES, MEASURES, standard_times
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import kind_of
from oncograph.models.estimator import Model
from oncograph.models.inputs import Assessment
from oncograph.models.survival.base import SurvivalModel
from oncograph.workflows.console import say
from oncograph.workflows.external import read_for_validation, show_validation
from oncograph.workflows.figures import choices_for, chosen_patients
from oncograph.workflows.inputs import run_record, sidecars
from oncograph.workflows.model_inputs import (
    HELD_BY_THE_MODEL,
    assess_options,
    names_outcome,
    open_model,
    patients_for,
    with_cohort_named,
)
from oncograph.workflows.options import Data, Figures, NewSamples, ignored

# Up to this many patients each get a page without being asked for.
_FEW_PATIENTS = 10
_FOR_A_VALIDATION = ("horizon", "risk_groups", "subgroups", "reference_level")


def _survival_columns(
    model: SurvivalModel, X: pd.DataFrame, risk: pd.Series, times: list[float], notes: list[str]
) -> pd.DataFrame:
    if not all(time >= 0 for time in times):
        raise InputError("--at takes times of zero or more.")
    named = {f"at_{t:g}": t for t in times} or standard_times(model.follow_up_, model.time_unit)
    table = model.survival_from_risk(X, risk.to_numpy(), list(named.values()))
    table = table.set_axis(list(named), axis=1)
    if (model.cohort_of(X) < 0).any():
        notes.append(
            "These patients are of no training cohort, so their probabilities rest on the baseline "
            "hazard of all cohorts together, which needs one known time unit. --cohort names one."
        )
    if table.isna().to_numpy().any():
        notes.append("Times past the last follow-up of the training patients are left empty.")
    if model.competing_:
        return (1 - table).add_prefix("incidence_")
    return table.add_prefix("survival_")


def _outcomes(
    model: Model, source: Source, data: Data, patients: int, ledger: Ledger
) -> Cohort | None:
    """Outcomes that cannot be read are an error if the options named them, and else a note."""
    tables = data.clinical or source.sidecar or source.matrix.tables
    if not names_outcome(data) and (not tables or patients < LEAST_PATIENTS):
        return None
    try:
        cohort = read_for_validation(model, source, data)
        require_same_kind(model, cohort)
    except InputError as error:
        if names_outcome(data):
            raise
        ledger.notes.append(f"No validation report. {error}")
        return None
    return cohort


def _assess(
    model: Model, source: Source, data: Data, samples: NewSamples, ledger: Ledger
) -> tuple[pd.DataFrame, Assessment, ScoredCohort | None]:
    """All patients scored, and those among them who can validate the model."""
    X, scored = patients_for(model, source, data, samples.cohort, ledger), None
    if cohort := _outcomes(model, source, data, len(X), ledger):
        cohort = replace(cohort, X=with_cohort_named(model, cohort.X, samples.cohort, Ledger()))
        try:
            model = model.blind_to(cohort.X, cohort.y)
        except InputError as error:
            ledger.notes.append(f"No validation report. {error}")
            cohort = None
    options = assess_options(model, data, samples, ledger)
    with about(source.path):
        assessment = model.assess(X, **options)
    ledger.notes += assessment.notes
    if cohort:
        try:
            scored = score_cohort(model, cohort, assessment, covariates=options["covariates"])
        except InputError as error:
            ledger.notes.append(f"No validation report. {error}")
    if scored:
        if seen := assessment.table.training_patient.sum():
            ledger.notes.append(f"The validation leaves out {seen:,} training patients.")
        ledger.notes.append(f"Validated on {len(scored.scores):,} patients with a usable outcome.")
    return X, assessment, scored


def _predictions(
    model: Model, X: pd.DataFrame, table: pd.DataFrame, times: list[float], ledger: Ledger
) -> pd.DataFrame:
    if not model.was_trained:
        if times:
            ledger.notes.append("Ignored, since a published signature has no survival curve: --at.")
        return table
    if model.binary:
        ledger.notes.append(sampling_note(model.endpoint))
        if times:
            ledger.notes.append("Ignored, since a yes/no outcome has no times: --at.")
        return table.assign(cohort=X[COHORT])
    survival = _survival_columns(model, X, table.risk, times, ledger.notes)
    first_check = table.columns.get_loc("covariates_imputed")
    return pd.concat([table.iloc[:, :first_check], survival, table.iloc[:, first_check:]], axis=1)


def _write_validation(
    validation: Validation, choices: Choices, pages: dict[str, str], folder: Path
) -> None:
    from oncograph.report.external import write_validation_report

    write_validation_report(validation, choices, pages, folder)
    write_csv(folder / "validation.csv", validation.table)
    measures = LABEL_MEASURES if validation.model.binary else MEASURES
    scores = validation.table.iloc[:1].assign(model=kind_of(validation.model), split="external")
    write_csv(folder / "scores.csv", scores[["cohort", "model", "split", *measures]])


def predict(
    folder: Path,
    expression: Path,
    data: Data,
    samples: NewSamples,
    figures: Figures,
    times: list[float],
    out: Path,
    overwrite: bool,
) -> None:
    check_free(out, "predict", overwrite)
    model, model_files = open_model(folder, data)
    ledger, source = Ledger(), Source(expression, data.platform)
    check_horizon(model, figures.horizon)
    ledger.notes += ignored(data, HELD_BY_THE_MODEL, "the saved model holds all that it needs")
    X, assessment, scored = _assess(model, source, data, samples, ledger)
    model = assessment.model
    predictions = _predictions(model, X, assessment.table, times, ledger)
    patients = chosen_patients(figures, X.index)
    if patients is None:
        patients = list(X.index) if len(X) <= _FEW_PATIENTS else []
    validation = None
    if scored:
        choices = choices_for(figures, [scored.cohort])
        validation = validation_of(model, {source.name: scored}, {}, figures.horizon)
    else:
        ledger.notes += ignored(figures, _FOR_A_VALIDATION, "there is no validation")

    files = [*model_files, expression, *sidecars([expression], data), *data.files]
    arguments = {"model": folder, "expression": expression, "at": times} | asdict(samples)
    record = run_record(
        "predict", files + samples.files, **arguments, **asdict(data), **asdict(figures)
    )
    record |= {"time_unit": model.get_params().get("time_unit"), "notes": ledger.lines()}
    with results_folder(out, record, overwrite) as scratch:
        write_csv(scratch / "predictions.csv", predictions.reset_index())
        pages = {}
        if patients:
            from oncograph.report.patients import write_patient_pages

            inputs = assessment.inputs
            pages = write_patient_pages(model, X, inputs, patients, scratch, assessment.table)
        if validation:
            _write_validation(validation, choices, pages, scratch)
    count = "1 patient" if len(X) == 1 else f"{len(X):,} patients"
    say(f"Scored {count}: {out / 'predictions.csv'}", ledger.lines())
    if pages:
        say(f"A page on what drives each risk: {out / 'patients'}")
    if validation:
        show_validation(validation, out)
