"""`oncograph predict`."""

from pathlib import Path

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import sampling_note
from oncograph.cohort.scale import DESCRIPTIONS
from oncograph.cohort.sources import Source, cohort_name
from oncograph.errors import InputError, about, examples
from oncograph.evaluation.scoring import standard_times
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import kind_of
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.models.estimator import Model
from oncograph.models.reading import HARMONISED, Reading
from oncograph.models.store import load_model, model_files
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.outcome import Array
from oncograph.workflows.console import say
from oncograph.workflows.external import external_validation
from oncograph.workflows.inputs import run_record
from oncograph.workflows.model_inputs import patients_for
from oncograph.workflows.options import Data


def _survival_columns(
    model: SurvivalModel, X: pd.DataFrame, risk: Array, times: list[float], notes: list[str]
) -> pd.DataFrame:
    if not all(time >= 0 for time in times):
        raise InputError("--at takes times of zero or more.")
    named = {f"at_{t:g}": t for t in times} or standard_times(model.follow_up_, model.time_unit)
    table = model.survival_from_risk(X, risk, list(named.values())).set_axis(list(named), axis=1)
    if table.isna().to_numpy().any():
        notes.append(f"Times past the last follow-up, {model.follow_up_[-1]:g}, are left empty.")
    table = (
        (1 - table).add_prefix("incidence_") if model.competing_ else table.add_prefix("survival_")
    )
    table.insert(0, "risk_group", model.group_from_risk(risk))
    return table


def _trust_columns(
    model: Model, X: pd.DataFrame, reading: Reading, notes: list[str]
) -> pd.DataFrame:
    """How far each patient's inputs were complete, and like the training data."""
    table = pd.DataFrame({"covariates_imputed": model.encoder_.unknown(X)}, X.index)
    if imputed := table.covariates_imputed.astype(bool).sum():
        notes.append(f"Patients with unknown covariates, set to the training mean: {imputed:,}.")
    if reading.patients:
        table = table.join(pd.concat(reading.patients))
        found = table.genes_found.mean()
        notes.append(
            f"Found {found:.1%} of the model's genes"
            + ("." if found == 1 else "; the others count as typical, which draws risks together.")
        )
        notes += [f"Scale: {DESCRIPTIONS[units]}." for units in sorted(reading.units)]
        if reading.harmonised:
            notes.append(HARMONISED)
        if len(unlike := X.index[table.unlike_training]):
            notes.append(f"Unlike the training patients, so doubtful: {examples(unlike)}.")
    return table


def predict(
    folder: Path,
    expression: Path,
    data: Data,
    times: list[float],
    cohort: str | None,
    out: Path,
    overwrite: bool,
) -> None:
    check_free(out, "predict", overwrite)
    model, ledger, reading = load_model(folder), Ledger(), Reading(data.units)
    X = patients_for(model, source := Source(expression, data.platform), data, cohort, ledger)
    with about(expression):
        if isinstance(model, EnsembleCore):
            risks = model.risk_with_interval(X, reading)
            tables = [pd.DataFrame(risks, X.index, ["risk", "risk_low", "risk_high"])]
        else:
            tables = [pd.DataFrame({"risk": model.predict_risk(X, reading)}, X.index)]
        if isinstance(model, SurvivalModel):
            tables.append(
                _survival_columns(model, X, tables[0].risk.to_numpy(), times, ledger.notes)
            )
        else:
            tables.append(X[[COHORT]])
            ledger.notes.append(sampling_note(model.endpoint))
    predictions = pd.concat([*tables, _trust_columns(model, X, reading, ledger.notes)], axis=1)
    validation = external_validation(model, source, data, X, predictions, ledger)

    files = [*model_files(folder), expression, *data.files]
    arguments = {"model": folder, "expression": expression, "at": times, "cohort": cohort}
    record = run_record("predict", files, **arguments, **vars(data))
    record |= {"time_unit": getattr(model, "time_unit", None), "notes": ledger.lines()}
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
    say(f"Scored {len(X):,} patient{'s' * (len(X) > 1)}: {out / 'predictions.csv'}", ledger.lines())
    if validation:
        say(verdict(validation))
        say(f"Report: {out / 'report.html'}")
