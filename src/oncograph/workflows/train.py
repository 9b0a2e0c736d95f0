"""`oncograph train` and `oncograph demo`."""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.simulation import Simulation, simulate
from oncograph.cohort.sources import Source, cohort_name
from oncograph.errors import InputError, about
from oncograph.evaluation.classification import Classification
from oncograph.evaluation.comparison import Study
from oncograph.evaluation.external import require_a_cohort, validation_of
from oncograph.evaluation.held_out import HeldOut, cross_validate
from oncograph.evaluation.splits import cohort_splits, repeated_folds, usual_folds
from oncograph.evaluation.training import TrainingResult, usual_repeats
from oncograph.evaluation.verdict import judge
from oncograph.io.results import check_free, results_folder, write_csv, write_json
from oncograph.models.catalogue import DEFAULT_MODEL
from oncograph.models.estimator import Model
from oncograph.models.saving.store import write_model
from oncograph.report.external import write_validation
from oncograph.report.methods import training_methods
from oncograph.report.training import TrainingReport, write_training_report
from oncograph.report.verdict import verdict_in_words
from oncograph.workflows.binary import show_classification, write_classification
from oncograph.workflows.console import progress_bar, say, show_failures, show_table
from oncograph.workflows.external import ExternalCohorts, show_left_out, show_validation
from oncograph.workflows.figures import choices_for, chosen_patients
from oncograph.workflows.inputs import Inputs, model_name
from oncograph.workflows.options import Data, Figures, NewSamples, Run, Training
from oncograph.workflows.settings import Settings
from oncograph.workflows.signature import choose_among_shared_genes


def train(
    expression: list[Path], data: Data, run: Run, options: Training, figures: Figures
) -> None:
    """Survival cohorts that are not pooled each get a model, in a subfolder of their name."""
    options.check()
    groups = Inputs(expression, data).groups
    folders = [run.out / cohort_name(paths[0]) if groups[1:] else run.out for paths in groups]
    for folder in folders:
        check_free(folder, "train", run.overwrite)
    for paths, folder in zip(groups, folders, strict=True):
        _train_one(Inputs(paths, data), replace(run, out=folder), options, figures)


def demo(run: Run) -> None:
    check_free(run.out, "train", run.overwrite)
    say("The demo's patients and genes are simulated.")
    simulation = simulate(seed=run.seed)
    with tempfile.TemporaryDirectory() as scratch:
        files = simulation.write(Path(scratch))
        data = Data(clinical=[files["clinical"]])
        _train_one(Inputs([files["expression"]], data), run, Training(), Figures(), simulation)


def _read_validation_cohorts(model: Model, paths: list[Path], data: Data) -> ExternalCohorts:
    """The options for the data are the training files', so these take only the model's outcome.

    A cohort without a clinical table beside it may be listed in the training one's.
    """
    external = ExternalCohorts()
    for path in Inputs(paths, data).expression if paths else []:
        tables = list(Source(path).sidecar) or data.clinical
        with progress_bar(f"Reading {cohort_name(path)}"):
            external.read(model, path, Data(clinical=tables, gene_table=data.gene_table))
    if paths:
        require_a_cohort(external.cohorts, external.failures)
    return external


def _evaluate_and_fit(
    cohort: Cohort,
    name: str,
    model: Model,
    settings: Settings,
    options: Training,
    horizon: float | None,
) -> TrainingResult:
    held_out = left_out = None
    if options.splits != 0:
        count = options.splits or min(usual_folds(cohort), max(cohort.events, 2))
        repeats = options.repeats or usual_repeats(cohort)
        splits = repeated_folds(cohort, count, repeats, settings.run.seed)
        with progress_bar("Cross-validating") as progress:
            runner = settings.runner(progress)
            held_out = cross_validate(cohort, name, model, splits, runner, horizon)
        if not cohort.binary and len(cohort.units) > 1:
            study = Study.of(cohort, {name: model}, cohort_splits(cohort), with_no_genes=False)
            with progress_bar("Leaving each cohort out") as progress:
                left_out = HeldOut(settings.runner(progress).run([study]))
    settings.fit_on_everyone(model, cohort)
    if left_out and name not in left_out.predictions:
        show_failures(left_out.comparison)
        left_out = None
    verdict = judge(cohort, name, model, held_out)
    return TrainingResult(cohort, name, model, held_out, left_out, verdict)


