"""A page for each of a few patients."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort.metastasis import sampling_note
from oncograph.evaluation.evidence.labels import endpoint_name, time_name
from oncograph.evaluation.evidence.profiles import PatientProfile, profile_of
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.report.methods import model_credit
from oncograph.report.page import Page
from oncograph.report.plots.curves import plot_patient_survival
from oncograph.report.plots.nomogram import plot_drivers

_LONGEST_FILE_NAME = 80


def example_patients(risk: pd.Series) -> list[str]:
    """One of low, one of middling and one of high risk."""
    ordered = risk.sort_values(kind="stable").index
    return list(dict.fromkeys(ordered[int(share * len(risk))] for share in (0.1, 0.5, 0.9)))


def _file_name(patient: str, taken: Sequence[Path]) -> str:
    """Ids may hold anything, and some file systems do not tell case apart."""
    stem = name = re.sub(r"[^\w-]", "_", patient)[:_LONGEST_FILE_NAME]
    number = 1
    while name.lower() in (path.stem.lower() for path in taken):
        number += 1
        name = f"{stem}-{number}"
    return name


def _yearly(profile: PatientProfile) -> list[list[str | float]]:
    """The curve and its interval at 1, 3, 5 and 10 years, as far as it reaches."""
    curve = profile.survival
    if curve.empty or curve.time_unit.iloc[0] != "years":
        return []
    return [
        [time_name(years, "years"), *curve[curve.time <= years].iloc[-1, 1:4]]
        for years in (1, 3, 5, 10)
        if years <= curve.time.max()
    ]


def write_patient_pages(
    model: Model,
    X: pd.DataFrame,
    inputs: ModelInputs,
    patients: Sequence[str],
    folder: Path,
    checks: pd.DataFrame,
) -> dict[str, str]:
    """Write `patients/ID.html` in `folder`, and return each page's address from there.

    `checks` has any of `training_patient` and `unlike_training`, for the patients of `X`.
    """
    addresses = {}
    for patient in patients if model.was_trained else ():
        profile = profile_of(model, X, inputs, patient)
        name = _file_name(profile.patient, list(folder.glob("patients/*.html")))
        page, curve = Page(folder / "patients", f"{name}.html"), None
        if len(profile.survival):
            curve = page.plot(f"{name}_survival", plot_patient_survival, profile.survival)
        drivers = page.plot(f"{name}_drivers", plot_drivers, profile.drivers)
        page.write(
            "patient.html",
            profile=profile,
            binary=model.binary,
            endpoint=endpoint_name(model.endpoint),
            credit=model_credit(model),
            sampling=sampling_note(model.endpoint) if model.binary else "",
            checks=checks.loc[patient].to_dict(),
            yearly=_yearly(profile),
            curve=curve,
            drivers=drivers,
        )
        addresses[profile.patient] = f"patients/{name}.html"
    return addresses
