"""`oncograph explain`."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd

from oncograph.cohort.genes import read_gene_sets
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.sources import as_sources, cohort_name
from oncograph.errors import InputError, examples
from oncograph.explain.explanation import explain_model
from oncograph.explain.graphml import write_graphml
from oncograph.io.gene_files import write_gene_lists
from oncograph.io.results import check_free, results_folder, write_csv
from oncograph.models.saving.store import load_model, model_files
from oncograph.report.explanation import write_explanation_report
from oncograph.report.explanation_verdict import verdict
from oncograph.workflows.console import progress_bar, say
from oncograph.workflows.inputs import network_of, run_record
from oncograph.workflows.model_inputs import (
    HELD_BY_THE_MODEL,
    assess_options,
    gene_table_for,
    outcomes_for,
    patients_for,
)
from oncograph.workflows.options import Data, Explaining, ignored

_TABLES = (
    *("programmes", "genes", "reasons", "modules", "module_summary", "hotnet_tests"),
    *("nodes", "covariates", "markers", "pathways"),
)


def explain(folder: Path, expression: list[Path], data: Data, options: Explaining) -> None:
    options.check()
    check_free(options.out, "explain", options.overwrite)
    model, ledger = load_model(folder), Ledger()
    if not expression or (expression[1:] and not model.binary and len(model.cohorts_) == 1):
        raise InputError("Give one expression file. Only a model of pooled cohorts takes several.")
    unused = [name for name in HELD_BY_THE_MODEL if not name.startswith("network")]
    ledger.notes += ignored(data, unused, "the saved model holds all that it needs")
    table = gene_table_for(model, data)
    markers, gene_sets = (
        {name: genes for path in paths for name, genes in read_gene_sets(path, table).items()}
        for paths in (options.markers, options.gene_sets)
    )
    with progress_bar("Reading"):
        network, sources = network_of(data, table), as_sources(expression, data.platform)
        parts = [patients_for(model, source, data, options.cohort, ledger) for source in sources]
        X, y = pd.concat(parts, join="inner") if parts[1:] else parts[0], None
        if X.index.has_duplicates:
            raise InputError(f"{examples(X.index[X.index.duplicated()])} are in two of the files.")
        if cohort := outcomes_for(model, sources, data, ledger, "No outcomes were read."):
            ledger.drop("patient", "no usable outcome", X.index.difference(cohort.X.index))
            X, y = X.loc[cohort.X.index], cohort.y
        del parts, cohort, sources
    with progress_bar("Explaining") as progress:
        result = explain_model(
            model,
            X,
            y,
            network=network,
            markers=markers,
            gene_sets=gene_sets,
            permutations=options.permutations,
            seed=options.seed,
            jobs=options.jobs,
            progress=progress,
            **assess_options(model, data, options, ledger),
        )

    notes = [*result.notes, *ledger.lines()]
    files = [*model_files(folder), *expression, *data.files, *options.files]
    files += [*options.markers, *options.gene_sets]
    arguments = {"model": folder, "expression": expression} | asdict(data) | asdict(options)
    record = run_record("explain", files, **arguments) | {"notes": notes}
    with results_folder(options.out, record, options.overwrite) as scratch:
        for name in _TABLES:
            if len(rows := getattr(result, name)) or name in ("programmes", "modules"):
                write_csv(scratch / f"{name}.csv", rows)
        write_gene_lists(scratch / "programmes.gmt", result.programme_genes)
        write_graphml(result, scratch)
        write_explanation_report(result, ", ".join(map(cohort_name, expression)), notes, scratch)
    say(verdict(result), notes)
    say(f"Report: {options.out / 'report.html'}")
