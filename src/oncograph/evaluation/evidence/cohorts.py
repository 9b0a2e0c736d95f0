"""The table of a validation: a row for each cohort, and one that pools them."""

from typing import Any

import numpy as np
import pandas as pd

from oncograph.evaluation.evidence.effects import ratio_name
from oncograph.evaluation.evidence.evidence import Evidence
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.curves import Z_95
from oncograph.stats.meta import Pooled, random_effects

POOLED = "pooled"


def _concordances(own: Estimate | Pooled, gain: Estimate | Pooled) -> dict[str, float]:
    low, high = np.clip(own.interval, 0, 1)
    return {
        "c_index": own.value,
        "c_low": low,
        "c_high": high,
        "c_no_genes": own.value - gain.value,
        "gain": gain.value,
        "gain_low": gain.interval[0],
        "gain_high": gain.interval[1],
        "c_se": own.standard_error,
        "gain_se": gain.standard_error,
    }


def _ratio(value: float, low: float, high: float, p: float, binary: bool) -> dict[str, Any]:
    return {
        ratio_name(binary): value,
        "ratio_low": low,
        "ratio_high": high,
        "p": p,
        "genes_add": bool(low > 1),
        "log_ratio_se": np.log(high / value) / Z_95,
    }


def cohort_row(evidence: Evidence) -> dict[str, Any]:
    outcome, scores = evidence.outcome, evidence.scores
    own = harrell_c_estimate(outcome, scores.risk.to_numpy())
    gain = Estimate(np.nan, np.full(len(outcome), np.nan))
    if "risk_no_genes" in scores:
        gain = own - harrell_c_estimate(outcome, scores.risk_no_genes.to_numpy())
    value = low = high = p = np.nan
    if evidence.has_genes:
        columns = [ratio_name(evidence.binary), "ci_low", "ci_high", "p"]
        value, low, high, p = evidence.effects()[columns].iloc[0]
    return {
        "cohort": evidence.name,
        "patients": len(outcome),
        "events": evidence.events,
        **_concordances(own, gain),
        **_ratio(value, low, high, p, evidence.binary),
        "adjusted_for": ", ".join(evidence.covariates),
    }


def with_pooled_row(rows: pd.DataFrame, binary: bool) -> pd.DataFrame:
    """`rows` with each cohort's weights, and then the random-effects means and heterogeneity."""
    own = random_effects(rows.c_index.to_numpy(), rows.c_se.to_numpy())
    gain = random_effects(rows.gain.to_numpy(), rows.gain_se.to_numpy())
    log_ratios = np.log(rows[ratio_name(binary)].to_numpy())
    ratio = random_effects(log_ratios, rows.log_ratio_se.to_numpy())
    value, low, high = np.exp([ratio.value, *ratio.interval])
    pooled = {
        "cohort": POOLED,
        "patients": rows.patients.sum(),
        "events": rows.events.sum(),
        **_concordances(own, gain),
        **_ratio(value, low, high, ratio.p, binary),
    }
    adjusted = rows[rows.adjusted_for != ""]
    if 0 < len(adjusted) < len(rows):
        # Cohorts without covariates cannot say whether the genes add to any.
        pooled["genes_add"] = with_pooled_row(adjusted, binary).genes_add.iloc[-1]
    if rows.gain.isna().any():
        pooled["c_no_genes"] = np.nan
    for prefix, one in {"c": own, "ratio": ratio}.items():
        rows = rows.assign(**{f"{prefix}_weight": one.weights})
        for name in ("tau_squared", "i_squared", "heterogeneity_p"):
            pooled[f"{prefix}_{name}"] = getattr(one, name)
    return pd.concat([rows, pd.DataFrame([pooled])], ignore_index=True)


def forest_table(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The columns of one measure, under the names that `plot_forest` reads."""
    concordance = measure in ("c_index", "auroc")
    prefix = "c" if concordance else "ratio"
    names = {
        "cohort": "label",
        "patients": "patients",
        "events": "events",
        "c_index" if concordance else measure: measure,
        f"{prefix}_low": "ci_low",
        f"{prefix}_high": "ci_high",
        f"{prefix}_weight": "weight",
        **({"c_no_genes": "no_genes"} if concordance else {"p": "p"}),
    }
    forest = table[list(names)].rename(columns=names)
    forest["pooled"] = forest.index == forest.index[-1]
    i_squared = table[f"{prefix}_i_squared"].iloc[-1]
    forest.loc[forest.pooled, "label"] = (
        "Pooled" if np.isnan(i_squared) else f"Pooled (I² = {i_squared:.0%})"
    )
    return forest if len(forest) > 2 else forest[:1]
