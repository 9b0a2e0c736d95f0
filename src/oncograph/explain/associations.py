"""How genes, hidden nodes and covariates go with each other and with the outcome."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, RidgeCV

from oncograph.stats.curves import log_rank_rows, median_split
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.permutation import false_discovery_rates
from oncograph.stats.ranks import unit_ranks

TOP_NODES = 4
# A regression on a large module needs a patients x patients matrix, so it takes at most this many.
_REGRESSION_PATIENTS = 2000
_RIDGES = np.geomspace(0.01, 100, 5)


def median_tests(values: Array, outcome: Outcome | None) -> pd.DataFrame:
    """A log-rank test of the patients above the median of each column against the rest.

    For a yes/no outcome that is the Cochran-Mantel-Haenszel test, within cohorts.
    """
    if outcome is None:
        z = p = np.full(values.shape[1], np.nan)
    else:
        z, p = log_rank_rows(outcome, median_split(np.ascontiguousarray(values.T)))
    return pd.DataFrame({"log_rank_z": z, "log_rank_p": p, "fdr": false_discovery_rates(p)})


def ranked_nodes(nodes: pd.DataFrame, outcome: Outcome | None) -> pd.DataFrame:
    """By the SD of their contributions: what a node adds to all patients alike ranks no one."""
    table = pd.DataFrame({"sd": nodes.std(ddof=0), "mean": nodes.mean()})
    table = table.rename_axis("node").reset_index().join(median_tests(nodes.to_numpy(), outcome))
    return table.sort_values("sd", ascending=False, kind="stable", ignore_index=True)


def spearman(first: Array, second: Array) -> Array:
    """Between the columns of two (patients, any) matrices; 0 where one is constant."""
    return np.asarray(unit_ranks(first.T) @ unit_ranks(second.T).T)


def explained_variance(genes: Array, targets: pd.DataFrame) -> dict[str, float | str]:
    """The paper's R² for the target that a module's genes fit best, with two checks on it.

    `r2_cv` is that of a ridge fit on left-out patients. `r2_chance` is what as many unrelated
    genes would reach.
    """
    step = -(-len(genes) // _REGRESSION_PATIENTS)
    x, y = genes[::step].astype(float), targets.to_numpy(float)[::step]
    variance = np.maximum(y.var(axis=0), 1e-300)
    r2 = 1 - ((y - LinearRegression().fit(x, y).predict(x)) ** 2).mean(axis=0) / variance
    # The first target, the gene score, wins a tie, as when there are more genes than patients.
    best = int(r2.round(6).argmax())
    ridge = RidgeCV(_RIDGES * max(float(x.var(axis=0).sum()), 1e-9)).fit(x, y[:, best])
    return {
        "r2": float(r2[best]),
        "r2_cv": float(1 + ridge.best_score_ / variance[best]),
        "r2_chance": min(x.shape[1] / (len(x) - 1), 1.0),
        "r2_of": str(targets.columns[best]),
    }


def covariate_tests(covariates: pd.DataFrame, outcome: Outcome | None) -> pd.DataFrame:
    """`median_tests`, each among the patients whose value is known."""
    table = median_tests(covariates.to_numpy(), None)
    for row, (_, values) in enumerate(covariates.items()):
        if outcome is not None and (known := values.notna().to_numpy()).any():
            table.loc[row] = median_tests(values.to_numpy()[known, None], outcome[known]).loc[0]
    table["fdr"] = false_discovery_rates(table.log_rank_p.to_numpy())
    table.insert(0, "covariate", covariates.columns)
    return table
