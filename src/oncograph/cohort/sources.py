"""Where a cohort's expression comes from: a file, a folder, an archive or a public name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from oncograph.io.clinical import read_clinical
from oncograph.io.expression import read_matrix
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.public.names import Dataset, on_disk, public

Paths = str | Path | Sequence[str | Path]


def cohort_name(path: Path) -> str:
    found = public(path)
    return found.name if found else Path(os.path.abspath(path)).name.split(".")[0]  # noqa: PTH100


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths or [])]


def _public_tables(found: Dataset) -> dict[Path, pd.DataFrame]:
    """They are of different dates, so where two have a column, the first one's stands."""
    tables, seen = {}, set[str]()
    for remote in found.tables:
        for path, table in read_clinical(remote.fetch()).items():
            tables[path] = table.drop(columns=list(seen.intersection(table.columns[1:])))
            seen.update(table.columns)
    return tables


def read_tables(clinical: Paths | None) -> dict[Path, pd.DataFrame]:
    tables: dict[Path, pd.DataFrame] = {}
    for path in as_paths(clinical):
        found = public(path)
        tables |= _public_tables(found) if found and found.tables else read_clinical(on_disk(path))
    return tables


@dataclass(frozen=True)
class Source:
    """It is read once, however often it is joined to clinical tables."""

    path: Path
    platform: str | Path | None = None

    @cached_property
    def matrix(self) -> Matrix:
        matrix = read_matrix(on_disk(self.path))
        if not (found := public(self.path)):
            return matrix
        terms = dict.fromkeys(
            f"Source: {one.service.citation}. Licence: {one.service.licence}."
            for one in found.remotes
        )
        tables = matrix.tables | _public_tables(found)
        return replace(matrix, tables=tables, notes=(*terms, *matrix.notes))


Sources = Paths | Source | Sequence[Source]


def as_sources(expression: Sources, platform: str | Path | None) -> list[Source]:
    listed = [expression] if isinstance(expression, str | Path | Source) else expression
    return [one if isinstance(one, Source) else Source(Path(one), platform) for one in listed]
