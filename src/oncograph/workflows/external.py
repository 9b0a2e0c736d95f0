"""Other cohorts with outcomes, for `validate`, `train --validate` and `predict`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.selection import names_a_column
from oncograph.cohort.sources import Source
from oncograph.errors import InputError
from oncograph.evaluation.external import Validation
from oncograph.evaluation.external_cohort import ScoredCohort, score_cohort
from oncograph.models.estimator import Model
from oncograph.workflows.console import say, show_table
from oncograph.workflows.inputs import comma_list, outcome_options
from oncograph.workflows.model_inputs import (
    assess_options,
    gene_table_for,
    names_outcome,
    own_outcome,
    with_cohort_named,
)
from oncograph.workflows.options import Data, NewSamples


def read_for_validation(model: Model, source: Source, data: Data) -> Cohort:
    """With the model's outcome unless told, and those of --covariates that the cohort has."""
    options = outcome_options(data if names_outcome(data) else own_outcome(model, data))

    def read(covariates: list[str] | None) -> Cohort:
        genes = gene_table_for(model, data)
        return read_cohort(
            source, data.clinical, **options, covariates=covariates, gene_table=genes
        )

    if data.covariates is None:
        return read(None)
    bare = read([])
    asked = [] if data.covariates.lower() == "none" else comma_list(data.covariates)
    present = [word for word in asked if bare.clinical and names_a_column(bare.clinical, word)]
    cohort = read(present) if present else bare
    absent = [word for word in asked if word not in present]
    cohort.ledger.drop("covariate", "not in the clinical table", absent)
    return cohort


@dataclass
class ExternalCohorts:
    """Cohorts on their way to a validation. One that fails a step moves to `failures`."""

    cohorts: dict[str, Cohort] = field(default_factory=dict)
    scored: dict[str, ScoredCohort] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    def read(self, model: Model, path: Path, data: Data) -> None:
        source = Source(path, data.platform)
        try:
            self.cohorts[source.name] = read_for_validation(model, source, data)
            self.files += [path, *data.clinical]
        except InputError as error:
            self.failures[source.name] = str(error)

    def score(self, model: Model, data: Data, samples: NewSamples) -> None:
        for name, cohort in self.cohorts.items():
            X = with_cohort_named(model, cohort.X, samples.cohort, cohort.ledger)
            # Here --covariates may also name some that the model lacks, to adjust for.
            options = assess_options(model, replace(data, covariates=None), samples, cohort.ledger)
            if data.covariates is not None:
                # One that is the same for all patients is no covariate here, but enters the risk.
                options["covariates"] = [*cohort.covariates, *comma_list(data.covariates)]
            try:
                self.scored[name] = score_cohort(model, replace(cohort, X=X), **options)
            except InputError as error:
                self.failures[name] = str(error)


def show_left_out(failures: Mapping[str, str]) -> None:
    for name, reason in failures.items():
        say(f"{name} was left out of the validation. {reason}")


def show_validation(validation: Validation, folder: Path) -> None:
    from oncograph.report.validation_verdict import validation_verdict  # it loads Matplotlib

    if len(validation.cohorts) > 1:
        summary = validation.summary()
        show_table(summary.assign(p=summary.p.map("{:.2g}".format, na_action="ignore")))
    show_left_out(validation.failures)
    say(validation_verdict(validation))
    say(f"Report: {folder / 'report.html'}")
