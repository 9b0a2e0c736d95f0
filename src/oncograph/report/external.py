"""The report of a validation on other cohorts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from oncograph.cohort.metastasis import sampling_note
from oncograph.evaluation.evidence.choices import Choices
from oncograph.evaluation.external import Validation
from oncograph.evaluation.external_cohort import FITTED_HERE, ScoredCohort
from oncograph.io.results import write_csv
from oncograph.report.methods import model_credit, validation_methods
from oncograph.report.page import Page
from oncograph.report.patients import example_patients, write_patient_pages
from oncograph.report.plots.forest import plot_forest
from oncograph.report.sections import draw_panels
from oncograph.report.validation_verdict import validation_verdict


def write_validation_report(
    validation: Validation, choices: Choices, patients: Mapping[str, str], folder: Path
) -> None:
    """`patients` holds the addresses of the patients' pages."""
    page, table, cohorts = Page(folder), validation.table, validation.cohorts
    tables = {
        name: choices.tables(evidence) | {"random_sets": validation.random_sets[name]}
        for name, evidence in cohorts.items()
    }
    forests = {"c_index": page.plot("forest_c_index", plot_forest, validation.forest("c_index"))}
    if len(cohorts) > 1 and table.p.notna().any():
        forests["ratio"] = page.plot("forest", plot_forest, validation.forest("ratio"))
    panels = draw_panels(page, tables)
    page.write(
        "validate.html",
        validation=validation,
        binary=validation.model.binary,
        named=len(cohorts) > 1,
        rows=table.iloc[:-1],
        pooled=table.iloc[-1],
        endpoints=list(dict.fromkeys(evidence.endpoint for evidence in cohorts.values())),
        credit=model_credit(validation.model),
        verdict=validation_verdict(validation),
        fitted_here=list(table.cohort[table.baseline == FITTED_HERE]),
        sampling=sampling_note(validation.model.endpoint),
        forests=forests,
        panels=panels,
        patients=patients,
        methods=validation_methods(validation, panels),
    )


def _patient_pages(
    scored: Mapping[str, ScoredCohort], asked: Sequence[str] | None, folder: Path
) -> dict[str, str]:
    """By default, of three patients of the first cohort."""
    several = len(scored) > 1
    if asked is None:
        first = next(iter(scored))
        scored, asked = {first: scored[first]}, example_patients(scored[first].scores.risk)
    addresses: dict[str, str] = {}
    for name, one in scored.items():
        X = one.cohort.X
        own = [patient for patient in asked if patient in X.index]
        pages = write_patient_pages(one.model, X, one.inputs, own, folder, one.scores)
        whose = f" of {name}" if several else ""
        addresses |= {patient + whose: address for patient, address in pages.items()}
    return addresses


def write_validation(
    validation: Validation,
    scored: Mapping[str, ScoredCohort],
    choices: Choices,
    patients: Sequence[str] | None,
    folder: Path,
) -> None:
    folder.mkdir(exist_ok=True)
    write_csv(folder / "validation.csv", validation.table)
    write_csv(folder / "predictions.csv", validation.predictions)
    pages = _patient_pages(scored, patients, folder)
    write_validation_report(validation, choices, pages, folder)
