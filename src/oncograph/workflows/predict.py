"""`oncograph predict`."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import sampling_note
from oncograph.cohort.sources import Source, cohort_name
from oncograph.errors import InputError
from oncograph.evaluation.scoring import standard_times
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import kind_of
from oncograph.models.saving.store import load_model, model_files
from oncograph.models.survival.base import SurvivalModel
from oncograph.workflows.console import say
from oncograph.workflows.external import external_validation
from oncograph.workflows.inputs import run_record, sidecars
from oncograph.workflows.model_inputs import HELD_BY_THE_MODEL, assess_patients
from oncograph.workflows.options import Data, NewSamples, ignored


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


def predict(
    folder: Path,
    expression: Path,
    data: Data,
    samples: NewSamples,
    times: list[float],
    out: Path,
    overwrite: bool,
) -> None:
    check_free(out, "predict", overwrite)
    model, ledger, source = load_model(folder), Ledger(), Source(expression, data.platform)
    ledger.notes += ignored(data, HELD_BY_THE_MODEL, "the saved model holds all that it needs")
    X, assessment = assess_patients(model, source, data, samples, ledger)
    predictions = assessment.table
    if model.binary:
        predictions = predictions.assign(cohort=X[COHORT])
        ledger.notes.append(sampling_note(model.endpoint))
        if times:
            ledger.notes.append("Ignored, since a yes/no outcome has no times: --at.")
    else:
        survival = _survival_columns(model, X, predictions.risk, times, ledger.notes)
        first_check = predictions.columns.get_loc("covariates_imputed")
        parts = (predictions.iloc[:, :first_check], survival, predictions.iloc[:, first_check:])
        predictions = pd.concat(parts, axis=1)
    validation = external_validation(model, source, data, X, predictions, ledger)

    files = [*model_files(folder), expression, *sidecars([expression], data), *data.files]
    arguments = {"model": folder, "expression": expression, "at": times} | asdict(samples)
    record = run_record("predict", files + samples.files, **arguments, **asdict(data))
    record |= {"time_unit": model.get_params().get("time_unit"), "notes": ledger.lines()}
    with results_folder(out, record, overwrite) as scratch:
        write_csv(scratch / "predictions.csv", predictions.reset_index())
        if validation:
            from oncograph.report.external import verdict, write_external_report

            write_external_report(validation, ledger.lines(), scratch)
            labels = {
                "cohort": cohort_name(expression),
                "model": kind_of(model),
                "split": "external",
            }
            write_csv(scratch / "scores.csv", pd.DataFrame([labels | validation.scores]))
    patients = "1 patient" if len(X) == 1 else f"{len(X):,} patients"
    say(f"Scored {patients}: {out / 'predictions.csv'}", ledger.lines())
    if validation:
        say(verdict(validation))
        say(f"Report: {out / 'report.html'}")
