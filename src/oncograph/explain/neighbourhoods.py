"""The modules that a model leans on, built from neighbourhoods of genes.

The candidates are fixed before the outcome or the model is looked at. A p that allows for all of
them therefore holds for whichever the model and the outcome then pick, without any refit.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from oncograph.explain.coexpression import ALIKE
from oncograph.explain.gene_sets import membership, unit_rows
from oncograph.explain.result import Module
from oncograph.explain.set_tests import LEVEL, SetTests
from oncograph.graph.operators import degrees
from oncograph.stats.outcome import Array

SIZES = (6, 12, 25, 50)
MOST_MODULES, _MOST_TRIES, _LEAST_GENES = 12, 100, 4
# A module holds each gene that has at least this support.
LEAST_SUPPORT = 0.01
# A member follows the activity of its module at least this share as closely as the best does.
_COHERENCE = 0.4
_BLOCK = 2048


def _neighbourhoods(graph: sparse.csr_array, nearest: Array | None) -> sparse.csr_array:
    """(candidates, genes): each gene with its neighbours in the graph, and with the genes that
    are most like it, in each of `SIZES`."""
    genes, degree = graph.shape[0], degrees(graph)
    looped = graph.astype(np.float32) + sparse.eye_array(genes, dtype=np.float32, format="csr")
    if nearest is None:
        return looped[np.flatnonzero(degree)]
    parts = [looped[np.flatnonzero((degree > 0) & (degree < SIZES[-1]))]]
    parts += [membership(list(nearest[:, :size]), genes) for size in SIZES if size < genes]
    return sparse.vstack(parts, format="csr")


def _activity_lengths(candidates: sparse.csr_array, unit: Array) -> Array:
    starts = range(0, candidates.shape[0], _BLOCK)
    lengths = [np.linalg.norm(candidates[s : s + _BLOCK] @ unit, axis=1) for s in starts]
    return np.asarray(np.maximum(np.concatenate(lengths), 1e-4))


def _support(candidates: sparse.csr_array, z: Array) -> Array:
    """Each gene's share of the likelihood of these candidates, were one of them the cause."""
    likelihood = np.exp((z**2 - np.max(z**2)) / 2)
    return np.asarray(likelihood / likelihood.sum() @ candidates)


def _numbered(modules: list[Module], importance: Array) -> list[Module]:
    """Those that hold beside the covariates lead, the one that the model weighs most first."""
    leading = [one for one in modules if one.test and one.test["p"] <= LEVEL]
    leading.sort(key=lambda one: -np.abs(importance[one.members]).sum())
    # The modules were found in the order of their p, so the rest follow those.
    ordered = [*leading, *modules[len(leading) :]]
    return [replace(one, number=number) for number, one in enumerate(ordered, 1)]


def importance_modules(
    graph: sparse.csr_array, nearest: Array | None, importance: Array, tests: SetTests
) -> list[Module]:
    """Disjoint modules, the significant ones first.

    A candidate counts if the model leans on its genes more than on a typical gene, in the direction
    that the outcome shows. Many overlapping candidates fit about equally well, so a module unites
    the best with those like it. Without outcomes, it is the candidate that the model leans on most.
    Its test is that of the best candidate, and its surest genes come first.
    `nearest` is None where there are too few patients to tell which genes vary together.
    """
    candidates = _neighbourhoods(graph, nearest)
    if not candidates.shape[0]:
        return []
    table, unit, sizes = tests.table(candidates), tests.unit, degrees(candidates)
    lean = candidates @ importance
    direction = np.sign(lean)
    strength = direction * table.z.to_numpy() if tests.tests else np.abs(lean) / sizes**0.5
    free = (strength > 0) & (np.abs(lean) / sizes > np.median(np.abs(importance)))
    lengths, modules = _activity_lengths(candidates, unit), list[Module]()
    for _ in range(_MOST_TRIES):
        if not free.any() or len(modules) == MOST_MODULES:
            break
        best = int(np.where(free, strength, -1).argmax())
        core = candidates[[best]]
        support = core.toarray()[0]
        free[best] = False
        if nearest is not None:
            closeness = unit @ unit_rows((core @ unit)[0])
            alike = (
                free & (direction == direction[best]) & (candidates @ closeness > ALIKE * lengths)
            )
            free &= ~alike
            if tests.tests:
                rivals = np.append(np.flatnonzero(alike), best)
                support = _support(candidates[rivals], strength[rivals])
            support *= closeness >= _COHERENCE * closeness.max()
        if not tests.tests:  # the model is all that there is to go by
            support *= np.sign(importance) == direction[best]
        inside = support >= LEAST_SUPPORT
        members = np.flatnonzero(inside)
        if len(members) >= _LEAST_GENES:
            members = members[
                np.lexsort((-direction[best] * importance[members], -support[members]))
            ]
            test = table.iloc[best].to_dict()
            modules.append(Module("importance", 0, members, support[members], test))
        # A candidate that shares a gene with this module could owe its strength to that gene.
        free &= candidates @ np.maximum(inside, core.toarray()[0]) == 0
    return _numbered(modules, importance)
