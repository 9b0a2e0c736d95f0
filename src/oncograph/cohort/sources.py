"""Where a cohort's expression comes from: a file, a folder, an archive or a public name.

In Python it may also be a DataFrame or an AnnData.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from oncograph.cohort.clinical import FALLBACK
from oncograph.errors import InputError, about, examples
from oncograph.io.clinical import read_clinical, table_from_frame
from oncograph.io.expression import read_matrix
from oncograph.io.matrices.annotated import matrix_from_anndata
from oncograph.io.matrices.frames import matrix_from_frame
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.public.names import Dataset, on_disk, public
from oncograph.io.workbooks import is_workbook

Paths = str | Path | Sequence[str | Path]
Table: TypeAlias = str | Path | pd.DataFrame
ClinicalTables: TypeAlias = Table | Sequence[Table] | Mapping[str, Table | Sequence[Table]]
_SIDECAR = ".clinical."


def cohort_name(path: Path) -> str:
    found = public(path)
    return found.name if found else Path(os.path.abspath(path)).name.split(".")[0]  # noqa: PTH100


def as_paths(paths: Paths | None) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths or [])]


def _public_tables(found: Dataset) -> dict[Path, pd.DataFrame]:
    """They are of different dates, so each yields to those before it."""
    tables: dict[Path, pd.DataFrame] = {}
    for remote in found.tables:
        for path, table in read_clinical(remote.fetch()).items():
            table.attrs[FALLBACK] = bool(tables)
            tables[path] = table
    return tables


def _listed(tables: Table | Sequence[Table] | None) -> list[Table]:
    if tables is None:
        return []
    listed = [tables] if isinstance(tables, str | Path | pd.DataFrame) else tables
    return [one if isinstance(one, pd.DataFrame) else Path(one) for one in listed]


def is_same_table(first: Table, second: Table) -> bool:
    if isinstance(first, pd.DataFrame) or isinstance(second, pd.DataFrame):
        return first is second
    return Path(first).resolve() == Path(second).resolve()


def read_tables(clinical: Table | Sequence[Table] | None) -> dict[Path, pd.DataFrame]:
    tables: dict[Path, pd.DataFrame] = {}
    for number, one in enumerate(_listed(clinical), 1):
        if isinstance(one, pd.DataFrame):
            with about(name := Path("clinical" if number == 1 else f"clinical {number}")):
                tables[name] = table_from_frame(one)
        elif (found := public(Path(one))) and found.tables:
            tables |= _public_tables(found)
        else:
            tables |= read_clinical(on_disk(one))
    return tables


def _is_sidecar_of(table: Path, matrix: Path) -> bool:
    stem, mark, _ = table.name.partition(_SIDECAR)
    is_named_so = bool(mark) and f"{matrix.name}.".startswith(f"{stem}.")
    return is_named_so and table.parent == matrix.parent and _SIDECAR not in matrix.name


def without_sidecars(paths: Sequence[Path]) -> list[Path]:
    """The matrices among the files of a pattern such as `breast_*`, which brings tables too."""
    return [path for path in paths if not any(_is_sidecar_of(path, other) for other in paths)]


@dataclass(frozen=True)
class Source:
    """It is read once, however often it is joined to clinical tables.

    With `data`, a DataFrame or an AnnData, `path` only names it. `title` is the cohort's name,
    where that is not the file's.
    """

    path: Path
    platform: str | Path | None = None
    data: Any = field(default=None, compare=False, repr=False)
    title: str | None = None

    @property
    def name(self) -> str:
        return self.title or cohort_name(self.path)

    @property
    def sidecar(self) -> list[Path]:
        """`NAME.clinical.*` beside the matrix: its clinical tables, unless others are given."""
        if self.data is not None or public(self.path) or not self.path.exists():
            return []
        beside = self.path.parent.glob(f"*{_SIDECAR}*")
        return sorted(
            table
            for table in beside
            if _is_sidecar_of(table, self.path) and not table.name.endswith(("~", ".bak"))
        )

    def is_one_table(self, table: Table) -> bool:
        """Whether a clinical table is just the matrix again, and not another sheet or part."""
        if self.data is not None:
            return table is self.data
        is_same = self.path.is_file() and is_same_table(table, self.path)
        return is_same and not self.matrix.tables and not is_workbook(self.path)

    @cached_property
    def matrix(self) -> Matrix:
        if self.data is not None:
            with about(self.path):
                if isinstance(self.data, pd.DataFrame):
                    return matrix_from_frame(self.data)
                return matrix_from_anndata(self.data, self.path)
        matrix = read_matrix(on_disk(self.path))
        if not (found := public(self.path)):
            return matrix
        terms = dict.fromkeys(
            f"Source: {one.service.citation}. Licence: {one.service.licence}."
            for one in found.remotes
        )
        tables = matrix.tables | _public_tables(found)
        return replace(matrix, tables=tables, notes=(*terms, *matrix.notes))


# Any stands for AnnData, which need not be installed.
Sources: TypeAlias = Paths | Source | pd.DataFrame | Sequence[Any] | Mapping[str, Any] | Any


def _as_source(one: Any, platform: str | Path | None, name: str, *, named: bool) -> Source:
    if isinstance(one, Source):
        return one
    if isinstance(one, str | os.PathLike):
        return Source(Path(one), platform, title=name if named else None)
    if isinstance(one, pd.DataFrame) or hasattr(one, "obs_names"):
        return Source(Path(name), platform, one, name)
    raise InputError(
        f"Expression cannot be read from a {type(one).__name__}. Give a file, or a DataFrame or an "
        "AnnData that names its genes and samples."
    )


def as_sources(expression: Sources, platform: str | Path | None) -> list[Source]:
    if isinstance(expression, Mapping):
        named = expression.items()
        sources = [_as_source(one, platform, str(name), named=True) for name, one in named]
    elif isinstance(expression, Sequence) and not isinstance(expression, str):
        numbered = enumerate(expression, 1)
        sources = [_as_source(one, platform, f"cohort{n}", named=False) for n, one in numbered]
        matrices = without_sidecars([source.path for source in sources])
        sources = [source for source in sources if source.path in matrices]
    else:
        sources = [_as_source(expression, platform, "expression", named=False)]
    if not sources:
        raise InputError("No expression file was given. Name one or more.")
    return sources


def tables_for_each(
    sources: Sequence[Source], clinical: ClinicalTables | None
) -> list[list[Table]]:
    """Each source's clinical tables: those given, but for another source's, or else its sidecar."""
    names = [source.name for source in sources]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two files give a cohort the name {examples(repeated)}. Rename one.")
    if isinstance(clinical, Mapping):
        if strangers := [name for name in clinical if name not in names]:
            raise InputError(
                f"There are clinical tables for {examples(strangers)}, but the cohorts are "
                f"{examples(names, 10)}. Use the same names for both."
            )
        return [_listed(clinical.get(one.name)) or [*one.sidecar] for one in sources]
    given = _listed(clinical)
    in_memory = all(isinstance(table, pd.DataFrame) for table in given)
    if in_memory and len(given) == len(sources):
        return [[table] for table in given]

    def owner(table: Table) -> str | None:
        if isinstance(table, pd.DataFrame) or public(Path(table)):
            return None
        return name if (name := cohort_name(Path(table))) in names else None

    return [
        [table for table in given if owner(table) in (None, one.name)] or given or [*one.sidecar]
        for one in sources
    ]
