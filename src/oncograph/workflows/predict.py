"""`oncograph predict`."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.genes import read_gene_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.new_patients import read_patients
from oncograph.cohort.scale import DESCRIPTIONS, Units
from oncograph.errors import about, examples
from oncograph.evaluation.scoring import standard_times
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.gene_model import GeneModel
from oncograph.models.store import load_model, model_files
from oncograph.stats.outcome import Array
from oncograph.workflows.console import say
from oncograph.workflows.inputs import run_record
from oncograph.workflows.options import Data


def _score_genes(
    model: GeneModel, X: pd.DataFrame, units: Units | None, notes: list[str]
) -> tuple[Array, dict[str, Array]]:
    """Risks, and the columns that say how far to trust each."""
    expression, scaler = model.expression(X, units), model.scaler_
    measured = ~np.isnan(expression.logs)
    found = np.asarray(measured.any(axis=1))
    notes.append(
        f"Found {found.sum():,} of the model's {len(found):,} genes ({found.mean():.0%})"
        + ("." if found.all() else "; the others count as typical, which draws risks together.")
    )
    notes.append(f"Scale: {DESCRIPTIONS[expression.units]}.")
    if (unlike := scaler.departures(expression.logs)[0] > scaler.distance_limit).any():
        notes.append(f"Unlike the training patients, so doubtful: {examples(X.index[unlike])}.")
    checks = {"genes_found": measured.mean(axis=0).round(4), "unlike_training": unlike}
    return model.risk_from_expression(X, expression), checks


def predict(
    folder: Path, expression: Path, data: Data, times: list[float], out: Path, overwrite: bool
) -> None:
    check_free(out, "predict", overwrite)
    model, ledger = load_model(folder), Ledger()
    needed = [*model.encoder_.columns, *([model.strata] if model.strata else [])]
    table = (
        read_gene_table(data.gene_table) if data.gene_table else getattr(model, "gene_table", None)
    )
    X = read_patients(expression, data.clinical, covariates=needed, gene_table=table, ledger=ledger)
    named = {f"at_{time:g}": time for time in times} or standard_times(
        model.follow_up_, model.time_unit
    )

    checks: dict[str, Array] = {}
    with about(expression):
        if isinstance(model, GeneModel):
            risk, checks = _score_genes(model, X, data.units, ledger.notes)
        else:
            risk = model.predict(X)
        survival = model.survival_from_risk(X, risk, list(named.values()))
    if (imputed := model.encoder_.unknown(X)).any():
        ledger.notes.append(
            f"{(imputed > 0).sum():,} have unknown covariates, set to the training mean."
        )
    if survival.isna().to_numpy().any():
        ledger.notes.append(
            f"Survival past the last follow-up, {model.follow_up_[-1]:g}, is left empty."
        )
    predictions = pd.DataFrame(
        {"patient": X.index, "risk": risk, "risk_group": model.group_from_risk(risk)}
        | {
            f"survival_{name}": column
            for name, column in zip(named, survival.to_numpy().T, strict=True)
        }
        | {"covariates_imputed": imputed}
        | checks
    )

    files = [*model_files(folder), expression, *data.clinical, *filter(None, [data.gene_table])]
    record = run_record(
        "predict", files, model=folder, expression=expression, times=times, **vars(data)
    )
    record |= {"time_unit": model.time_unit, "notes": ledger.lines()}
    with results_folder(out, record, overwrite) as scratch:
        write_csv(scratch / "predictions.csv", predictions)
    say(f"Scored {len(X):,} patient{'s' * (len(X) > 1)}: {out / 'predictions.csv'}", ledger.lines())
