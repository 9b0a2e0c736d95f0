"""The atlas as data: each study's fitted gene effects, and its fingerprint."""

import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.genes import GeneTable
from oncograph.errors import InputError
from oncograph.stats.outcome import Array

SHIPPED = Path(__file__).with_name("atlas.npz")
# Effects and fingerprints are small whole numbers of this many standard deviations.
STEP = 0.25
UNMEASURED = -128


@dataclass(frozen=True, eq=False, repr=False)
class Atlas:
    """Studies that were each fitted alone, so that leaving one out removes all that it gave.

    Attributes
    ----------
    studies : list of str
        The studies' names.
    cancers : list of str
        Each study's cancer, as codes joined by `+`. Empty where it is not known.
    events : ndarray, shape (studies,)
        Each study's number of events, which sets its weight.
    genes : list of str
        The genes that any study measured.
    effects : ndarray of int8, shape (studies, genes)
        Shrunken effects on the outcome, in `STEP`s. Positive is harmful, and over half are 0.
    fingerprints : ndarray of int8, shape (studies, genes)
        One weighted sum of each study's patients, by which they are told again. All 0 for a
        study that came as summary statistics.
    sites : dict of str to str
        The cancer of each of TCGA's source sites, which its barcodes name.
    """

    studies: list[str]
    cancers: list[str]
    events: Array
    genes: list[str]
    effects: Array
    fingerprints: Array
    sites: dict[str, str]

    def __repr__(self) -> str:
        return f"Atlas({len(self.studies)} studies, {len(self.genes):,} genes)"

    def __deepcopy__(self, memo: object) -> "Atlas":
        # It never changes, so the clones of an estimator can share it.
        return self

    @property
    def measured(self) -> Array:
        """(studies, genes): whether the study has the gene."""
        return np.asarray(self.effects != UNMEASURED)

    def without(self, studies: Collection[str]) -> "Atlas":
        rows = [row for row, name in enumerate(self.studies) if name not in studies]
        return replace(
            self,
            studies=[self.studies[row] for row in rows],
            cancers=[self.cancers[row] for row in rows],
            events=self.events[rows],
            effects=self.effects[rows],
            fingerprints=self.fingerprints[rows],
        )

    def on_genes(self, genes: Sequence[str], table: GeneTable | None = None) -> "Atlas":
        """The atlas with these genes as its columns. With a `table` they may have any ids."""
        own = pd.Index(self.genes)
        place = own.get_indexer(genes)
        if table and len(absent := np.flatnonzero(place < 0)):
            found = own.get_indexer(table.distinct_names([genes[n] for n in absent.tolist()])[0])
            place[absent] = np.where(np.isin(found, place), -1, found)

        def columns(values: Array, absent: int) -> Array:
            padded = np.pad(values, ((0, 0), (0, 1)), constant_values=absent)
            return np.asarray(padded.take(place, axis=1))

        return replace(
            self,
            genes=list(genes),
            effects=columns(self.effects, UNMEASURED),
            fingerprints=columns(self.fingerprints, 0),
        )

    def save(self, path: Path) -> None:
        fields: dict[str, Any] = vars(self) | {"sites": sorted(self.sites.items())}
        with path.open("wb") as file:
            np.savez_compressed(file, **fields)

    @classmethod
    def load(cls, path: Path) -> "Atlas":
        with np.load(path, allow_pickle=False) as file:
            texts = {name: file[name].tolist() for name in ("studies", "cancers", "genes")}
            arrays = {name: file[name] for name in ("events", "effects", "fingerprints")}
            return cls(**texts, **arrays, sites=dict(file["sites"].tolist()))


def joined(atlases: Sequence[Atlas]) -> Atlas:
    """One atlas of the studies of all. It is empty if there are none."""
    if len(atlases) == 1:
        return atlases[0]
    genes = sorted({gene for atlas in atlases for gene in atlas.genes})
    parts, none = [atlas.on_genes(genes) for atlas in atlases], np.empty((0, len(genes)), np.int8)
    return Atlas(
        studies=[name for part in parts for name in part.studies],
        cancers=[cancer for part in parts for cancer in part.cancers],
        events=np.array([events for part in parts for events in part.events], int),
        genes=genes,
        effects=np.vstack([none, *(part.effects for part in parts)]),
        fingerprints=np.vstack([none, *(part.fingerprints for part in parts)]),
        sites={site: code for part in parts for site, code in part.sites.items()},
    )


@cache
def _shipped() -> Atlas:
    return Atlas.load(SHIPPED)


def open_atlas(source: str = "auto") -> Atlas:
    """The package's atlas for `auto`, an empty one for `none`, and else that of a file."""
    if source in ("auto", "none"):
        return _shipped() if source == "auto" else joined([])
    try:
        return Atlas.load(Path(source))
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source!r} is not an atlas. Give auto, none, or a file from build_atlas.py."
        ) from error
