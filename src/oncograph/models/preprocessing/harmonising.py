"""Whether new samples were measured as the training ones were, and what to do where not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from oncograph.cohort.scale import CENTRED, NAMES, UNLOGGED, Units, could_be_unlogged, detect_units
from oncograph.errors import InputError
from oncograph.models.preprocessing.profile import Likeness
from oncograph.models.preprocessing.scaler import GeneScaler
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import midranks

Harmonise = Literal["auto", "yes", "no"]
# `same`: as the training samples. `unusual`: on their scale, but of another tissue or batch.
# `other`: in another unit or from another platform. `unclear`: both another unit and unusual.
Platform = Literal["same", "unusual", "other", "unclear"]

# Fewer samples than this do not show a gene's distribution.
LEAST_COHORT = 20
# Subgroups of the training platform, however extreme, reach an offset of about 0.25.
_SUBGROUP_OFFSET, _OWN_OFFSET = 0.25, 0.4
_UNUSUAL_MIX = 0.45
_LEAST_SHIFT = 0.25


@dataclass(frozen=True)
class Placement:
    """New samples on the training scale: `logs` is (genes, samples), and the others by sample.

    `resemblance` says how near each comes to one training patient, and is NaN where unknown.
    """

    logs: Array
    units: Units
    platform: Platform
    harmonised: bool
    unlike_training: Array
    resemblance: Array


def check_harmonise(harmonise: Harmonise, has_reference: bool) -> None:
    if harmonise not in ("auto", "yes", "no") or (has_reference and harmonise == "no"):
        raise InputError("harmonise takes auto, yes or no, and a reference needs auto or yes.")


def _compare(scaler: GeneScaler, logs: Array) -> Likeness | None:
    return scaler.profile.compare(logs) if scaler.profile else None


def _platform(scaler: GeneScaler, logs: Array) -> Platform:
    distances, shifts = scaler.departures(logs)
    distance = np.median(distances) / max(scaler.distance_median, 1e-9)
    limit = scaler.distance_limit / max(scaler.distance_median, 1e-9)
    samples = len(shifts)
    is_cohort, centred = samples >= LEAST_COHORT, scaler.units in CENTRED
    # Log-ratios lie nearer to the middle than z-scores do.
    if centred and len(logs) >= 100 and distance < (0.75 if is_cohort else 0.4):
        return "other"
    likeness = _compare(scaler, logs)
    if scaler.profile is None or likeness is None:
        # Without a profile, biology and platform can be told apart by their size alone.
        most_shift = max(scaler.shift_sd, 0.15) * (1.5 + 3.5 / samples**0.5)
        far = distance > (1.5 if is_cohort else limit) or abs(np.median(shifts)) > most_shift
        return "other" if far else "same"

    most_shift = max(_LEAST_SHIFT, 2 * scaler.profile.shift_sd) * (1 + 2 / samples**0.5)
    if abs(likeness.shift) > most_shift:
        only_shifted = likeness.offset < _SUBGROUP_OFFSET
        return "unclear" if only_shifted and likeness.imbalance > _UNUSUAL_MIX else "other"
    strange = np.median(likeness.strangeness) > scaler.profile.limit
    if is_cohort:
        limit, strange = 1.4 if centred else 1.8, strange or likeness.offset > _OWN_OFFSET
    if not strange:
        return "same"
    return "other" if distance > limit else "unusual"


def read_as_measured(
    scaler: GeneScaler, values: Array, asked: Units | None
) -> tuple[Array, Units, Platform]:
    """The values on the log scale, the units that they were taken to be in, and their platform."""
    if asked is None:
        for units in scaler.possible_units:
            if units not in UNLOGGED or could_be_unlogged(values):
                logs = scaler.logs(values, units)
                if _platform(scaler, logs) == "same":
                    return logs, units, "same"
    units = asked or detect_units(values)
    if not asked and units in UNLOGGED and scaler.units in UNLOGGED:
        units = scaler.units
    if units in UNLOGGED and not could_be_unlogged(values):
        return values, units, "other"
    logs = scaler.logs(values, units)
    comparable = units in scaler.possible_units or units not in UNLOGGED
    return logs, units, _platform(scaler, logs) if comparable else "other"


def _mapped_to_training(quantiles: Array, ranks: Array, cohort: Array) -> Array:
    """The training quantiles that lie where `ranks` lie among the values of `cohort`."""
    known = np.maximum((~np.isnan(cohort)).sum(axis=1, keepdims=True), 1)
    knots = quantiles.shape[1]
    place = np.clip(ranks / known * knots - 0.5, 0, knots - 1)
    below = np.minimum(place.astype(int), knots - 2)
    low, high = (np.take_along_axis(quantiles, below + step, axis=1) for step in (0, 1))
    return np.asarray(low + (place - below) * (high - low), np.float32)


def _shares_of_reads(values: Array, units: Units) -> Array:
    return values / np.maximum(np.nansum(values, axis=0), 1) if units == "counts" else values


def _placed(
    scaler: GeneScaler, logs: Array, units: Units, platform: Platform, cohort: Array | None = None
) -> Placement:
    """`cohort` holds the harmonised values of the samples that fixed the harmonising, if any."""
    likeness, resemblance = _compare(scaler, logs), np.full(logs.shape[1], np.nan)
    if scaler.profile is None or likeness is None:
        unlike = scaler.departures(logs)[0] > scaler.distance_limit
    else:
        # Another platform adds noise of its own, so its samples are held against each other.
        usual = None if cohort is None else _compare(scaler, cohort)
        typical = max(np.median(usual.strangeness), 1) if usual else 1
        unlike = likeness.strangeness > scaler.profile.limit * typical
        resemblance = scaler.profile.resemblance(likeness)
    return Placement(logs, units, platform, cohort is not None, unlike, resemblance)


def _harmonised(scaler: GeneScaler, values: Array, units: Units) -> Array:
    values = _shares_of_reads(values, units)
    # An array may lack most of the genes, and those need no ranks.
    missing, mapped = np.isnan(values), np.empty(values.shape, np.float32)
    rows = ~missing.all(axis=1)
    own = values[rows]
    mapped[rows] = _mapped_to_training(scaler.quantiles[rows], midranks(own) + 0.5, own)
    return np.where(missing, np.nan, mapped)


def place_by_reference(
    scaler: GeneScaler, values: Array, reference: Array, asked: Units | None
) -> Placement:
    """Each sample is ranked alone among the `reference` samples, which fix the harmonising."""
    if reference.shape[1] < LEAST_COHORT:
        raise InputError(
            f"The reference has {reference.shape[1]} samples. Give at least {LEAST_COHORT}."
        )
    own, reference_logs = GeneScaler.fit(reference, scaler.genes, asked or "auto", False)
    rows = np.flatnonzero(np.isin(scaler.genes, own.genes))
    own_logs, units, platform = read_as_measured(own, values[rows], asked)
    if platform in ("other", "unclear"):
        raise InputError(
            "The samples are not on the scale of the reference. Give a --reference that was "
            "measured and processed as they were."
        )
    logs, cohort = np.full((2, len(values), 1), np.nan, np.float32)
    logs, cohort = logs.repeat(values.shape[1], axis=1), cohort.repeat(reference.shape[1], axis=1)
    logs[rows], cohort[rows] = own_logs, reference_logs
    # A rank among both, less that among the new samples, counts the reference samples below.
    ranks = midranks(np.hstack([logs, cohort]))[:, : logs.shape[1]] - midranks(logs)
    logs = np.where(np.isnan(logs), np.nan, _mapped_to_training(scaler.quantiles, ranks, cohort))
    return _placed(scaler, logs, units, "other", _harmonised(scaler, cohort, "log"))


def place(
    scaler: GeneScaler, values: Array, asked: Units | None, harmonise: Harmonise
) -> Placement:
    """New values on the training scale: sample by sample if possible, and else as a cohort."""
    platform: Platform
    if harmonise == "yes":
        units, platform = asked or detect_units(values), "other"
    else:
        logs, units, platform = read_as_measured(scaler, values, asked)
        if harmonise == "no" or platform in ("same", "unusual"):
            return _placed(scaler, logs, units, platform)
    if values.shape[1] < LEAST_COHORT:
        raise InputError(
            f"The samples lie far from the training patients. The model was trained on "
            f"{NAMES[scaler.units]}; these look like {NAMES[units]} in another unit, or from "
            f"another platform or tissue. Give at least {LEAST_COHORT} together, so that they can "
            "be harmonised as a cohort, or a cohort from their platform with --reference. If they "
            "were measured as the training data was, say --harmonise no."
        )
    if platform == "unclear":
        raise InputError(
            "These samples are in another unit than the training data, and they are also an "
            "unusual mix of patients, whom harmonising would pull to the average. Give an ordinary "
            "cohort from their platform with --reference, or choose with --harmonise yes or no."
        )
    logs = _harmonised(scaler, values, units)
    return _placed(scaler, logs, units, "other", logs)
