"""The graph that a model's genes lie on, and its modules under each of the three heats."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.cohort.scale import CENTRED
from oncograph.errors import InputError
from oncograph.explain.hotnet import PERMUTATIONS, REWIRINGS, HotNet
from oncograph.explain.importance_modules import best_scores, ladder, module_score, standing_out
from oncograph.explain.refits import Chance, relative
from oncograph.graph.correlation import correlation_graph
from oncograph.graph.network import USUAL_DEGREE, GeneNetwork
from oncograph.graph.operators import union
from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array
from oncograph.stats.permutation import exceedance

# With fewer, correlations and median splits are mostly chance.
LEAST_PATIENTS = 30


@dataclass(frozen=True)
class Found:
    """A module. Only those of the importance heat have a `p` of their own."""

    heat: str
    number: int
    members: Array
    delta: float
    p: float = np.nan


def gene_graph(
    model: Model, scaled: Array, network: GeneNetwork | None, notes: list[str]
) -> sparse.csr_array:
    """Surv_GCNN's own graph, or else the paper's union of co-expression and any network."""
    if not network and model.graph_kind not in ("", "shuffled"):
        graph, sources = model.adjacency_, ["the model"]
    else:
        graph, sources = sparse.csr_array((scaled.shape[1],) * 2, dtype=bool), []
        if network := network or getattr(model, "network", None):
            graph = model.gene_names.graph_among(network, model.used_genes, USUAL_DEGREE)
            sources.append(network.name)
        if len(scaled) >= LEAST_PATIENTS:
            try:
                graph = union(graph, correlation_graph(scaled.T))
                sources.append("co-expression in these patients")
            except InputError:
                notes.append("Too many gene pairs correlate for a co-expression graph.")
    notes.append(
        f"The gene graph has {graph.nnz // 2:,} edges, from {' and '.join(sources)}."
        if graph.nnz
        else "The gene graph has no edges, so there are no modules. Give a --network."
    )
    return graph


def expression_heats(model: Model, notes: list[str]) -> dict[str, Array]:
    """The mean and variance of the training patients' log expression, averaged over cohorts."""

    def averaged(values: list[pd.Series]) -> Array:
        means = pd.concat(values, axis=1).mean(axis=1)[model.used_genes]
        return np.asarray(np.maximum(means, 0), float)

    scalers = model.fitted_preprocessor.scalers_
    heats = {
        "mean": averaged([pd.Series(one.mean, one.genes) for one in scalers]),
        "variance": averaged([pd.Series(one.sd**2, one.genes) for one in scalers]),
    }
    if any(one.units in CENTRED for one in scalers):
        notes.append(
            "The training values were centred, so their means, and for z-scores their variances, "
            "say little about a gene. Neither do the modules of those heats."
        )
    return {name: heat for name, heat in heats.items() if heat.any()}


def find_modules(
    method: HotNet, importance: Array, heats: dict[str, Array], chance: Chance | None, seed: int
) -> tuple[list[Found], pd.DataFrame]:
    """The modules of every heat, and HotNet2's own tests for those of `heats`."""
    if not method.adjacency.nnz:
        return [], pd.DataFrame()
    size = np.abs(relative(importance))
    own, *others = method.candidates([size, *heats.values()], REWIRINGS, seed)
    modules = standing_out(method, size, deltas := ladder(own))
    p = np.full(len(modules), np.nan)
    if chance and modules:
        null = best_scores(method, chance.null_heats, chance.prominence[1:], deltas)
        scores = [module_score(chance.prominence[0, one.members]) for one in modules]
        p = exceedance(np.array(scores), null[:, None])
    order = np.argsort(p, kind="stable")
    found = [
        Found("importance", number, modules[row].members, modules[row].delta, p[row])
        for number, row in enumerate(order, 1)
    ]
    tests = []
    for (name, heat), candidates in zip(heats.items(), others, strict=True):
        result = method.tested(heat, candidates, PERMUTATIONS, seed)
        found += [Found(name, n, one, result.delta) for n, one in enumerate(result.modules, 1)]
        tests.append(result.tests.assign(heat=name, chosen=result.tests.delta == result.delta))
    return found, pd.concat(tests, ignore_index=True) if tests else pd.DataFrame()
