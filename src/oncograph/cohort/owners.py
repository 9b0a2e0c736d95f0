"""Normal tissue and repeated patients, as a clinical table of samples tells them."""

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import Tumours, is_barcode, is_owner_heading, join_key
from oncograph.vocabulary.samples import NOT_PRIMARY, NOT_TUMOUR, TISSUE_HEADINGS


def _owner_columns(clinical: Clinical) -> list[pd.Series]:
    """A column such as `case` or `donor` may hold a class instead, with few different values."""
    columns = [
        clinical[heading].dropna() for heading in filter(is_owner_heading, clinical.headings)
    ]
    return [
        cells.map(join_key)
        for cells in columns
        if len(cells) and cells.nunique() > min(len(cells) / 4, 10)
    ]


def owner_of(clinical: Clinical) -> pd.Series:
    """Whose each sample is, for those where a column says so."""
    return next(iter(_owner_columns(clinical)), pd.Series(dtype=object))


def one_tumour_each(clinical: Clinical, ledger: Ledger, tumours: Tumours) -> pd.Index:
    """Each patient's primary tumour if they have one, and of several the first by id.

    Barcodes tell this by themselves, so only the other samples are looked at.
    """
    samples = pd.Series([not is_barcode(name) for name in clinical.patients], clinical.patients)
    kept, secondary = clinical.patients, samples & False
    if not samples.any():
        return kept
    for heading in TISSUE_HEADINGS:
        if heading in clinical:
            words, certain = clinical[heading].fillna("").astype(str), heading.endswith("type")
            normal = samples & words.str.contains(NOT_TUMOUR)
            secondary |= samples & words.str.contains(NOT_PRIMARY) & certain
            # Free text that all samples share describes the study, as in "tumour against normal".
            if certain or not normal.all():
                ledger.drop("sample", f"not a tumour, by {words.name!r}", kept[normal[kept]])
                kept = kept[~normal[kept]]
    if tumours == "primary":
        ledger.drop("sample", "not a primary tumour", kept[secondary[kept]])
        kept = kept[~secondary[kept]]
    for owners in _owner_columns(clinical):
        preferred = secondary[kept].sort_index().sort_values(kind="stable").index
        ordered = owners.reindex(preferred).dropna()
        repeats = ordered.index[ordered.duplicated()]
        ledger.drop(
            "sample", f"another sample of that patient is used, by {owners.name!r}", repeats
        )
        kept = kept.drop(repeats)
    return kept
