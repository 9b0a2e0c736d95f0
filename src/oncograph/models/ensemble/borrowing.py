"""Learning from other cohorts, with the patients under study kept out."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncograph.atlas.fitting import fingerprint, fit_study, gene_z_scores
from oncograph.atlas.planning import own_cancer
from oncograph.atlas.studies import Atlas, joined, open_atlas
from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import ENDPOINT_CODES
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.repeats import shared_patients
from oncograph.cohort.samples import id_hashes, is_global_id, patient_of
from oncograph.cohort.sources import Paths, Source, as_paths, cohort_name
from oncograph.errors import InputError
from oncograph.io.expression import is_one_cohort
from oncograph.io.public.names import expanded, on_disk, public
from oncograph.models.atlas_use import BORROWED, Borrowed
from oncograph.models.ensemble.priors import ClinicalDesign
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.stats.outcome import Array

_LEAST_EVENTS, _LEAST_SHARED_GENES = 10, 50


def as_study(cohort: Cohort, name: str, cancer: str, gene_table: GeneTable | None = None) -> Atlas:
    """Fit a survival cohort as an atlas of one study."""
    z, marks = gene_statistics(cohort, gene_table)
    return fit_study(name, cancer, cohort.events, z, marks)


def gene_statistics(
    cohort: Cohort, gene_table: GeneTable | None = None
) -> tuple[pd.Series, pd.Series]:
    """Each gene's z-score beside the covariates, weighted by its spread; and the fingerprint."""
    preprocessor = GenePreprocessor(gene_filter=False, gene_table=gene_table)
    scores = preprocessor.fit_transform(cohort.X[cohort.genes])
    encoder = CovariateEncoder.fit(cohort.X, cohort.covariates)
    covariates = encoder.transform(cohort.X)
    standard = ClinicalDesign.fit(encoder, covariates, survival=True).standard(covariates)
    z = gene_z_scores(scores, standard, cohort.outcome) * preprocessor.reliability ** (2 / 3)
    marks = fingerprint(scores, cohort.outcome)
    return pd.Series(z, preprocessor.genes_), pd.Series(marks, preprocessor.genes_)


def _under_study(lender: Cohort, study: Cohort) -> Array:
    """Which of the lender's patients are the study's, or were dropped from it."""
    dropped = {patient_of(item) for one in study.ledger.dropped for item in one.items}
    named = lender.X.index.isin([patient for patient in dropped if is_global_id(patient)])
    return np.asarray(named | shared_patients(lender.X[lender.genes], study.X[study.genes]))


def _endpoints_for(study: Cohort) -> list[dict[str, Any]]:
    """The lenders' outcomes to try: the study's own or the nearest to it, then overall survival."""
    found = study.endpoint
    codes = [ENDPOINT_CODES[found.name]] if found.name in ENDPOINT_CODES else []
    if found.event == "new_tumor_event_type":
        codes = ["PFI"]
    own = [] if codes or study.binary else [{"time": found.time, "event": found.event}]
    return [*({"endpoint": code} for code in codes), *own, {}]


@dataclass
class Lenders:
    """Files to borrow from. Each is read once, and fitted once for each set of patients left out.

    A folder stands for its files. `NAME.clinical.*` beside a matrix adds to the `clinical` tables.
    """

    sources: list[Path]
    clinical: list[Path]
    gene_table: GeneTable | None = None
    _read: dict[str, Cohort | str] = field(default_factory=dict)
    _learned: dict[tuple[int, bytes], Atlas] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        found = []
        for source in expanded(self.sources):
            if public(source) or source.is_file() or (source.is_dir() and is_one_cohort(source)):
                found.append(source)
            elif source.is_dir():
                found += sorted(p for p in source.iterdir() if p.is_file() and p.name[0] != ".")
            else:
                raise InputError(f"{source}: There is no such file or folder to borrow from.")
        return list(dict.fromkeys(found))

    def _cohort(self, path: Path, endpoints: list[dict[str, Any]]) -> Cohort | str:
        """The cohort, or why there is none."""
        if (key := f"{path}{endpoints}") not in self._read:
            prefix = f"{cohort_name(path)}.clinical."
            tables = [
                *self.clinical,
                *(p for p in path.parent.iterdir() if p.name.startswith(prefix)),
            ]
            on_disk(path)  # a failed download is an error, not a cohort to pass over
            source = Source(path)
            for columns in endpoints:
                try:
                    self._read[key] = read_cohort(
                        source,
                        [] if public(path) else tables,
                        gene_table=self.gene_table,
                        **columns,
                    )
                    break
                except InputError as error:
                    self._read[key] = str(error)
        return self._read[key]

    def _study(self, lender: Cohort, kept: Array, name: str) -> Atlas:
        if (key := (id(lender), kept.tobytes())) not in self._learned:
            cancer = own_cancer(open_atlas(), lender.name, lender.X.index)
            lender = replace(lender, X=lender.X[kept], y=lender.y[kept])
            self._learned[key] = as_study(lender, name, "+".join(cancer), self.gene_table)
        return self._learned[key]

    def lend_to(self, study: Cohort) -> Borrowed:
        learned, patients, notes = {}, [], []
        for path in self.files:
            if ".clinical." in path.name or path.resolve() in map(Path.resolve, self.clinical):
                continue
            if isinstance(lender := self._cohort(path, _endpoints_for(study)), str):
                if path in self.sources:
                    raise InputError(lender)
                notes.append(f"Not borrowed: {lender}")
                continue
            same = _under_study(lender, study)
            if 2 * same.sum() >= min(len(lender.X), len(study.X)):
                notes.append(f"Not borrowed: {path.name} is, or holds, the cohort under study.")
            elif len(set(lender.genes) & set(study.genes)) < _LEAST_SHARED_GENES:
                notes.append(f"Not borrowed: {path.name} shares under {_LEAST_SHARED_GENES} genes.")
            elif lender.y["event"][~same].sum() < _LEAST_EVENTS:
                notes.append(f"Not borrowed: {path.name} has under {_LEAST_EVENTS} events.")
            else:
                if same.any():
                    notes.append(
                        f"Not borrowed: {same.sum():,} patients of {path.name} are under study."
                    )
                name = path.name if lender.name in learned else lender.name
                learned[name] = self._study(lender, ~same, name + BORROWED)
                patients.append(id_hashes(p for p in lender.X.index[~same] if is_global_id(p)))
        if not learned:
            raise InputError(
                f"There is no other cohort to borrow from. {' '.join(notes)} Leave out --borrow."
            )
        notes.append(f"Borrowed from {', '.join(learned)}.")
        return Borrowed(joined(list(learned.values())), patients, notes)


def read_borrowed(
    sources: Paths, clinical: Paths | None, study: Cohort, gene_table: GeneTable | None = None
) -> Borrowed:
    """Fit other cohorts as more studies of the atlas, for a model's parameter `borrowed`.

    Parameters
    ----------
    sources : path or list of paths
        Matrices, folders of them, or public names. One whose name or barcodes do not tell its
        cancer counts as the study's own.
    clinical : path, list of paths or None
        Their clinical tables. `NAME.clinical.*` beside a matrix is read too.
    study : Cohort
        The cohort to be modelled. Its patients are left out of the others, under any ids.
    gene_table : GeneTable, optional
        Newer gene ids, from `read_gene_table`.

    Returns
    -------
    Borrowed
        Its `cohorts` are the names of those that were used, and its `notes` say what was not.
    """
    return Lenders(as_paths(sources), as_paths(clinical), gene_table).lend_to(study)
