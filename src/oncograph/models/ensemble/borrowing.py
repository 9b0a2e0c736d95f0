"""Learning from other cohorts, with the patients under study kept out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import ENDPOINT_CODES
from oncograph.cohort.genes import GeneTable
from oncograph.cohort.samples import id_hashes, join_key
from oncograph.cohort.sources import Paths, Source, as_paths, cohort_name
from oncograph.errors import InputError
from oncograph.io.expression import is_one_cohort
from oncograph.io.public.names import expanded, on_disk, public
from oncograph.models.ensemble.blocks import LEAST_SHARED_GENES, Borrowed
from oncograph.models.ensemble.survival import Ensemble
from oncograph.models.preprocessing.columns import gene_values
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import midranks

# Only what is sturdy carries over to another cancer, so lenders are shrunk harder.
_LENDER_STRENGTH = 0.5
_LEAST_EVENTS = 10
# Two samples are one patient's if their genes' ranks in their own cohorts correlate this well.
_TWIN_CORRELATION, _TWIN_GENES, _LEAST_TWIN_GENES = 0.85, 2000, 200


def _rank_profiles(cohort: Cohort, genes: list[str]) -> Array:
    values = gene_values(cohort.X, genes)
    ranks = midranks(values)
    ranks = np.where(np.isnan(values), 0, ranks - ranks.mean(axis=1, keepdims=True))
    ranks -= ranks.mean(axis=0)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-9))


def shared_patients(lender: Cohort, study: Cohort) -> Array:
    """Which of the lender's patients are under study, told by their id or by their expression."""
    studied = {*study.X.index, *(item for d in study.ledger.dropped for item in d.items)}
    same = np.asarray(lender.X.index.map(join_key).isin(set(map(join_key, studied))))
    genes = sorted(set(lender.genes) & set(study.genes))
    if len(genes) >= _LEAST_TWIN_GENES:
        genes = genes[:: max(len(genes) // _TWIN_GENES, 1)]
        similarity = _rank_profiles(lender, genes).T @ _rank_profiles(study, genes)
        same |= similarity.max(axis=1) > _TWIN_CORRELATION
    return same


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
    _learned: dict[tuple[int, bytes], pd.Series] = field(default_factory=dict)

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

    def _coefficients(self, lender: Cohort, kept: Array) -> pd.Series:
        if (key := (id(lender), kept.tobytes())) not in self._learned:
            model = Ensemble(
                gene_strength=_LENDER_STRENGTH, stage_guidance=False, gene_table=self.gene_table
            )
            self._learned[key] = model.fit(lender.X[kept], lender.y[kept]).gene_coefficients()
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
            same = shared_patients(lender, study)
            if lender.name == study.name or 2 * same.sum() >= min(len(lender.X), len(study.X)):
                notes.append(f"Not borrowed: {path.name} is, or holds, the cohort under study.")
            elif len(set(lender.genes) & set(study.genes)) < LEAST_SHARED_GENES:
                notes.append(f"Not borrowed: {path.name} shares under {LEAST_SHARED_GENES} genes.")
            elif lender.y["event"][~same].sum() < _LEAST_EVENTS:
                notes.append(f"Not borrowed: {path.name} has under {_LEAST_EVENTS} events.")
            else:
                if same.any():
                    notes.append(
                        f"Not borrowed: {same.sum():,} patients of {path.name} are under study."
                    )
                name = path.name if lender.name in learned else lender.name
                learned[name] = self._coefficients(lender, ~same)
                patients += list(lender.X.index[~same])
        if not learned:
            raise InputError(
                f"There is no other cohort to borrow from. {' '.join(notes)} Leave out --borrow."
            )
        table = pd.DataFrame(learned).fillna(0)
        notes.append(f"Borrowed from {', '.join(learned)}.")
        return Borrowed(
            list(table),
            list(table.index),
            table.to_numpy(np.float32),
            np.unique(id_hashes(patients)),
            notes,
        )


def read_borrowed(
    sources: Paths, clinical: Paths | None, study: Cohort, gene_table: GeneTable | None = None
) -> Borrowed:
    """Learn from the cohorts in some files or folders, leaving out the patients of `study`."""
    return Lenders(as_paths(sources), as_paths(clinical), gene_table).lend_to(study)
