"""Which scale an expression matrix is on."""

from typing import Literal

import numpy as np

from oncograph.errors import InputError, examples
from oncograph.stats.outcome import Array

Units = Literal["counts", "linear", "log", "z-scores", "log-ratios"]

NAMES: dict[Units, str] = {
    "counts": "read counts",
    "linear": "linear values (such as TPM, FPKM or RSEM)",
    "log": "log-scale values",
    "z-scores": "z-scores",
    "log-ratios": "log-ratios or other centred values",
}
DESCRIPTIONS: dict[Units, str] = NAMES | {
    "counts": f"{NAMES['counts']}, taken as log2(counts per million + 1)",
    "linear": f"{NAMES['linear']}, taken as log2(x + 1)",
}
UNLOGGED: tuple[Units, ...] = ("counts", "linear")
# Centred values have lost the level of expression that the paper's gene filter looks at.
CENTRED: tuple[Units, ...] = ("z-scores", "log-ratios")


def _are_weak_unlogged_genes(values: Array, sample: Array) -> bool:
    """Weak genes, such as lncRNAs in FPKM, seldom pass 30, but trail off far above their median.

    So do their logs as long as they stay below 1, which leaves only the stronger ones to tell by.
    """
    sample = sample[~np.isnan(sample).any(axis=1)]
    if sample.shape[1] < 10 or not len(sample) or sample.min() < 0:
        return False
    low, middle, high = np.quantile(sample, [0.05, 0.5, 0.95], axis=1)
    trailing = high - middle > 2 * (middle - low)
    stronger = middle > 2
    if stronger.sum() >= 10:
        return bool(trailing[stronger].mean() > 0.7)
    return bool(trailing.mean() > 0.6 and np.nanmax(values) > 30)


def detect_units(values: Array) -> Units:
    """Tell the scale of a (genes, patients) matrix from a sample of both."""
    sample = values[:: max(len(values) // 3000, 1), :: max(values.shape[1] // 100, 1)]
    known = sample[~np.isnan(sample)]
    if not known.size:
        return "log"
    if (known < 0).mean() > 0.3 and abs(np.median(known)) < 0.6:
        complete = sample[(~np.isnan(sample)).sum(axis=1) > 1]
        spread = np.median(np.nanstd(complete, axis=1)) if len(complete) else 1.0
        return "z-scores" if 0.8 < spread < 1.25 else "log-ratios"
    # No expression assay reaches 2^30, so values past 30 are not logs.
    if (known > 30).mean() < 0.002 and not _are_weak_unlogged_genes(values, sample):
        return "log"
    # Estimated counts are fractional for the minority of genes that share reads.
    positive = known[known > 0]
    whole = (positive == np.round(positive)).mean() > 0.5 and known.min() >= 0
    return "counts" if whole else "linear"


def could_be_unlogged(values: Array) -> bool:
    """Old arrays give linear values below zero, where a spot was dimmer than its background."""
    return not (values < 0).any() or bool((values > 30).any())


def refuse_mixed_scales(values: Array, samples: list[str]) -> None:
    """Refuse a (genes, samples) matrix in which some samples are logged and others are not."""
    some = values[:: max(len(values) // 1000, 1)]
    large, fractional = (some > 30).mean(axis=0), (some > np.floor(some)).mean(axis=0)
    logged, plain = (large == 0) & (fractional > 0.2), large > 0.1
    if len(some) < 200 or not (logged.any() and plain.any()):
        return
    # A sample in which all genes are weak is small too, but only a log draws in its top values.
    reach = np.zeros(len(samples))
    for sample in np.flatnonzero(logged | plain):
        if len(positive := some[some[:, sample] > 0, sample]):
            reach[sample] = np.log(np.quantile(positive, 0.98) / np.median(positive))
    logged &= reach < 0.55 * np.median(reach[plain])
    if logged.any():
        first, second = (examples(np.array(samples)[kind], 2) for kind in (logged, plain))
        raise InputError(
            f"Its samples are in mixed units: {first} look logged, and {second} do not. Put all "
            "on one scale."
        )
