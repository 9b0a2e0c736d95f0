"""A cohort's own co-expression modules, found without its outcomes."""

import numpy as np

from oncograph.explain.gene_sets import membership, unit_rows
from oncograph.stats.outcome import Array

LEAST_GENES, MOST_MODULES = 10, 100
# Activities that correlate above this are one programme.
ALIKE = 0.7
_SEED_GENES, _ROUNDS = 15, 2
# A member correlates with its module's activity at least this much, and by this many SDs of chance.
_LEAST_CORRELATION, _LEAST_SDS = 0.5, 4.0


def _seed_activities(unit: Array, nearest: Array) -> Array:
    """(modules, patients): the tightest neighbourhoods, without any that is like a tighter one."""
    activities = membership(list(nearest[:, :_SEED_GENES]), len(unit)) @ unit
    tightness = np.sqrt(np.einsum("gp,gp->g", activities, activities))
    activities /= np.maximum(tightness, 1e-4)[:, None]  # in place, since it is as large as `unit`
    free, seeds = unit.any(axis=1), list[int]()
    while free.any() and len(seeds) < MOST_MODULES:
        seeds.append(int(np.where(free, tightness, -1).argmax()))
        free &= activities @ activities[seeds[-1]] < ALIKE
        free[seeds[-1]] = False
    return np.asarray(activities[seeds])


def coexpression_modules(unit: Array, nearest: Array) -> list[Array]:
    """Disjoint sets of genes, the largest first. Genes that follow no module are in none.

    Each gene joins the module whose activity it follows best, and the activities are then worked
    out again from their members, as in k-means.
    """
    least = max(_LEAST_CORRELATION, _LEAST_SDS / unit.shape[1] ** 0.5)
    activities, modules = _seed_activities(unit, nearest), list[Array]()
    for _ in range(_ROUNDS):
        if not len(activities):
            break
        correlation = unit @ activities.T
        home = np.where(correlation.max(axis=1) >= least, correlation.argmax(axis=1), -1)
        modules = [np.flatnonzero(home == number) for number in range(len(activities))]
        modules = [members for members in modules if len(members) >= LEAST_GENES]
        activities = unit_rows(membership(modules, len(unit)) @ unit)
    return sorted(modules, key=len, reverse=True)


def by_centrality(unit: Array, members: Array) -> Array:
    """The members, from the one that follows their activity most closely."""
    own = unit[members]
    return np.asarray(members[np.argsort(-own @ own.sum(axis=0), kind="stable")])
