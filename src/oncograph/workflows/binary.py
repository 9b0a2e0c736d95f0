"""`compare` and `reproduce` for a yes/no outcome, which pools the cohorts."""

from dataclasses import asdict, replace
from pathlib import Path

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.metastasis import NEW_TUMOR_EVENT, sampling_note
from oncograph.errors import InputError
from oncograph.evaluation import metastasis_paper
from oncograph.evaluation.classification import BASELINES, Classification
from oncograph.evaluation.comparison import Study
from oncograph.evaluation.splits import Protocol
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import BINARY_CONTROLS, BINARY_PAPER
from oncograph.report.binary import PaperTables, binary_verdict, verdict_of, write_binary_report
from oncograph.report.methods import comparison_methods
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
    possible = inputs.network and (inputs.gene_disease or inputs.data.atlas != "none")
    groups = {
        "paper": [name for name in BINARY_PAPER if possible or name != "dr-gcn"],
        "controls": BINARY_CONTROLS if inputs.network and inputs.gene_disease else [],
    }
    return model_list(asked, groups)


def write_classification(result: Classification, folder: Path) -> None:
    write_csv(folder / "summary.csv", result.summary())
    write_csv(folder / "by_cancer.csv", result.by_cancer())


def show_classification(cohort: Cohort, result: Classification | None) -> None:
    if result:
        aurocs = ["auroc", "auroc_within"] if result.several_cancers else ["auroc"]
        show_table(result.summary()[["model", *aurocs, "auprc", "brier"]])
    say(sampling_note(cohort.endpoint))


def compare_binary(
    inputs: Inputs, run: Run, asked: str | None, protocol: Protocol, *, as_paper: bool = False
) -> None:
    command = "reproduce" if as_paper else "compare"
    check_free(run.out, command, run.overwrite)
    settings, cohort = Settings(inputs, run), _read(inputs, paper_rules=as_paper)
    names = _model_names(asked or "ensemble,paper,controls", inputs)
    models = settings.models(names, cohort, metastasis_paper.settings if as_paper else lambda _: {})
    for note in settings.unused_options(list(models.values())):
        say(note)
    study = Study.of(cohort, models, protocol.splits(cohort))
    for note in study.atlas_notes:
        say(note)
    record = inputs.record(command, protocol.files, models=asked, **asdict(protocol) | asdict(run))

    result = Classification(settings.run_resumably([study], "Fitting"))
    lead = next((name for name in models if name not in BASELINES), list(study.models)[-1])
    verdict, paper = verdict_of(result, lead), None
    if as_paper:
        weights = models["dr-gcn"].gene_weights(cohort.genes, list(cohort.label_counts().index))
        sources = [path.name for path in (inputs.data.network, inputs.data.gene_disease) if path]
        paper = PaperTables(
            metastasis_paper.table_one(cohort),
            metastasis_paper.table_two(result.comparison),
            metastasis_paper.differences(cohort, sources[0], sources[1], len(weights)),
        )
    methods = comparison_methods(
        cohort, models, protocol.describe(cohort, study.splits), settings.tuning
    )
    with results_folder(run.out, record, run.overwrite) as folder:
        write_classification(result, folder)
        write_csv(folder / "scores.csv", result.comparison.scores)
        write_csv(folder / "predictions.csv", result.comparison.predictions)
        if paper:
            write_csv(folder / "table1.csv", paper.table_one)
            write_csv(folder / "table2.csv", paper.table_two)
        write_binary_report(result, verdict, methods, folder, paper)
    if paper:
        show_table(paper.table_one)
        show_table(paper.table_two)
        say("What differs from the paper:", paper.differences)
    show_classification(cohort, result)
    show_failures(result.comparison)
    say(binary_verdict(result, verdict))
    say(f"Report: {run.out / 'report.html'}")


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
