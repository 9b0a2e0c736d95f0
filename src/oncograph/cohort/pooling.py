"""Several expression files as one set of patients."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import cancer_code
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.patients import Patients, join_patients
from oncograph.cohort.samples import Tumours
from oncograph.cohort.scale import Units, detect_units
from oncograph.cohort.sources import Paths, Source, cohort_name
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key

LEAST_SHARED_GENES = 0.2
_CANCER_HEADINGS = (
    "cancer",
    "cancer_type",
    "cancer type abbreviation",
    "type",
    "project_id",
    "cancer_type_acronym",
)


def cohort_labels(path: Path, patients: Patients, label: str | None = None) -> pd.Series:
    """Each patient's cohort: the file's name, and their cancer too if the name does not give it.

    Otherwise a file of several cancers would let cancer type pass for a finding about genes.
    The `label` column is never read for this.
    """
    name, clinical = cohort_name(path), patients.clinical
    for heading in _CANCER_HEADINGS:
        if clinical and heading in clinical and name_key(heading) != name_key(label):
            cancers = clinical[heading].fillna("").astype(str)
            codes = cancers.map(lambda text: cancer_code(text) or "")
            if not codes.any() and heading.startswith("cancer"):
                codes = cancers.str.lower()
            if (known := codes[codes != ""]).nunique() == 1:
                codes[:] = known.iloc[0]
            if len(known):
                return codes.map(lambda c: name if c in ("", cancer_code(name)) else f"{name}-{c}")
    return pd.Series(name, patients.columns.index)


@dataclass(frozen=True)
class Pool:
    patients: Patients
    cohorts: pd.Series
    units: dict[str, Units]


def _shared_genes(parts: dict[Path, Patients]) -> list[str]:
    first, *others = parts.values()
    common = set(first.genes).intersection(*(part.genes for part in others))
    if len(common) < LEAST_SHARED_GENES * min(len(part.genes) for part in parts.values()):
        listing = "; ".join(f"{path} has {examples(p.genes[:2])}" for path, p in parts.items())
        raise InputError(
            f"The files have too few genes in common, only {len(common):,}: {listing}. "
            "Pool files of one species, with gene ids rather than probe ids."
        )
    return [gene for gene in first.genes if gene in common]


def pool_patients(
    sources: list[Source],
    clinical: Paths | None,
    table: GeneTable,
    ledger: Ledger,
    tumours: Tumours,
    label: str | None,
) -> Pool:
    """The genes that all files share, each file's values on their own scale."""
    parts, joined = {}, []
    for source in sources:
        parts[source.path] = join_patients(source, clinical, table, own := Ledger(), tumours)
        joined.append(parts[source.path].outcome_tables(source))
        ledger.absorb(own, cohort_name(source.path))
    cohorts = pd.concat([cohort_labels(path, part, label) for path, part in parts.items()])
    if cohorts.index.has_duplicates or len(parts) < len(sources):
        twice = cohorts[cohorts.index.duplicated(keep=False)]
        raise InputError(
            f"The cohorts {examples(twice)} have duplicate patients: {examples(twice.index)}. "
            "Keep each patient in one file."
        )
    genes = _shared_genes(parts)
    if sources[1:]:
        ledger.notes.append(f"The {len(sources)} files have {len(genes):,} genes in common.")
    values = np.hstack(
        [p.values[np.ix_(pd.Index(p.genes).get_indexer(genes), p.columns)] for p in parts.values()]
    )
    tables = reduce(Clinical.extended, joined)
    units = {cohort_name(path): detect_units(part.values) for path, part in parts.items()}
    columns = pd.Series(range(len(cohorts)), cohorts.index)
    return Pool(Patients(genes, values, columns, tables), cohorts, units)
