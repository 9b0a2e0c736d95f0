"""Every measure of one model on one set of test patients."""

import numpy as np

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.stats import accuracy
from oncograph.stats.concordance import harrell_c
from oncograph.stats.outcome import Array, Outcome

MEASURES = ("c_index", "uno_c", "auc", "brier", "calibration_slope", "observed_expected")
LABEL_MEASURES = ("auroc", "auroc_within", "auprc", "brier")
_BRIER_TIMES = 20


def default_horizon(cohort: Cohort) -> float:
    """The longest of 1, 2, 3, 5 and 10 years that a fifth of the patients are followed for."""
    reach = float(np.quantile(cohort.y["time"], 0.8))
    if cohort.time_unit:
        for years in (10, 5, 3, 2, 1):
            if (time := years * PER_YEAR[cohort.time_unit]) <= reach:
                return time
    return round_down(reach)


def standard_times(follow_up: Array, unit: TimeUnit | None) -> dict[str, float]:
    """Times to state survival at, by name. `follow_up` holds the quartiles and the maximum."""
    if unit:
        times = {f"{years}y": years * PER_YEAR[unit] for years in (1, 3, 5, 10)}
        if within := {name: time for name, time in times.items() if time <= follow_up[-1]}:
            return within
    return {f"at_{time:g}": time for time in map(round_down, follow_up[:-1][follow_up[:-1] > 0])}


def round_down(time: float) -> float:
    """To two significant digits, and never onto `time` itself."""
    step = 10 ** (np.floor(np.log10(time)) - 1)
    return float(f"{(np.ceil(time / step) - 1) * step:.3g}")


def time_grid(training: Outcome, horizon: float) -> Array:
    """Times for the integrated Brier score, from when someone is watched to the horizon."""
    start = max(float(training.entry.min()), 0)
    return np.linspace(start if start < horizon else 0, horizon, _BRIER_TIMES + 1)[1:]


def score(
    training: Outcome, test: Outcome, risk: Array, survival: Array, times: Array
) -> dict[str, float]:
    """`survival` is (patients, times), and the last time is the horizon."""
    horizon, predicted = float(times[-1]), 1 - survival[:, -1]
    # Risks compare only within a stratum; probabilities compare across them.
    stratified = len(np.unique(test.stratum)) > 1 and np.isfinite(predicted).all()
    values = (
        harrell_c(test, risk),
        accuracy.uno_c(training, test, risk, horizon),
        accuracy.cumulative_auc(training, test, predicted if stratified else risk, horizon),
        accuracy.integrated_brier(training, test, survival, times),
        accuracy.calibration_slope(test, risk),
        accuracy.observed_risk(test, horizon) / (float(predicted.mean()) or np.nan),
    )
    return dict(zip(MEASURES, values, strict=True))


def score_labels(test: Outcome, probability: Array) -> dict[str, float]:
    """`auroc_within` is the mean over the strata, which are cancers, that have both classes."""
    from sklearn.metrics import average_precision_score

    labels = test.event
    within = np.array([harrell_c(test[rows], probability[rows]) for rows in test.strata()])
    values = (
        harrell_c(Outcome.of_labels(labels), probability),
        float(np.nanmean(within)) if np.isfinite(within).any() else np.nan,
        float(average_precision_score(labels, probability)) if labels.any() else np.nan,
        float(((probability - labels) ** 2).mean()),
    )
    return dict(zip(LABEL_MEASURES, values, strict=True))
