"""HotNet2 with a model's importances as heat, tested against refits on permuted outcomes.

Co-expression graphs are far more clustered than their rewirings, so HotNet2's own deltas leave a
hot module inside a component of thousands. Here delta also climbs a ladder above them, and each
module is taken at the rung where it stands out most.
"""

from dataclasses import dataclass

import numpy as np

from oncograph.explain.hotnet import HotNet
from oncograph.stats.outcome import Array

_RUNG, _RUNGS = 1.3, 24
# A gene helps its module's score where it is above this: in mean heats, or in null SDs.
_PAR = 2.0


@dataclass(frozen=True)
class Module:
    members: Array
    delta: float


def ladder(candidates: Array) -> Array:
    return np.concatenate([candidates, candidates[-1] * _RUNG ** np.arange(1, _RUNGS + 1)])


def merit(values: Array) -> Array:
    """On a log scale, so that a few very hot genes do not outweigh the rest of their module."""
    return np.asarray(np.log(np.maximum(values, _PAR / 10) / _PAR))


def module_score(values: Array) -> float:
    """It falls when a cold gene joins, and when a hot one leaves."""
    return float(merit(values).sum() / len(values) ** 0.5)


def standing_out(method: HotNet, heat: Array, deltas: Array) -> list[Module]:
    """The best-scoring modules over all deltas that share no gene, the best first."""
    found = []
    for delta in deltas:
        if not (modules := method.modules(heat, delta)):
            break
        found += [Module(members, float(delta)) for members in modules]
    taken, chosen = np.zeros(len(heat), bool), list[Module]()
    for module in sorted(found, key=lambda module: -module_score(heat[module.members])):
        if chosen and module_score(heat[module.members]) <= 0:
            break
        if not taken[module.members].any():
            taken[module.members] = True
            chosen.append(module)
    return chosen


def best_scores(method: HotNet, heats: Array, prominence: Array, deltas: Array) -> Array:
    """For each null refit, the best score in `prominence` of any module that its heat makes."""
    best = np.full(len(heats), -np.inf)
    for run, rungs in enumerate(method.labels(heats, deltas)):
        for labels in rungs:
            sizes = np.bincount(labels)
            scores = np.bincount(labels, merit(prominence[run])) / sizes**0.5
            best[run] = scores[sizes > 1].max(initial=best[run])
    return best
