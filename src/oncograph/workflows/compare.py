"""`oncograph compare`."""

from dataclasses import asdict
from pathlib import Path

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.comparison import Comparison, Study, make_splits
from oncograph.io.results import UNFINISHED, check_free, results_folder, write_csv
from oncograph.models.catalogue import CONTROLS, paper_models
from oncograph.report.comparison import Answer, answers, write_comparison_report
from oncograph.workflows.console import progress_bar, say, show_table
from oncograph.workflows.inputs import Inputs, comma_list
from oncograph.workflows.options import Data, Run
from oncograph.workflows.settings import Settings


def model_names(asked: str | None, cohort: Cohort, network: bool) -> list[str]:
    """`paper` and `controls` stand for their models, and `clinical` leads where it can run."""
    groups = {
        "paper": paper_models(network=network, covariates=bool(cohort.covariates)),
        "controls": CONTROLS,
    }
    words = comma_list((asked or "paper,surv-gcnn-shuffled").lower())
    names = [name for word in words for name in groups.get(word, [word])]
    return list(dict.fromkeys(["clinical"] * bool(cohort.covariates) + names))


def run_studies(studies: list[Study], settings: Settings, description: str) -> Comparison:
    with progress_bar(description) as progress:
        return settings.runner(progress, settings.run.out / UNFINISHED).run(studies)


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


def show_failures(comparison: Comparison) -> None:
    if len(failures := comparison.failures):
        counts = failures.value_counts(["model", "error"]).items()
        lines = [f"{model} ({count}): {error}" for (model, error), count in counts]
        say(f"{len(failures)} of {len(comparison.scores)} fits failed:", lines)


def _protocol(study: Study, splits: int | Path | None, folds: int | None, group: str | None) -> str:
    count = len(study.splits)
    if isinstance(splits, Path):
        return f"{count} splits from {splits.name}"
    if folds or group:
        return f"{count} folds" + (f", grouped by {group}" if group else "")
    return f"{count} balanced 80/20 splits"


def compare(
    expression: list[Path],
    data: Data,
    run: Run,
    models: str | None,
    splits: int | Path | None,
    folds: int | None,
    horizon: float | None,
) -> None:
    check_free(run.out, "compare", run.overwrite)
    inputs = Inputs(expression, data)
    settings, studies = Settings(inputs, run), []
    for path in expression:
        cohort = inputs.cohort(path)
        parts = make_splits(cohort, splits, folds, run.seed)
        used = {row for split in parts for row in (*split.train, *split.test)}
        unused = [patient for row, patient in enumerate(cohort.X.index) if row not in used]
        cohort.ledger.drop("patient", "not in the splits file", unused)
        say(repr(cohort), cohort.describe())
        names = model_names(models, cohort, inputs.network is not None)
        studies.append(Study.of(cohort, settings.models(names, cohort), parts, horizon))
    files = [splits] if isinstance(splits, Path) else []
    record = inputs.record(
        "compare", files, models=models, splits=splits, folds=folds, horizon=horizon, **asdict(run)
    )

    comparison = run_studies(studies, settings, "Fitting")
    answered = answers(comparison.tests())
    protocol = f"Every model saw the same {_protocol(studies[0], splits, folds, data.group)}."
    if run.tune:
        protocol += f" Each network was tuned on its training patients, in {run.tune} trials."
    with results_folder(run.out, record, run.overwrite) as folder:
        write_tables(comparison, folder)
        write_comparison_report(comparison, answered, protocol, folder)
    show_results(comparison, answered)
    say(f"Report: {run.out / 'report.html'}")
