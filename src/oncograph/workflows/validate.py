"""`oncograph validate`."""

from dataclasses import asdict, replace
from pathlib import Path

from oncograph.cohort.sources import Source, cohort_name
from oncograph.errors import InputError, examples
from oncograph.evaluation.external import check_horizon, require_a_cohort, validation_of
from oncograph.io.results import check_free, results_folder
from oncograph.report.external import write_validation
from oncograph.workflows.console import progress_bar, say
from oncograph.workflows.external import ExternalCohorts, show_validation
from oncograph.workflows.figures import choices_for, chosen_patients
from oncograph.workflows.inputs import Inputs, run_record
from oncograph.workflows.model_inputs import HELD_BY_THE_MODEL, open_model
from oncograph.workflows.options import Data, Figures, Job, NewSamples, ignored


def _tables_for(path: Path, expression: list[Path], given: list[Path]) -> list[Path]:
    """Among several cohorts each keeps the table beside it, and skips those named for another."""
    sidecar = list(Source(path).sidecar)
    if len(expression) == 1:
        return given or sidecar
    others = [cohort_name(other) for other in expression if other != path]
    own = [*sidecar, *(table for table in given if cohort_name(table) not in others)]
    return list({table.resolve(): table for table in own}.values()) or given


def validate(
    folder: Path,
    expression: list[Path],
    data: Data,
    samples: NewSamples,
    figures: Figures,
    job: Job,
) -> None:
    check_free(job.out, "validate", job.overwrite)
    model, model_files = open_model(folder, data)
    expression = Inputs(expression, data).expression
    check_horizon(model, figures.horizon)
    if samples.reference and len(expression) > 1:
        raise InputError("A --reference stands for one platform. Validate one cohort with it.")
    for note in ignored(data, HELD_BY_THE_MODEL, "the saved model holds all that it needs"):
        say(note)

    external = ExternalCohorts()
    with progress_bar("Reading") as progress:
        for done, path in enumerate(expression):
            progress(done, len(expression))
            tables = _tables_for(path, expression, data.clinical)
            external.read(model, path, replace(data, clinical=tables))
    external.score(model, data, samples)
    require_a_cohort(external.scored, external.failures)
    cohorts = [one.cohort for one in external.scored.values()]
    found = [name for one in cohorts for name in one.covariates]
    if data.covariates is not None and data.covariates.lower() != "none" and not found:
        raise InputError(f"No cohort has any of --covariates {examples([data.covariates])}.")
    choices = choices_for(figures, cohorts)
    patients = chosen_patients(figures, [patient for one in cohorts for patient in one.X.index])
    validation = validation_of(model, external.scored, external.failures, figures.horizon, job.seed)

    arguments = asdict(data) | asdict(samples) | asdict(figures) | asdict(job)
    files = [*model_files, *external.files, *data.files, *samples.files]
    record = run_record("validate", files, model=folder, expression=expression, **arguments)
    record |= {"notes": validation.notes, "left_out": validation.failures}
    with results_folder(job.out, record, job.overwrite) as scratch:
        write_validation(validation, external.scored, choices, patients, scratch)
    for name, evidence in validation.cohorts.items():
        size = f"{len(evidence.scores):,} patients, {evidence.events:,} events"
        say(f"{name}: {size}", validation.notes[name])
    show_validation(validation, job.out)
