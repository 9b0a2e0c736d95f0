"""Which new patients are training patients, whatever their ids."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.cohort.samples import id_hashes, is_global_id
from oncograph.stats.outcome import Array

# The resemblance that shows a patient by itself, and that which confirms a matching id.
_SURE, _CONFIRMING = 0.4, 0.15
# A model of so few genes has no profile, but their very values tell a sample.
_FEW_GENES = range(4, 100)


def _row_hashes(rows: Array) -> Array:
    rounded = np.round(rows.astype(float), 3) + 0.0  # adding turns -0.0 into 0.0
    digests = (hashlib.sha256(row.tobytes()).digest()[:8] for row in rounded)
    return np.frombuffer(b"".join(digests), "<i8")


def _records(ids: Array, covariates: Array, genes: Array) -> Array:
    """One number for each patient: of their few genes, or else of their id and covariates."""
    if genes.shape[1] in _FEW_GENES:
        return _row_hashes(np.hstack([covariates, genes]))
    return np.asarray(ids ^ _row_hashes(covariates))


@dataclass(frozen=True)
class TrainingPatients:
    """Hashes of the patients' ids, and of their inputs. Formats 1 and 2 kept only the ids."""

    ids: Array
    records: Array | None

    @classmethod
    def of(cls, patients: pd.Index, covariates: Array, genes: Array) -> "TrainingPatients":
        ids = id_hashes(patients)
        return cls(np.sort(ids), np.sort(_records(ids, covariates, genes)))

    def among(
        self, patients: pd.Index, covariates: Array, genes: Array, resemblance: Array
    ) -> Array:
        """A barcode or an accession tells a patient. An id such as 17 or P17 needs confirming."""
        ids = id_hashes(patients)
        same_id = np.isin(ids, self.ids)
        if self.records is None:
            return same_id
        is_global = np.array([is_global_id(str(patient)) for patient in patients])
        same_record = np.isin(_records(ids, covariates, genes), self.records)
        if genes.shape[1] not in _FEW_GENES:
            same_record &= np.isnan(resemblance)
        confirmed = same_id & (is_global | (resemblance > _CONFIRMING))
        return np.asarray(confirmed | same_record | (resemblance > _SURE))
