"""The interval of one patient's predicted survival curve."""

import numpy as np

from oncograph.stats.curves import Z_95, step_values
from oncograph.stats.outcome import Array


def log_hazard_margin(
    steps: Array, hazard: Array, events: Array, risk_error: float, times: Array
) -> Array:
    """Half the width of the 95% interval of a patient's log cumulative hazard, at each time.

    Breslow's baseline `hazard` rises at `steps`, by `events` events each. Its variance is added to
    that of the patient's risk relative to the average patient, whose standard error is
    `risk_error`. This is `survfit(conf.type = "log-log")` of R, but for the covariance of the two,
    which a saved model does not hold.
    """
    variance = np.cumsum(np.diff(hazard, prepend=0) ** 2 / events) / hazard**2
    return np.asarray(Z_95 * np.sqrt(step_values(steps, variance, times, 0.0) + risk_error**2))
