"""The graph that a model's genes lie on, and its modules under the Surv_GCNN paper's heats."""

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.cohort.scale import CENTRED
from oncograph.errors import InputError
from oncograph.explain.associations import LEAST_PATIENTS
from oncograph.explain.hotnet import PERMUTATIONS, REWIRINGS, HotNet
from oncograph.explain.neighbourhoods import SIZES
from oncograph.explain.result import Module
from oncograph.graph.correlation import THRESHOLD
from oncograph.graph.nearest import nearest_and_graph
from oncograph.graph.network import USUAL_DEGREE, GeneNetwork
from oncograph.graph.operators import union
from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array

# A large graph gets fewer rewirings, which together have about this many edges.
_REWIRED_EDGES, _LEAST_REWIRINGS = 15_000_000, 12
# No correlation is above this.
_NO_EDGES = 2.0


def gene_graph(
    model: Model, unit: Array, network: GeneNetwork | None, notes: list[str]
) -> tuple[sparse.csr_array, Array | None]:
    """The gene graph and, given enough patients, the genes that are most like each gene.

    The graph is Surv_GCNN's own, or else the paper's union of co-expression and any network.
    `unit` is from `unit_scores`.
    """
    own = not network and model.graph_kind not in ("", "shuffled")
    graph, sources, nearest = sparse.csr_array((len(unit),) * 2, dtype=bool), [], None
    network = network or model.get_params(deep=False).get("network")
    if own:
        graph, sources = model.adjacency_, ["the model"]
    elif network:
        graph = model.gene_names.graph_among(network, model.used_genes, USUAL_DEGREE)
        sources = [network.name]
    if unit.shape[1] >= LEAST_PATIENTS and not own:
        try:
            nearest, correlated = nearest_and_graph(unit, SIZES[-1], THRESHOLD)
            graph = union(graph, correlated)
            sources.append("co-expression in these patients")
        except InputError:
            notes.append("Too many gene pairs correlate for a co-expression graph.")
    if unit.shape[1] >= LEAST_PATIENTS and nearest is None:
        nearest, _ = nearest_and_graph(unit, SIZES[-1], _NO_EDGES)
    notes.append(
        f"The gene graph has {graph.nnz // 2:,} edges, from {' and '.join(sources)}."
        if graph.nnz
        else "The gene graph has no edges, so HotNet2 has no modules. Give a --network."
    )
    return graph, nearest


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


def hot_modules(
    method: HotNet, heats: dict[str, Array], importance: Array, seed: int
) -> tuple[list[Module], pd.DataFrame]:
    """HotNet2's modules, each with its most important genes first, and HotNet2's own tests."""
    edges = method.adjacency.nnz // 2
    if not edges or not heats:
        return [], pd.DataFrame()
    rewirings = int(np.clip(_REWIRED_EDGES // edges, _LEAST_REWIRINGS, REWIRINGS))
    candidates = method.candidates(list(heats.values()), rewirings, seed)
    modules, tests = [], []
    for (name, heat), deltas in zip(heats.items(), candidates, strict=True):
        result = method.tested(heat, deltas, PERMUTATIONS, seed)
        for number, members in enumerate(result.modules, 1):
            order = np.argsort(-np.abs(importance[members]), kind="stable")
            modules.append(Module(name, number, members[order], delta=result.delta))
        tests.append(result.tests.assign(heat=name, chosen=result.tests.delta == result.delta))
    return modules, pd.concat(tests, ignore_index=True)
