"""From sample ids to one tumour for each patient."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from oncograph.cohort.ledger import Ledger
from oncograph.io.cells import name_key
from oncograph.stats.outcome import Array
from oncograph.vocabulary.samples import (
    ACCESSION,
    BARCODE,
    OTHER_TUMOUR_CODES,
    OWNER_HEADING,
    PRIMARY_CODES,
)

Tumours = Literal["primary", "usual", "any"]

_NOT_WORD = re.compile(r"\W")
_PRIMARY, _OTHER_TUMOUR, _NOT_TUMOUR = range(3)


def is_barcode(identifier: str) -> bool:
    return bool(BARCODE.fullmatch(identifier))


def is_tcga(identifier: str) -> bool:
    return is_barcode(identifier) and identifier[:4].upper() == "TCGA"


def is_global_id(identifier: str) -> bool:
    """Whether an id means the same patient in any file, as `P01` does not."""
    return is_barcode(identifier) or bool(ACCESSION.fullmatch(identifier))


def is_owner_heading(heading: object) -> bool:
    """Whether a column of a table of samples says whose each is."""
    return bool(OWNER_HEADING.fullmatch(name_key(heading)))


def patient_of(sample: str) -> str:
    """The patient part of a TCGA or TARGET barcode. Any other sample is its own patient."""
    found = BARCODE.fullmatch(sample)
    return found[1].replace(".", "-").replace("_", "-").upper() if found else sample


def source_site(patient: str) -> str | None:
    """The hospital or bank that sent a TCGA sample."""
    return patient[5:7] if is_tcga(patient) else None


def join_key(identifier: str) -> str:
    """What two spellings of a patient's id share, whatever R or a spreadsheet did to one."""
    key = _NOT_WORD.sub(".", patient_of(identifier).lower())
    return key[1:] if key[:1] == "x" and key[1:2].isdecimal() else key


def id_hashes(patients: Iterable[object]) -> Array:
    """Numbers that tell patients again without spelling out their ids."""
    digests = (hashlib.sha256(join_key(str(name)).encode()).digest()[:8] for name in patients)
    return np.frombuffer(b"".join(digests), "<i8")


def _sample_type(sample: str) -> int:
    found = BARCODE.fullmatch(sample)
    return int(found[2]) if found and found[2] else 1


def choose_samples(samples: Sequence[str], ledger: Ledger, tumours: Tumours) -> pd.Series:
    """Each patient's sample, as its position in `samples`, in file order.

    The primary tumour is preferred. A patient without one keeps another tumour sample only where
    most patients have no primary (`usual`), always (`any`) or never (`primary`).
    """
    table = pd.DataFrame({"sample": samples})
    table["patient"] = table["sample"].map(patient_of)
    table["type"] = table["sample"].map(_sample_type)
    table["kind"] = _NOT_TUMOUR
    table.loc[table["type"].isin(OTHER_TUMOUR_CODES), "kind"] = _OTHER_TUMOUR
    table.loc[table["type"].isin(PRIMARY_CODES), "kind"] = _PRIMARY

    def without(unwanted: pd.Series, reason: str) -> pd.DataFrame:
        ledger.drop("sample", reason, table["sample"][unwanted])
        return table[~unwanted]

    table = without(table.kind == _NOT_TUMOUR, "normal tissue or a control")
    table = table.sort_values(["kind", "type", "sample"])
    table = without(table.patient.duplicated(), "another tumour sample of that patient is used")
    lacking = table.kind == _OTHER_TUMOUR
    if lacking.any() and {"any": True, "usual": lacking.mean() > 0.5, "primary": False}[tumours]:
        ledger.notes.append(
            f"{lacking.sum():,} of {len(table):,} patients have no primary tumour sample, so their "
            "metastatic or recurrent sample is used. It may have been taken long after diagnosis."
        )
    else:
        table = without(lacking, "not a primary tumour")
    table = table.sort_index()
    return pd.Series(table.index, table.patient.tolist(), dtype=int)
