"""Kaplan-Meier curves of risk groups, with their hazard ratios."""

import numpy as np
import pandas as pd

from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.stats.curves import event_free_curve, log_rank, step_values
from oncograph.stats.effects import regress
from oncograph.stats.outcome import Array, Outcome

GROUP_NAMES = {2: ("low", "high"), 3: ("low", "intermediate", "high")}


def time_axis(last_time: float, unit: TimeUnit | None) -> tuple[float, str]:
    """What to divide times by for a figure, and the unit of the result."""
    if unit and last_time > 2 * PER_YEAR[unit]:
        return PER_YEAR[unit], "years"
    return 1.0, unit or "time"


def curve_columns(survival: Array, low: Array, high: Array, rising: bool) -> dict[str, Array]:
    """With competing events, `rising`, a curve is shown as the cumulative incidence."""
    if rising:
        return {"incidence": 1 - survival, "ci_low": 1 - high, "ci_high": 1 - low}
    return {"survival": survival, "ci_low": low, "ci_high": high}


def _life_table(outcome: Outcome, rising: bool) -> pd.DataFrame:
    """A row for time 0, and for each time at which someone enters or leaves."""
    times = np.unique(np.concatenate([[0], outcome.time, outcome.entry[outcome.entry > 0]]))
    place, curve = np.searchsorted(times, outcome.time), event_free_curve(outcome)
    steps = (
        step_values(curve.time, values, times, 1.0)
        for values in (curve.survival, curve.low, curve.high)
    )
    survival, low, high = steps
    return pd.DataFrame(
        {
            "time": times,
            "at_risk": outcome.at_risk(np.maximum(times, 1e-9)),
            "events": np.bincount(place[outcome.event], minlength=len(times)),
            "censored": np.bincount(place[~outcome.any_event.event], minlength=len(times)),
            **curve_columns(survival, low, high, rising),
        }
    )


def kaplan_meier_table(
    outcome: Outcome, group: Array, endpoint: str, unit: TimeUnit | None
) -> pd.DataFrame:
    """`group` holds names of `GROUP_NAMES`. Hazard ratios are against the lowest that is there."""
    names = [name for name in GROUP_NAMES[3] if (group == name).any()]
    indicators = (group[:, None] == np.array(names[1:], str)).astype(float)
    effects = regress(indicators, outcome, binary=False)
    # A group without events has no finite ratio, and a penalised one would mislead.
    ratios = np.where(effects.separated, np.nan, effects.ratios)
    ratios = np.column_stack([[1, np.nan, np.nan], ratios])
    rising = bool(outcome.competing.any())
    parts = [
        _life_table(outcome[group == name], rising).assign(
            group=name,
            patients=int((group == name).sum()),
            hazard_ratio=ratio,
            hr_low=low,
            hr_high=high,
        )
        for name, (ratio, low, high) in zip(names, ratios.T, strict=True)
    ]
    table = pd.concat(parts, ignore_index=True)
    scale, shown_unit = time_axis(float(np.quantile(outcome.time, 0.97)), unit)
    table.insert(0, "group", table.pop("group"))
    return table.assign(
        time=table.time / scale,
        log_rank_p=log_rank(outcome, group),
        time_unit=shown_unit,
        endpoint=endpoint,
    )
