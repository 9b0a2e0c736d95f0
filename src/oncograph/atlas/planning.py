"""What a fit takes from the atlas: the cohort's cancer, and every study but its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.atlas.recognition import cancers_by_ids, studies_holding
from oncograph.atlas.studies import Atlas
from oncograph.cohort.genes import GeneTable
from oncograph.errors import InputError, examples, listed
from oncograph.stats.outcome import Array, Outcome
from oncograph.vocabulary.cancers import CANCERS, MALIGNANT, cancers_named

ANY_CANCER = "other"


@dataclass(frozen=True)
class AtlasPlan:
    """What was settled for some patients, which then holds for any part of them.

    Attributes
    ----------
    source : str
        `auto`, `none` or a file.
    cancers : dict of str to list of str
        The codes of each cohort's cancer; none where it is not known.
    left_out : list of str
        The studies that are not used.
    """

    source: str
    cancers: dict[str, list[str]]
    left_out: list[str]

    @property
    def common_cancer(self) -> list[str]:
        """The codes that all cohorts of a known cancer share."""
        known = [set(codes) for codes in self.cancers.values() if codes]
        return sorted(set.intersection(*known)) if known else []

    def describe(self, studies: int | None = None) -> list[str]:
        """As sentences, with the number of `studies` in use if that is known."""
        cancer = listed([CANCERS[code].name for code in self.common_cancer])
        count = "" if studies is None else f"{studies} "
        notes = [
            f"The prior was an atlas of {count}other studies, for {cancer or 'any solid cancer'}."
        ]
        if self.left_out:
            notes.append(f"Left out of the atlas: {listed(self.left_out)}.")
        return notes


def cancer_given(name: str) -> list[str]:
    """The codes for a user's `cancer`. One that the atlas lacks has none; a misprint is refused."""
    if codes := cancers_named(name):
        return codes
    if name.lower() == ANY_CANCER or MALIGNANT.search(name.lower()):
        return []
    raise InputError(
        f"{name!r} is not one cancer that is known. Give --cancer a TCGA code such as LUAD, a "
        f"plain name such as lung or glioma, or {ANY_CANCER}."
    )


def studies_named(atlas: Atlas, names: Iterable[str]) -> list[str]:
    """The atlas's own spelling of some studies' names. A TCGA code stands for its study."""
    known = {study.lower(): study for study in atlas.studies}
    found = {name: known.get(name.lower(), known.get(f"tcga-{name.lower()}")) for name in names}
    if unknown := [name for name, study in found.items() if not study]:
        raise InputError(
            f"The atlas has no study {examples(unknown)} to leave out. It has "
            f"{', '.join(atlas.studies)}."
        )
    return [study for study in found.values() if study]


def own_cancer(atlas: Atlas, name: str, patients: pd.Index) -> list[str]:
    """That of most barcodes, and else that in the cohort's name."""
    shares = pd.Series(cancers_by_ids(atlas, patients)).value_counts(normalize=True)
    codes = [code for code in shares.index[shares > 0.1] if code]
    if len({CANCERS[code].organ for code in codes}) == 1 and shares[codes].sum() > 0.8:
        return sorted(codes)
    return [] if codes else cancers_named(name)


def examine(
    atlas: Atlas,
    expression: pd.DataFrame,
    cohort: Array,
    outcome: Outcome | None,
    cancer: Sequence[str] | None,
    table: GeneTable,
) -> tuple[dict[str, list[str]], list[str]]:
    """Each cohort's cancer, unless `cancer` gives it, and the studies that hold any of them.

    `cohort` holds the name of each patient's cohort.
    """
    cancers, held = {}, list[str]()
    for name in pd.unique(cohort):
        rows = np.flatnonzero(cohort == name)
        own = expression.iloc[rows] if len(rows) < len(cohort) else expression
        codes = own_cancer(atlas, name, own.index) if cancer is None else list(cancer)
        found = studies_holding(atlas, own, outcome[rows] if outcome else None, codes, table)
        theirs = {atlas.cancers[atlas.studies.index(study)] for study in found} - {""}
        if cancer is None and len(theirs) == 1:
            codes = theirs.pop().split("+")
        cancers[str(name)], held = codes, held + found
    return cancers, list(dict.fromkeys(held))
