"""The patients and outcomes that a saved model is applied to."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pandas as pd

from oncograph.cohort.assembly import is_binary, read_cohort
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.covariates import recognised_name
from oncograph.cohort.endpoints import ENDPOINT_CODES, Endpoint
from oncograph.cohort.genes import GeneTable, read_gene_table
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.new_patients import read_patients
from oncograph.cohort.sources import Source
from oncograph.errors import InputError, examples
from oncograph.evaluation.external_cohort import require_same_kind
from oncograph.models.estimator import Model
from oncograph.models.saving.store import load_model, model_files
from oncograph.models.signature.reading import read_signature
from oncograph.workflows.inputs import comma_list, outcome_options
from oncograph.workflows.options import Data, NewSamples, ignored

# The options of training, which a command on a saved model has no use for.
HELD_BY_THE_MODEL = (
    *("network", "network_threshold", "network_degree", "gene_disease", "borrow"),
    *("genes", "strata", "group", "pool", "atlas", "cancer", "leave_out"),
)


def open_model(path: Path, data: Data) -> tuple[Model, list[Path]]:
    """A saved model's folder or a published signature's file, and the files that were read."""
    if not path.is_file() or path in model_files(path.parent):
        return load_model(path), model_files(path)
    table = read_gene_table(data.gene_table) if data.gene_table else None
    binary = is_binary(data.endpoint, data.label)
    return read_signature(path, binary=binary, gene_table=table), [path]


def gene_table_for(model: Model, data: Data) -> GeneTable | None:
    return read_gene_table(data.gene_table) if data.gene_table else model.gene_table


def _covariates_to_use(model: Model, data: Data) -> list[str] | None:
    """Those of the model's covariates that --covariates names, by any of their headings."""
    if data.covariates is None:
        return None
    asked = [] if data.covariates.lower() == "none" else comma_list(data.covariates)
    matches = {
        word: [
            name
            for name in model.encoder_.columns
            if name == recognised_name(word)
            or name.lower() == word.lower()
            or fnmatch(name.lower(), word.lower())
        ]
        for word in asked
    }
    if strangers := [word for word, names in matches.items() if not names]:
        raise InputError(
            f"The model has no covariate {examples(strangers)}. With --covariates, choose among "
            f"{examples(model.encoder_.columns, 20) or 'none'}."
        )
    return list(dict.fromkeys(name for names in matches.values() for name in names))


def patients_for(
    model: Model, expression: Source, data: Data, cohort: str | None, ledger: Ledger
) -> pd.DataFrame:
    """Their genes, the model's covariates as far as the tables have them, and their cohort."""
    pooled = model.binary or len(model.cohorts_) > 1
    X = read_patients(
        expression,
        data.clinical,
        covariates=[*model.encoder_.columns, *model.label_columns],
        allow_absent=True,
        gene_table=gene_table_for(model, data),
        with_cohort=pooled,
        ledger=ledger,
    )
    return with_cohort_named(model, X, cohort, ledger)


def with_cohort_named(
    model: Model, X: pd.DataFrame, cohort: str | None, ledger: Ledger
) -> pd.DataFrame:
    """`X` with the training cohort that --cohort names, if it names one."""
    if not cohort:
        return X
    if not model.binary and len(model.cohorts_) == 1:
        ledger.notes.append("Ignored, since the model was trained on one cohort: --cohort.")
        return X
    if not model.binary and cohort not in model.cohorts_:
        raise InputError(f"With --cohort, choose among {examples(model.cohorts_, 40)}.")
    return X.assign(**{COHORT: cohort})


def assess_options(model: Model, data: Data, samples: NewSamples, ledger: Ledger) -> dict[str, Any]:
    """The arguments of the model's `assess` that the options ask for."""
    reference = None
    if not model.uses_genes:
        ledger.notes += ignored(samples, ("reference", "harmonise"), "the model uses no genes")
    elif samples.reference:
        reference = read_patients(
            samples.reference,
            covariates=[],
            gene_table=gene_table_for(model, data),
            platform=data.platform,
        )
    return {
        "units": data.units,
        "harmonise": samples.harmonise,
        "reference": reference,
        "covariates": _covariates_to_use(model, data),
    }


def names_outcome(data: Data) -> bool:
    return bool(data.endpoint or data.time or data.event or data.label)


def own_outcome(model: Model, data: Data) -> Data:
    """The options that would read the outcome that the model was trained on."""
    endpoint = model.endpoint
    if isinstance(endpoint, Endpoint):
        options = {k: v for k, v in endpoint.options().items() if not getattr(data, k)}
        return replace(data, **options)  # type: ignore[arg-type]
    if model.binary:
        return replace(data, label=endpoint or "label")
    if endpoint is None:
        return data
    if endpoint not in ENDPOINT_CODES:
        raise InputError("Name the outcome's columns with --time and --event.")
    return replace(data, endpoint=ENDPOINT_CODES[endpoint])


def outcomes_for(
    model: Model, expression: Sequence[Source], data: Data, ledger: Ledger, otherwise: str
) -> Cohort | None:
    """Outcomes that cannot be read are an error if the options named them, and else a note."""
    try:
        options = outcome_options(data if names_outcome(data) else own_outcome(model, data))
        pool = len(expression) > 1
        cohort = read_cohort(expression, data.clinical, **options, covariates=[], pool=pool)
        require_same_kind(model, cohort)
    except InputError as error:
        if names_outcome(data):
            raise
        ledger.notes.append(f"{otherwise} {error}")
        return None
    return cohort
