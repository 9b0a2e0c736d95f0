"""`oncograph compare`."""

from dataclasses import asdict
from pathlib import Path

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.comparison import Comparison, Study
from oncograph.evaluation.splits import Protocol
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import CONTROLS, paper_models
from oncograph.report.comparison import Answer, answers, write_comparison_report
from oncograph.workflows.binary import compare_binary
from oncograph.workflows.console import say, show_failures, show_table
from oncograph.workflows.inputs import Inputs, model_list
from oncograph.workflows.options import Data, Run
from oncograph.workflows.settings import Settings


def model_names(asked: str | None, cohort: Cohort, network: bool) -> list[str]:
    """`paper` and `controls` stand for their models, and `clinical` leads where it can run."""
    groups = {
        "paper": paper_models(network=network, covariates=bool(cohort.covariates)),
        "controls": CONTROLS,
    }
    names = model_list(asked or "ensemble,paper,surv-gcnn-shuffled", groups)
    return list(dict.fromkeys(["clinical", *names] if cohort.covariates else names))


def write_tables(comparison: Comparison, folder: Path, *, one_sided: bool = False) -> None:
    folder.mkdir(exist_ok=True)
    write_csv(folder / "scores.csv", comparison.scores)
    write_csv(folder / "predictions.csv", comparison.predictions)
    write_csv(folder / "tests.csv", comparison.tests(one_sided=one_sided))


def show_results(comparison: Comparison, answered: list[Answer]) -> None:
    means = comparison.means().groupby("model", sort=False).mean()
    show_table(means[["c_index", "uno_c", "auc", "brier", "seconds"]].reset_index())
    for answer in answered:
        say(answer.question, [answer.words])
    show_failures(comparison)


def compare(
    expression: list[Path],
    data: Data,
    run: Run,
    models: str | None,
    protocol: Protocol,
    horizon: float | None,
) -> None:
    inputs = Inputs(expression, data)
    if inputs.binary:
        if horizon is not None:
            say("Ignored, since a yes/no outcome has no times: --horizon.")
        compare_binary(inputs, run, models, protocol)
        return
    check_free(run.out, "compare", run.overwrite)
    settings, studies = Settings(inputs, run), []
    for paths in inputs.groups:
        cohort = inputs.cohort(paths)
        parts = protocol.splits(cohort)
        used = {row for split in parts for row in (*split.train, *split.test)}
        unused = [patient for row, patient in enumerate(cohort.X.index) if row not in used]
        cohort.ledger.drop("patient", "not in the splits file", unused)
        say(repr(cohort), cohort.describe())
        names = model_names(models, cohort, inputs.network is not None)
        studies.append(Study.of(cohort, settings.models(names, cohort), parts, horizon))
        for note in studies[-1].atlas_notes:
            say(note)
    for note in settings.unused_options([m for study in studies for m in study.models.values()]):
        say(note)
    record = inputs.record(
        "compare", protocol.files, models=models, horizon=horizon, **asdict(protocol) | asdict(run)
    )

    comparison = settings.run_resumably(studies, "Fitting")
    answered = answers(comparison.tests())
    design = f"Every model saw the same {protocol.describe(cohort, parts)}."
    for study in studies:
        design += "".join(f" {study.cohort.name}: {note}" for note in study.atlas_notes[-1:])
    if run.tune:
        design += f" Each network was tuned on its training patients, in {run.tune} trials."
    with results_folder(run.out, record, run.overwrite) as folder:
        write_tables(comparison, folder)
        write_comparison_report(comparison, answered, design, folder)
    show_results(comparison, answered)
    say(f"Report: {run.out / 'report.html'}")
