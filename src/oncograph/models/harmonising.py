"""Whether new samples were measured as the training ones were, and what to do where not."""

import numpy as np

from oncograph.cohort.scale import NAMES, UNLOGGED, Units, could_be_unlogged, detect_units
from oncograph.errors import InputError
from oncograph.models.gene_scaling import GeneScaler
from oncograph.models.reading import Reading
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import midranks

# Fewer samples than this do not show a gene's distribution.
LEAST_COHORT = 20


def resembles_training(scaler: GeneScaler, logs: Array) -> bool:
    distances, shifts = scaler.departures(logs)
    distance, patients = np.median(distances), len(shifts)
    # FPKM for TPM moves all genes one way. Many samples show a shift that one would not.
    most_shift = max(scaler.shift_sd, 0.15) * (1.5 + 3.5 / patients**0.5)
    # Log-ratios lie nearer to the middle than z-scores do.
    least, most = 0.5 * scaler.distance_median, scaler.distance_limit
    if patients >= LEAST_COHORT:
        least, most = 0.75 * scaler.distance_median, 1.5 * scaler.distance_median
    too_near = distance < least and len(logs) >= 100
    return bool(distance <= most and not too_near and abs(np.median(shifts)) <= most_shift)


def harmonise(scaler: GeneScaler, values: Array, units: Units) -> Array:
    """Map each gene's ranks in this cohort onto its training quantiles."""
    if units == "counts":
        values = values / np.maximum(np.nansum(values, axis=0), 1)
    missing = np.isnan(values)
    known = np.maximum((~missing).sum(axis=1, keepdims=True), 1)
    knots = scaler.quantiles.shape[1]
    place = np.clip((midranks(values) + 0.5) / known * knots - 0.5, 0, knots - 1)
    below = np.minimum(place.astype(int), knots - 2)
    low, high = (np.take_along_axis(scaler.quantiles, below + step, axis=1) for step in (0, 1))
    return np.where(missing, np.nan, low + (place - below) * (high - low)).astype(np.float32)


def comparable_logs(scaler: GeneScaler, values: Array, reading: Reading) -> Array:
    """New values on the training scale: patient by patient if possible, and else as a cohort."""
    for units in [reading.asked] if reading.asked else scaler.readings:
        if (units in UNLOGGED and not could_be_unlogged(values)) or (
            units == "counts" != scaler.units
        ):
            continue
        if resembles_training(scaler, logs := scaler.logs(values, units)):
            reading.units.add(units)
            return logs
    units = reading.asked or detect_units(values)
    if values.shape[1] < LEAST_COHORT:
        raise InputError(
            f"The samples lie far from the training patients. The model was trained on "
            f"{NAMES[scaler.units]}; these look like {NAMES[units]} in another unit, or from "
            f"another platform or tissue. Give at least {LEAST_COHORT} together, so that they can "
            "be harmonised as a cohort, or process them as the training data was."
        )
    reading.harmonised = True
    return harmonise(scaler, values, units)
