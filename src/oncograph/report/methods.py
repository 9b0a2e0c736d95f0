"""The methods paragraph: the study around what the models say of themselves."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from oncograph.cohort.cohort import Cohort
from oncograph.errors import listed
from oncograph.evaluation.external import Validation
from oncograph.evaluation.external_cohort import FITTED_HERE
from oncograph.evaluation.held_out import HeldOut
from oncograph.evaluation.splits import cohort_labels
from oncograph.evaluation.tuning import INNER_FOLDS, Tuning
from oncograph.models.catalogue import kind_of
from oncograph.models.estimator import Model
from oncograph.models.signature.as_published import scaling_methods
from oncograph.report.sections import Panel

_ONE_SAMPLE = (
    "Each patient gave one tumour sample, and those without a usable outcome were left out."
)
_INFORMATION_TEST = (
    "Whether the genes carry information beyond the covariates was tested by permuting the "
    "residuals of a model of the covariates alone, against the best of three score statistics: "
    "that of any prior score from other studies, the sum over all genes, and the strongest gene."
)

# How each figure's numbers came about, by the figure's name.
_FIGURE_METHODS = {
    "effects": "The {scores}gene score, per SD, entered one {regression} model with the "
    "covariates, whose unknown values were set to the cohort's mean.",
    "kaplan_meier": "Risk groups were cut at quantiles of {whose} risk, and "
    "compared by the log-rank test.",
    "roc": "ROC curves{weighted} have intervals from each patient's influence on the AUC.",
    "calibration": "Calibration was assessed in groups of predicted risk, with Wilson's intervals"
    "{estimates}, and clinical use by net benefit (Vickers et al. 2008).",
    "subgroups": "Subgroups had baselines of their own, and interactions with the gene score were "
    "tested by the likelihood ratio.",
    "random_sets": "The gene score was set against the first principal components of 1,000 random "
    "gene sets (Venet et al. 2011).",
}


def model_credit(model: Model, name: str = "") -> str:
    """Which model this is, and what it was trained on."""
    if not model.was_trained:
        return f"The score is {model.describe()}. Patients who helped to make it would flatter it."
    cohorts = [one for one in model.cohorts_ if one] or [model.cohort_name or ""]
    trained = f", trained on {listed(cohorts)}" if any(cohorts) else ""
    return f"Model {name or kind_of(model)}{trained}."


def figure_methods(
    panels: Mapping[str, Sequence[Panel]], binary: bool, scores: str = "", trained: bool = True
) -> list[str]:
    """A sentence for each kind of figure that was drawn. `scores` is a word for the scores."""
    words = {
        "scores": scores,
        "whose": "the training patients'" if trained else "each cohort's own",
        "regression": "logistic" if binary else "Cox",
        "weighted": "" if binary else " are weighted by the inverse probability of censoring, and",
        "estimates": "" if binary else " around product-limit estimates",
    }
    return [text.format(**words) for name, text in _FIGURE_METHODS.items() if panels[name]]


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
    sentences = [_opening(cohort), _ONE_SAMPLE, *model.methods()]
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
        sentences.append("Proportional hazards were tested on Schoenfeld residuals.")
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


def validation_methods(validation: Validation, panels: Mapping[str, Sequence[Panel]]) -> str:
    model, table = validation.model, validation.table
    pooled, names = table.iloc[-1], list(validation.cohorts)
    harmonised = validation.harmonised
    measure, events = ("The AUROC", "positive") if model.binary else ("Harrell's C", "events")
    unseen = ", none of whom it was trained on" if model.was_trained else ""
    sentences = [
        *([model_credit(model)] if model.was_trained else []),
        *model.methods(),
        f"It was applied without refitting, with oncograph {version('oncograph')}, to "
        f"{pooled.patients:,} patients ({pooled.events:,} {events}) of {listed(names)}{unseen}.",
    ]
    if validation.taken_out_of_atlas:
        sentences.append(
            f"The atlas held {listed(validation.taken_out_of_atlas)}; each was taken out of it "
            "before its patients were scored."
        )
    if harmonised:
        sentences.append(
            f"In {listed(harmonised)}, each gene's ranks were mapped onto its training values."
        )
    sentences.append(f"{measure} has intervals from the infinitesimal jackknife over patients.")
    if not model.was_trained:
        sentences += scaling_methods(validation.notes)
        if table.gain.notna().any():
            sentences.append(
                "It was set against a model of each cohort's covariates, fitted there."
            )
    elif table.gain.notna().any():
        fitted_here = list(table.cohort[table.baseline == FITTED_HERE])
        but = f" or, in {listed(fitted_here)}, on that cohort itself" if fitted_here else ""
        sentences.append(
            f"It was set against a model without genes, fitted on the training patients{but}."
        )
    sentences += figure_methods(panels, model.binary, trained=model.was_trained)
    if len(names) > 1:
        sentences.append(
            "Cohorts were pooled by random-effects meta-analysis (REML), ratios on the log scale, "
            "with heterogeneity as I² and by Cochran's test."
        )
    return " ".join(sentences)
