"""What training adds to the uncertainty of a cross-validated score.

The jackknife over patients treats each fold's model as fixed. But every patient also trains the
other folds' models. Where there is nothing to learn, a chance likeness of two patients helps to
predict each from the other, and so counts twice: the variance is double the jackknife's. Where the
signal is strong, the models hardly differ and the jackknife is nearly right.
"""

from oncograph.stats.concordance import Estimate

# The factor on the variance falls from 2 to this, halfway at so many standard errors.
_LEAST_FACTOR, _HALFWAY = 1.1, 3.0


def with_training_noise(estimate: Estimate, chance: float) -> Estimate:
    """`chance` is the value that the score has where there is nothing to learn."""
    if not estimate.standard_error > 0:
        return estimate
    distance = abs(estimate.value - chance) / estimate.standard_error
    factor = _LEAST_FACTOR + (2 - _LEAST_FACTOR) / (1 + (distance / _HALFWAY) ** 4)
    return Estimate(estimate.value, estimate.influence * factor**0.5)
