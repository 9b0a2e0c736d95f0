"""The methods paragraph, written from what a fitted model did."""

from collections.abc import Mapping
from importlib.metadata import version

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.scale import DESCRIPTIONS
from oncograph.evaluation.tuning import INNER_FOLDS, Tuning
from oncograph.models.catalogue import kind_of
from oncograph.models.ensemble.core import EnsembleCore
from oncograph.models.estimator import Model
from oncograph.models.gene_scaling import FILTER_MEAN, FILTER_SD
from oncograph.models.survival.base import SurvivalModel
from oncograph.report.page import listed


def _genes(model: SurvivalModel) -> str:
    scaler = model.scaler_
    rule = f"had a log2 mean above {FILTER_MEAN} and an SD above {FILTER_SD}"
    scaling = (
        "normal scores of their ranks"
        if getattr(model, "scaling", "") != "min-max"
        else "the range 0 to 1"
    )
    return (
        f"Expression came as {DESCRIPTIONS[scaler.units]}. The {len(scaler.genes):,} genes that "
        f"{rule if scaler.filtered else 'varied'} were kept and scaled to {scaling}."
    )


def _graph(model: SurvivalModel) -> str:
    correlation = f"gene pairs with a Spearman correlation above {model.correlation}"
    network = f"the network {model.network.name}" if model.network else correlation
    source = {
        "correlation": correlation,
        "network": network,
        "both": f"the union of {network} and the {correlation}",
        "shuffled": f"{network}, with the genes shuffled",
    }[model.graph_kind]
    return (
        f"The gene graph ({model.adjacency_.nnz // 2:,} edges) came from {source}. A Surv_GCNN "
        "model (Ramirez et al. 2021) applied a graph convolution, Graclus max pooling and a "
        f"hidden layer of {model.hidden} units."
    )


def _network(model: SurvivalModel) -> list[str]:
    kind = kind_of(model)
    if kind == "surv-gcnn":
        body = _graph(model)
    elif kind == "cox-ph":
        body = "All of them entered a ridge-penalised linear model."
    elif kind == "cox-nnet":
        body = f"They passed a Cox-nnet layer of {model.hidden} tanh units."
    else:
        body = f"A 5x5 convolution ran over their {model.layout} square layout."
    start = (
        " from the clinical Cox fit" if model.start == "clinical" and model.encoder_.columns else ""
    )
    chosen = ", a number chosen on a held-out fifth of the training patients" * model.stopped_early_
    return [
        _genes(model),
        body,
        f"Training with Adam (learning rate {model.learning_rate:.3g}, seed {model.random_state}) "
        f"ran{start} for {model.epochs_} epochs{chosen}.",
    ]


def _ensemble(model: EnsembleCore) -> str:
    if not model.gene_strength:
        return "the ensemble's clinical part, without genes"
    lent = (
        f", and risk scores learned on {listed(model.borrowed.cohorts)}" if model.borrowed else ""
    )
    single = ", a score of any genes that passed a Bonferroni screen" * model.screening
    return (
        f"a Bayesian average of linear models on up to {model.components} principal components of "
        f"the genes{single} and any covariates{lent}, under Gaussian priors of differing strength, "
        "each weighted by its Laplace evidence"
    )


def _tuned(tuning: Tuning) -> str:
    return (
        f"Settings were chosen among {tuning.trials} trials ({tuning.sampler} search) by "
        f"{INNER_FOLDS}-fold cross-validation within the training patients."
    )


def methods_paragraph(
    cohort: Cohort, model: SurvivalModel, folds: int, tuning: Tuning | None
) -> str:
    sentences = [
        f"We modelled {cohort.endpoint.name} in {len(cohort.X):,} patients of {cohort.name} "
        f"({cohort.events:,} events) with oncograph {version('oncograph')}."
    ]
    if isinstance(model, EnsembleCore):
        sentences += [_genes(model), f"The model was {_ensemble(model)}."]
        if model.early_weight:
            sentences.append(
                f"Events were weighted by the number at risk to the power {model.early_weight}."
            )
    elif kind_of(model) != "clinical":
        sentences += _network(model)
    if covariates := model.encoder_.columns:
        sentences.append(
            f"The covariates were {listed(covariates)}, with unknown values set to "
            "the training mean."
        )
    sentences.append(
        f"The partial likelihood used {model.ties.capitalize()}'s method for ties"
        + (f", stratified by {model.strata}" if model.strata else "")
        + (", with delayed entry" if cohort.endpoint.entry else "")
        + ", and the baseline hazard was Breslow's."
    )
    if model.competing_:
        sentences.append(
            "Death was a competing event, with a ridge Cox model of its own on the covariates; the "
            "two hazards together gave the cumulative incidence."
        )
    if tuning and model.search_space:
        sentences.append(_tuned(tuning))
    if folds:
        grouped = "grouped" if cohort.groups is not None else "event-stratified"
        sentences.append(
            f"Harrell's C was estimated by {grouped} {folds}-fold cross-validation, with every "
            "step repeated on the training folds and pairs formed within a fold. Its intervals "
            "come from the infinitesimal jackknife over patients. Risk groups are thirds of the "
            "training patients' risk."
        )
    return " ".join(sentences)


def _binary_model(name: str, model: Model) -> str:
    if isinstance(model, EnsembleCore):
        return f"{name} is {_ensemble(model)}."
    kind = kind_of(model)
    clinical = ["cancer type"] * getattr(model, "cancer_type", True) + list(model.covariates or ())
    if kind == "clinical-logistic":
        return f"{name} is logistic regression on {listed(clinical)}."
    if kind == "logistic":
        return f"{name} is ridge logistic regression on all genes, {listed(clinical)}."
    if kind != "dr-gcn":
        return f"{name} (Wang et al. 2020) uses genes alone, with a model for each cancer."
    spread = "that were not propagated"
    if model.graph != "none":
        spread = f"propagated over {model.network.name}{', shuffled' * (model.graph == 'shuffled')}"
    joined = f", joined at the last layer by {listed(clinical)}" if clinical else ""
    return (
        f"{name} weights expression by gene-cancer links {spread}, and passes it through seven "
        f"convolutions and two dense layers{joined}; its probabilities were calibrated on a "
        "held-out fifth of the training patients."
    )


def binary_methods(
    cohort: Cohort, models: Mapping[str, Model], splits: str, tuning: Tuning | None
) -> str:
    """`splits` describes the test splits, if there were any."""
    sentences = [
        f"We modelled {cohort.endpoint.name} in {len(cohort.X):,} patients ({cohort.events:,} "
        f"positive) of {listed(list(cohort.label_counts().index))} with oncograph "
        f"{version('oncograph')}. Genes entered as normal scores of their training ranks.",
        *(_binary_model(name, model) for name, model in models.items()),
        *([_tuned(tuning)] if tuning else []),
    ]
    if splits:
        sentences.append(
            f"Accuracy was measured on {splits}, with every step repeated on the training "
            "patients. The AUROC within a cancer pairs patients of one fold, and is averaged over "
            "cancers. Intervals come from the infinitesimal jackknife over patients."
        )
    return " ".join(sentences)