def _write_tables(result: TrainingResult, folder: Path) -> None:
    write_json(folder / "verdict.json", result.verdict.as_json())
    if held_out := result.held_out:
        write_csv(folder / "scores.csv", held_out.comparison.scores)
        write_csv(folder / "predictions.csv", result.risks.reset_index())
        if result.cohort.binary:
            write_classification(Classification(held_out.comparison), folder)
    if left_out := result.cohorts_left_out:
        write_csv(folder / "cohorts_left_out.csv", left_out.cohort_table(result.name))
    if effects := result.clinical_effects:
        write_csv(folder / "hazard_ratios.csv", effects.table)


def _show(result: TrainingResult) -> None:
    if result.cohort.binary:
        tested = Classification(result.held_out.comparison) if result.held_out else None
        show_classification(result.cohort, tested)
    if left_out := result.cohorts_left_out:
        say("Each cohort, scored by a model of the others:")
        show_table(left_out.cohort_table(result.name))
    for splits in filter(None, (result.held_out, left_out)):
        show_failures(splits.comparison)
    for note in result.model.atlas_notes():
        say(note)
    say(verdict_in_words(result.verdict))


def _train_one(
    inputs: Inputs,
    run: Run,
    options: Training,
    figures: Figures,
    simulation: Simulation | None = None,
) -> None:
    asked, settings = options.model or DEFAULT_MODEL, Settings(inputs, run)
    with progress_bar("Reading"):
        cohort = inputs.cohort(inputs.expression)
    ((name, model),) = settings.models([model_name(asked)], cohort).items()
    notes = cohort.describe() + settings.unused_options([model])
    if cohort.covariates and not model.covariates:
        notes.append(f"{name} leaves the covariates out.")
    say(repr(cohort), notes)
    if cohort.binary and figures.horizon is not None:
        raise InputError("A yes/no outcome has no times. Leave out --horizon.")
    choices, patients = choices_for(figures, [cohort]), chosen_patients(figures, cohort.X.index)
    external = _read_validation_cohorts(model, options.validate, inputs.data)
    model.keep_out(list(external.cohorts.values()))
    for note in choose_among_shared_genes(model, cohort, external.cohorts):
        notes.append(note)
        say(note)
    arguments = asdict(replace(options, model=name)) | asdict(figures) | asdict(run)
    record = inputs.record("train", external.files, **arguments)

    with about(cohort.name if inputs.expression[1:] else inputs.expression[0]):
        result = _evaluate_and_fit(cohort, name, model, settings, options, figures.horizon)
    result = replace(result, reference_levels=choices.reference_levels)
    external.score(model, Data(), NewSamples())
    validation = None
    if external.scored:
        scored, failures = external.scored, external.failures
        validation = validation_of(model, scored, failures, figures.horizon, run.seed)
    report = TrainingReport(
        result=result,
        methods=training_methods(cohort, model, result.held_out, settings.tuning),
        notes=notes,
        simulated=bool(simulation),
        choices=choices,
        patients=patients,
        validation=validation,
        failures=external.failures,
    )
    with results_folder(run.out, record, run.overwrite) as folder:
        write_model(model, folder)
        write_training_report(report, folder)
        _write_tables(result, folder)
        if validation:
            write_validation(validation, external.scored, choices, [], folder / "validation")
        if simulation:
            simulation.write(folder / "data")
    _show(result)
    say(f"Report: {run.out / 'report.html'}")
    if validation:
        show_validation(validation, run.out / "validation")
    else:
        show_left_out(external.failures)
