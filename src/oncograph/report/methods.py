"""The methods paragraph: the study around what the models say of themselves."""

from collections.abc import Mapping
from importlib.metadata import version

from oncograph.cohort.cohort import Cohort
from oncograph.errors import listed
from oncograph.evaluation.held_out import HeldOut
from oncograph.evaluation.splits import cohort_labels
from oncograph.evaluation.tuning import INNER_FOLDS, Tuning
from oncograph.models.estimator import Model

_INFORMATION_TEST = (
    "Whether the genes carry information beyond the covariates was tested by permuting the "
    "residuals of a model of the covariates alone, against the best of three score statistics: "
    "that of any prior score from other studies, the sum over all genes, and the strongest gene."
)


def _opening(cohort: Cohort) -> str:
    events = "positive" if cohort.binary else "events"
    entry = ", with delayed entry" if cohort.endpoint.entry else ""
    return (
        f"We modelled {cohort.endpoint.name}{entry} in {len(cohort.X):,} patients "
        f"({cohort.events:,} {events}) of {listed(list(cohort_labels(cohort).unique()))} with "
        f"oncograph {version('oncograph')}."
    )


def _tuned(tuning: Tuning) -> str:
    return (
        f"Settings were chosen among {tuning.trials} trials ({tuning.sampler} search) by "
        f"{INNER_FOLDS}-fold cross-validation within the training patients."
    )


def _measured(cohort: Cohort, splits: str) -> str:
    measure = "The AUROC" if cohort.binary else "Harrell's C"
    pooled = " and a cohort, and averaged over cohorts" if len(cohort.units) > 1 else ""
    return (
        f"{measure} was estimated by {splits}, with every step repeated on the training patients, "
        f"from pairs formed within a fold{pooled}. Intervals come from the infinitesimal jackknife "
        "over patients, widened for the variation that training adds."
    )


def training_methods(
    cohort: Cohort, model: Model, held_out: HeldOut | None, tuning: Tuning | None
) -> str:
    """For a fitted model."""
    sentences = [_opening(cohort), *model.methods()]
    if tuning and model.search_space:
        sentences.append(_tuned(tuning))
    if model.uses_genes:
        sentences.append(_INFORMATION_TEST)
    if held_out:
        kind = "stratified" if cohort.groups is None else "grouped"
        repeats = f", repeated {held_out.repeats} times" if held_out.repeats > 1 else ""
        sentences.append(
            _measured(cohort, f"{kind} {held_out.folds}-fold cross-validation{repeats}")
        )
    if not cohort.binary:
        sentences.append("Risk groups are thirds of the training patients' risk.")
    return " ".join(sentences)


def comparison_methods(
    cohort: Cohort, models: Mapping[str, Model], splits: str, tuning: Tuning | None
) -> str:
    """`splits` describes the test splits."""
    sentences = [
        _opening(cohort),
        "Genes entered as normal scores of their training ranks.",
        *(f"{name} is {model.describe()}." for name, model in models.items()),
        *([_tuned(tuning)] if tuning else []),
        _measured(cohort, splits),
    ]
    return " ".join(sentences)
