"""`train`, `compare` and `reproduce` for a yes/no outcome, which pools the cohorts."""

from dataclasses import asdict, replace
from pathlib import Path

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.metastasis import NEW_TUMOR_EVENT, sampling_note
from oncograph.errors import InputError
from oncograph.evaluation import metastasis_paper
from oncograph.evaluation.classification import BASELINES, Classification
from oncograph.evaluation.comparison import Study
from oncograph.evaluation.splits import BINARY_FOLDS, Protocol
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import BINARY_CONTROLS, BINARY_PAPER, DEFAULT_MODEL
from oncograph.models.store import write_model
from oncograph.report.binary import PaperTables, verdict, write_binary_report
from oncograph.report.methods import binary_methods
from oncograph.workflows.console import progress_bar, say, show_failures, show_table
from oncograph.workflows.inputs import Inputs, model_list
from oncograph.workflows.options import Data, Run
from oncograph.workflows.settings import Settings


def _read(inputs: Inputs, *, paper_rules: bool = False) -> Cohort:
    with progress_bar("Reading"):
        cohort = inputs.cohort(inputs.expression, paper_rules=paper_rules)
    say(repr(cohort), cohort.describe())
    return cohort


def _model_names(asked: str, inputs: Inputs) -> list[str]:
    """`paper` and `controls` stand for those of their models that the inputs allow."""
    possible = inputs.network and inputs.gene_disease
    groups = {
        "paper": [name for name in BINARY_PAPER if possible or name != "dr-gcn"],
        "controls": BINARY_CONTROLS if possible else [],
    }
    return model_list(asked, groups)


def _write_tables(result: Classification, folder: Path) -> None:
    write_csv(folder / "scores.csv", result.comparison.scores)
    write_csv(folder / "summary.csv", result.summary())
    write_csv(folder / "by_cancer.csv", result.by_cancer())


def _show(cohort: Cohort, result: Classification | None, model: str, out: Path) -> None:
    if result:
        show_table(result.summary()[["model", "auroc", "auroc_within", "auprc", "brier"]])
        show_failures(result.comparison)
    say(verdict(result, model))
    say(sampling_note(cohort.endpoint.name))
    say(f"Report: {out / 'report.html'}")


def train_binary(inputs: Inputs, run: Run, name: str | None, splits: int | None) -> None:
    check_free(run.out, "train", run.overwrite)
    settings, cohort = Settings(inputs, run), _read(inputs)
    name = (name or DEFAULT_MODEL).lower()
    models = settings.models([name], cohort)
    record = inputs.record("train", model=name, splits=splits, **asdict(run))
    result, folds = None, ""
    if splits != 0:
        count = min(BINARY_FOLDS, max(cohort.events, 2)) if splits is None else splits
        protocol = Protocol(folds=count, seed=run.seed)
        parts = protocol.splits(cohort)
        folds = protocol.describe(cohort, parts)
        with progress_bar("Cross-validating") as progress:
            comparison = settings.runner(progress).run([Study.of(cohort, models, parts)])
        comparison.require_every_fit()
        result = Classification(comparison)
    model = settings.fit_on_everyone(models[name], cohort)
    with results_folder(run.out, record, run.overwrite) as folder:
        write_model(model, folder)
        if result:
            _write_tables(result, folder)
            write_csv(folder / "predictions.csv", result.predictions[name])
        write_binary_report(
            cohort, result, name, binary_methods(cohort, models, folds, settings.tuning), folder
        )
    _show(cohort, result, name, run.out)


def compare_binary(
    inputs: Inputs, run: Run, asked: str | None, protocol: Protocol, *, as_paper: bool = False
) -> None:
    command = "reproduce" if as_paper else "compare"
    check_free(run.out, command, run.overwrite)
    settings, cohort = Settings(inputs, run), _read(inputs, paper_rules=as_paper)
    names = _model_names(asked or "ensemble,paper,controls", inputs)
    models = settings.models(names, cohort, metastasis_paper.settings if as_paper else lambda _: {})
    # Links that miss a cancer are bad input, not a fault of one fit.
    cancers = list(cohort.label_counts().index)
    weights = [
        m.gene_weights(cohort.genes, cancers) for m in models.values() if hasattr(m, "gene_weights")
    ]
    study = Study.of(cohort, models, protocol.splits(cohort))
    record = inputs.record(command, protocol.files, models=asked, **asdict(protocol) | asdict(run))

    result = Classification(settings.run_resumably([study], "Fitting"))
    lead = next((name for name in names if name not in BASELINES), list(study.models)[-1])
    paper = None
    if as_paper:
        sources = [path.name for path in (inputs.data.network, inputs.data.gene_disease) if path]
        paper = PaperTables(
            metastasis_paper.table_one(cohort),
            metastasis_paper.table_two(result.comparison),
            metastasis_paper.differences(cohort, sources[0], sources[1], len(weights[0])),
        )
    methods = binary_methods(
        cohort, models, protocol.describe(cohort, study.splits), settings.tuning
    )
    with results_folder(run.out, record, run.overwrite) as folder:
        _write_tables(result, folder)
        write_csv(folder / "predictions.csv", result.comparison.predictions)
        if paper:
            write_csv(folder / "table1.csv", paper.table_one)
            write_csv(folder / "table2.csv", paper.table_two)
        write_binary_report(cohort, result, lead, methods, folder, paper)
    if paper:
        show_table(paper.table_one)
        show_table(paper.table_two)
        say("What differs from the paper:", paper.differences)
    _show(cohort, result, lead, run.out)


def reproduce_metastasis(expression: list[Path], data: Data, run: Run, protocol: Protocol) -> None:
    if not expression:
        expression = [Path(f"TCGA-{code}") for code in metastasis_paper.TABLE_1]
        network, links = data.network or Path("humannet"), data.gene_disease or Path("cancermine")
        data = replace(data, network=network, gene_disease=links)
    if not data.network or not data.gene_disease:
        raise InputError("The paper needs a network and links. Give --network and --gene-disease.")
    inputs = Inputs(
        expression, data if data.label else replace(data, endpoint=data.endpoint or NEW_TUMOR_EVENT)
    )
    if not inputs.binary:
        raise InputError("The paper's outcome is yes or no. Leave out --endpoint.")
    compare_binary(inputs, run, "paper,controls", protocol, as_paper=True)
