"""`oncograph reproduce survival`."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.sources import cohort_name
from oncograph.errors import InputError
from oncograph.evaluation import survival_paper as paper
from oncograph.evaluation.comparison import Study
from oncograph.evaluation.description import table_one_row
from oncograph.evaluation.splits import Protocol
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.catalogue import CONTROLS, paper_models
from oncograph.report.comparison import Reproduction, answers, write_comparison_report
from oncograph.workflows.compare import (
    model_names,
    show_results,
    write_tables,
)
from oncograph.workflows.console import progress_bar, say, show_failures, show_table
from oncograph.workflows.inputs import Inputs
from oncograph.workflows.options import Data, Run, ignored
from oncograph.workflows.settings import Settings

_RULE = f"over {paper.LEAST_PATIENTS} primary tumours and over {paper.LEAST_EVENTS} events"


def _cohorts(inputs: Inputs, notes: list[str]) -> list[Cohort]:
    kept = []
    for path in inputs.expression:
        cohort = inputs.cohort(
            path, paper.column_for(cohort_name(path)).covariates, paper_rules=True
        )
        if not paper.meets_rule(cohort):
            notes.append(f"Left out by the paper's rule of {_RULE}: {cohort!r}.")
            continue
        if not paper.column_for(cohort.name).patients:
            notes.append(f"{cohort.name} is not in the paper, so it has Table 1's median settings.")
        say(repr(cohort), cohort.describe())
        kept.append(cohort)
    if not kept:
        raise InputError(f"{' '.join(notes)} No cohort is left. Use `oncograph compare` for these.")
    return kept


def _table_one_row(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    column = paper.column_for(cohort.name)
    theirs = f"{column.patients}, {column.events}" if column.patients else "n/a"
    return table_one_row(cohort, **settings.offered(cohort)) | {"paper_patients_and_events": theirs}


def reproduce_survival(expression: list[Path], data: Data, run: Run, protocol: Protocol) -> None:
    """A choice of splits takes the place of both the paper's 10 and its 25."""
    check_free(run.out, "reproduce", run.overwrite)
    if not expression:
        expression = [Path(f"TCGA-{code}") for code in paper.TABLE_1]
        data = replace(data, network=data.network or Path("genemania"))
    inputs, notes = Inputs(expression, data), list[str]()
    settings, has_network = Settings(inputs, run), inputs.network is not None
    notes += ignored(data, ["pool"], "the paper models each cohort by itself")
    inputs.data = replace(data, pool=False)
    if inputs.binary:
        raise InputError("That outcome is yes or no. Use `oncograph reproduce metastasis`.")
    main, controls = [], []
    chosen = protocol.repeats is not None or data.group is not None
    for cohort in _cohorts(inputs, notes):
        names = model_names("paper,controls", cohort, has_network)
        recipe = partial(paper.settings, column=paper.column_for(cohort.name))
        parts = (protocol if chosen else replace(protocol, repeats=paper.CONTROL_SPLITS)).splits(
            cohort
        )
        study = Study.of(cohort, settings.models(names, cohort, recipe), parts)
        eight = {name: model for name, model in study.models.items() if name not in CONTROLS}
        main.append(
            replace(study, models=eight, splits=parts if chosen else parts[: paper.MAIN_SPLITS])
        )
        graphs = [n for n in paper_models(network=has_network, covariates=False) if "gcnn" in n]
        controls.append(replace(study, models={n: study.models[n] for n in graphs + CONTROLS}))
    network = (
        inputs.network.name if inputs.network else "missing, so only the correlation graph ran"
    )
    notes.append(f"The paper's network is GeneMANIA's combined one; here it is {network}.")
    notes.append(
        f"The paper gives no number of epochs; its authors' earlier model used {paper.EPOCHS}."
    )
    if run.set or run.tune:
        notes.append("--set or --tune changed the paper's settings.")
    record = inputs.record("reproduce", protocol.files, **asdict(protocol) | asdict(run))

    with progress_bar("Describing the graphs"):
        table_one = pd.DataFrame([_table_one_row(study.cohort, settings) for study in main])
    show_table(table_one)
    comparison = settings.run_resumably(main, "Fitting the models")
    controlled = settings.run_resumably(controls, "Fitting the controls")
    tests, one_sided = comparison.tests(), controlled.tests(one_sided=True)
    findings = paper.findings(comparison.scores, tests, one_sided)
    if failed := len(controlled.failures):
        notes.append(f"{failed} of {len(controlled.scores)} fits on the controls' splits failed.")
    answered = answers(
        pd.concat(
            [tests, one_sided[one_sided.question.isin(["shuffled", "cnn"])]], ignore_index=True
        )
    )
    design = f"The paper's recipe, with every model on the same {len(main[0].splits)} splits."
    with results_folder(run.out, record, run.overwrite) as folder:
        write_tables(comparison, folder)
        write_tables(controlled, folder / "controls", one_sided=True)
        write_csv(folder / "table1.csv", table_one)
        write_csv(folder / "findings.csv", findings)
        reproduction = Reproduction(table_one, findings, controlled, notes)
        write_comparison_report(comparison, answered, design, folder, reproduction)
    show_results(comparison, [])
    show_failures(controlled)
    for finding in findings.itertuples():
        say(f"The paper: {finding.paper}", [f"{finding.verdict}. {finding.ours}"])
    say(f"Report: {run.out / 'report.html'}", notes)
