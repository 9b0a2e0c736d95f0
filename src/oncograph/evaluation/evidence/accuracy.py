"""Tables of accuracy at a horizon: ROC curves, calibration and the decision curve."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from oncograph.stats.accuracy import observed_risk, roc_curve
from oncograph.stats.calibration import net_benefit, observed_with_interval, quantile_groups
from oncograph.stats.outcome import Array, Outcome

TREAT_ALL = "Treat all"
_PATIENTS_PER_GROUP, _MOST_GROUPS = 25, 5
_THRESHOLDS = np.arange(1, 100) / 100


def roc_table(
    outcome: Outcome, risk: Array, horizon: float, model: str, horizon_name: str
) -> pd.DataFrame:
    """One ROC curve with its AUC; no rows where it cannot be drawn."""
    curve = roc_curve(outcome, outcome, risk, horizon)
    if curve is None:
        return pd.DataFrame()
    low, high = np.clip(curve.auc.interval, 0, 1)
    share = observed_risk(outcome, horizon)
    hits, false_alarms = share * curve.true_positive_rate, (1 - share) * curve.false_positive_rate
    return pd.DataFrame(
        {
            "model": model,
            "horizon": horizon_name,
            "auc": curve.auc.value,
            "auc_low": low,
            "auc_high": high,
            "threshold": curve.thresholds,
            "false_positive_rate": curve.false_positive_rate,
            "true_positive_rate": curve.true_positive_rate,
            "precision": hits / np.where(hits + false_alarms > 0, hits + false_alarms, np.nan),
        }
    )


def calibration_table(outcome: Outcome, predicted: Array, horizon: float) -> pd.DataFrame:
    """Predicted and observed risk in two to five groups of like predictions."""
    count = int(np.clip(len(predicted) // _PATIENTS_PER_GROUP, 2, _MOST_GROUPS))
    rows = []
    for members in quantile_groups(predicted, count):
        group = outcome[members]
        observed = observed_with_interval(group, horizon)
        rows.append(
            {
                "patients": len(group),
                "events": int((group.event & (group.time <= horizon)).sum()),
                "predicted": predicted[members].mean(),
                "observed": observed.value,
                "ci_low": observed.low,
                "ci_high": observed.high,
                "followed_to_horizon": observed.followed,
            }
        )
    return pd.DataFrame(rows)


def decision_table(
    outcome: Outcome, predicted: Mapping[str, Array], horizon: float
) -> pd.DataFrame:
    """The net benefit of each model, and of treating everyone, at thresholds of 1% to 99%."""
    strategies = {**predicted, TREAT_ALL: np.ones(len(outcome))}
    return pd.concat(
        (
            pd.DataFrame(
                {
                    "strategy": name,
                    "threshold": _THRESHOLDS,
                    "treated": (probability[:, None] >= _THRESHOLDS).mean(axis=0),
                    "net_benefit": net_benefit(outcome, probability, horizon, _THRESHOLDS),
                }
            )
            for name, probability in strategies.items()
        ),
        ignore_index=True,
    )
