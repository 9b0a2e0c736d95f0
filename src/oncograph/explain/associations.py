"""How genes, hidden nodes and covariates go with each other and with the outcome."""

import math

import numpy as np
import pandas as pd

from oncograph.stats.curves import log_rank_rows, median_split
from oncograph.stats.outcome import Array, Outcome
from oncograph.stats.permutation import false_discovery_rates
from oncograph.stats.ranks import unit_ranks

TOP_NODES = 4
# With fewer, correlations and median splits are mostly chance.
LEAST_PATIENTS = 30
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


def ranked_nodes(
    nodes: pd.DataFrame, activities: pd.DataFrame, outcome: Outcome | None
) -> pd.DataFrame:
    """By the SD of their contributions: what a node adds to all patients alike ranks no one."""
    table = pd.DataFrame({"sd": nodes.std(ddof=0), "mean": nodes.mean()})
    table = table.rename_axis("node").reset_index().join(median_tests(nodes.to_numpy(), outcome))
    table = table.join(closest(nodes.to_numpy(), activities, "programme"))
    return table.sort_values("sd", ascending=False, kind="stable", ignore_index=True)


def spearman(first: Array, second: Array) -> Array:
    """Between the columns of two (patients, any) matrices; 0 where one is constant."""
    return np.asarray(unit_ranks(first.T) @ unit_ranks(second.T).T)


def closest(values: Array, others: pd.DataFrame, name: str) -> pd.DataFrame:
    """For each column of `values`, the one of `others` that it follows best, and how well."""
    if len(values) < LEAST_PATIENTS or not others.shape[1]:
        return pd.DataFrame({name: "", f"{name}_correlation": np.full(values.shape[1], np.nan)})
    rho = spearman(values, others.to_numpy())
    best = np.abs(rho).argmax(axis=1)
    correlation = rho[np.arange(len(rho)), best]
    return pd.DataFrame({name: others.columns[best], f"{name}_correlation": correlation})


def explained_variance(genes: Array, targets: Array) -> tuple[int, float, float, float]:
    """Which column of `targets` a module's genes fit best, the paper's R², and two checks on it.

    These are the R² of a ridge fit on left-out patients, and what as many unrelated genes would
    reach. One decomposition gives all, since scikit-learn is slow to set up for each of a thousand
    modules.
    """
    step = math.ceil(len(genes) / _REGRESSION_PATIENTS)
    x, y = (
        values[::step] - values[::step].mean(axis=0, dtype=float) for values in (genes, targets)
    )
    basis, lengths, _ = np.linalg.svd(x, full_matrices=False)
    spanning = lengths > 1e-6 * lengths[0]
    basis, squares = basis[:, spanning], lengths[spanning] ** 2
    along, total = basis.T @ y, np.maximum((y**2).sum(axis=0), 1e-300)
    r2 = (along**2).sum(axis=0) / total
    # The first target, the gene score, wins a tie, as when there are more genes than patients.
    best = int(r2.round(6).argmax())
    kept = squares[:, None] / (squares[:, None] + _RIDGES * squares.sum() / len(x))
    fitted, leverage = basis @ (kept * along[:, [best]]), basis**2 @ kept + 1 / len(x)
    left_out_error = (((y[:, [best]] - fitted) / (1 - leverage)) ** 2).sum(axis=0).min()
    return best, r2[best], 1 - left_out_error / total[best], min(x.shape[1] / (len(x) - 1), 1.0)


def covariate_tests(covariates: pd.DataFrame, outcome: Outcome | None) -> pd.DataFrame:
    """`median_tests`, each among the patients whose value is known."""
    table = median_tests(covariates.to_numpy(), None)
    for row, (_, values) in enumerate(covariates.items()):
        if outcome is not None and (known := values.notna().to_numpy()).any():
            table.loc[row] = median_tests(values.to_numpy()[known, None], outcome[known]).loc[0]
    table["fdr"] = false_discovery_rates(table.log_rank_p.to_numpy())
    table.insert(0, "covariate", covariates.columns)
    return table
