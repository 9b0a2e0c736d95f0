"""The methods paragraph, written from what a fitted model did."""

from importlib.metadata import version

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.scale import DESCRIPTIONS
from oncograph.evaluation.tuning import INNER_FOLDS, Tuning
from oncograph.models.base import SurvivalModel
from oncograph.models.catalogue import kind_of
from oncograph.models.gene_scaling import FILTER_MEAN, FILTER_SD
from oncograph.report.page import listed


def _genes(model: SurvivalModel) -> str:
    scaler = model.scaler_
    rule = f"had a log2 mean above {FILTER_MEAN} and an SD above {FILTER_SD}"
    scaling = (
        "normal scores of their ranks" if model.scaling == "normal-scores" else "the range 0 to 1"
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


def methods_paragraph(
    cohort: Cohort, model: SurvivalModel, folds: int, tuning: Tuning | None
) -> str:
    sentences = [
        f"We modelled {cohort.endpoint.name} in {len(cohort.X):,} patients of {cohort.name} "
        f"({cohort.events:,} events) with oncograph {version('oncograph')}."
    ]
    if kind_of(model) != "clinical":
        sentences += _network(model)
    if covariates := model.encoder_.columns:
        sentences.append(
            f"The Cox layer took the covariates {listed(covariates)}, with unknown values set to "
            "the training mean."
        )
    sentences.append(
        f"The partial likelihood used {model.ties.capitalize()}'s method for ties"
        + (f", stratified by {model.strata}" if model.strata else "")
        + (", with delayed entry" if cohort.endpoint.entry else "")
        + ", and the baseline hazard was Breslow's."
    )
    if tuning and model.search_space:
        sentences.append(
            f"Settings were chosen among {tuning.trials} trials ({tuning.sampler} search) by "
            f"{INNER_FOLDS}-fold cross-validation within the training patients."
        )
    if folds:
        grouped = "grouped" if cohort.groups is not None else "event-stratified"
        sentences.append(
            f"Harrell's C was estimated by {grouped} {folds}-fold cross-validation, with every "
            "step repeated on the training folds and pairs formed within a fold. Its intervals "
            "come from the infinitesimal jackknife over patients. Risk groups are thirds of the "
            "training patients' risk."
        )
    return " ".join(sentences)
