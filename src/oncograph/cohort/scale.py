"""Which scale an expression matrix is on."""

from typing import Literal

import numpy as np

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


def detect_units(values: Array) -> Units:
    """Tell the scale of a (genes, patients) matrix from a few thousand of its genes."""
    sample = values[:: max(len(values) // 3000, 1)]
    known = sample[~np.isnan(sample)]
    if not known.size:
        return "log"
    if (known < 0).mean() > 0.3 and abs(np.median(known)) < 0.6:
        complete = sample[(~np.isnan(sample)).sum(axis=1) > 1]
        spread = np.median(np.nanstd(complete, axis=1)) if len(complete) else 1.0
        return "z-scores" if 0.8 < spread < 1.25 else "log-ratios"
    # No expression assay reaches 2^30, so values past 30 are not logs.
    if (known > 30).mean() < 0.002:
        return "log"
    # Estimated counts are fractional for the minority of genes that share reads.
    positive = known[known > 0]
    return "counts" if (positive == np.round(positive)).mean() > 0.5 else "linear"
