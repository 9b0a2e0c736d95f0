"""Clinical tables, joined to the patients of an expression matrix."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort.samples import join_key
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text, name_key
from oncograph.io.clinical import PUBLISHED

Tables = dict[Path, pd.DataFrame]
# Where a table of samples says whose each is.
OWNER_HEADINGS = ("patient", "patientid")
_ID_HEADING = re.compile(r"(bcr)?(patient|sample|case|subject|submitter).*|id|barcode")


def _column_key(heading: str) -> str:
    """A heading in another script has no `name_key`, and stands for itself."""
    return name_key(heading) or heading


def _id_column(table: pd.DataFrame, keys: set[str]) -> tuple[int, pd.Series] | None:
    """The column that names the most of these patients, with its values as join keys."""
    columns = [cells for _, cells in table.items()]
    named = [n for n, cells in enumerate(columns) if _ID_HEADING.fullmatch(name_key(cells.name))]
    # Where ids are numbers, an age or a row counter can match them by chance.
    others = (
        n
        for n, cells in enumerate(columns)
        if (n == 0 and not named) or not cells.str.fullmatch(r"[\d.,]*").all()
    )
    for candidates in (named, others):
        ids = {n: columns[n].astype("category").map(join_key).astype(object) for n in candidates}
        matched = {n: len(keys.intersection(column)) for n, column in ids.items()}
        if any(matched.values()):
            best = max(matched, key=lambda n: matched[n])
            return best, ids[best]
    return None


def _owners(tables: Iterable[pd.DataFrame | None]) -> pd.Series:
    for rows in tables:
        for heading, cells in () if rows is None else rows.items():
            if name_key(heading) in OWNER_HEADINGS:
                owners = known_text(cells).dropna()
                return owners[~owners.index.duplicated()].map(join_key)
    return pd.Series()


def count_listed(tables: Tables, identifiers: Sequence[str]) -> int:
    """How many of `identifiers` name a patient in the tables."""
    keys = set(map(join_key, identifiers))
    found = [_id_column(table, keys) for table in tables.values()]
    return len(keys.intersection(key for column in found if column for key in column[1]))


def _rows_by_patient(
    table: pd.DataFrame, keys: pd.Series, owners: pd.Series
) -> pd.DataFrame | None:
    """A table's rows under the patients' names, without its id column.

    It may list the patients by their `keys`, or by their `owners`, which samples can share.
    """
    choices = [(ids, _id_column(table, set(ids))) for ids in (keys, owners) if len(ids)]
    matches = [(ids.isin(found[1]).sum(), ids, *found) for ids, found in choices if found]
    if not matches:
        return None
    _, ids, place, listed = max(matches, key=lambda match: match[0])
    pairs = pd.DataFrame({"key": listed.to_numpy()}).reset_index(names="row")
    pairs = pairs.merge(pd.DataFrame({"key": ids.to_numpy(), "patient": ids.index}))
    others = [n for n in range(table.shape[1]) if n != place]
    return table.iloc[pairs.row, others].set_axis(pairs.patient.to_numpy())


class Clinical:
    """What the tables say about some patients.

    A patient may have several rows, and a column may stand in several of the `given` tables, as
    long as they agree on the values that are asked for. The `bundled` tables, which came with the
    expression, add only the columns that no table before them has.
    """

    def __init__(self, given: Tables, bundled: Tables, patients: Sequence[str], source: Path):
        self.patients, tables = pd.Index(patients), given | bundled
        self.files = ", ".join(map(str, tables))
        self.listed = pd.Series(False, self.patients)
        self._columns: dict[str, list[tuple[Path, pd.Series]]] = {}
        self._given: set[str] = set()
        keys = self.patients.to_series().map(join_key)
        joined = {path: _rows_by_patient(table, keys, keys[:0]) for path, table in tables.items()}
        if len(tables) > 1 and len(owners := _owners(joined.values())):
            joined = {path: _rows_by_patient(table, keys, owners) for path, table in tables.items()}
        # One that does not match may be another cohort's.
        self.unmatched = [path for path, rows in joined.items() if rows is None]
        self._published = {path for path, table in tables.items() if table.attrs.get(PUBLISHED)}
        if set(needed := given or tables) <= set(self.unmatched):
            raise InputError(
                f"{', '.join(map(str, needed))}: There is no patient in common with {source}, "
                f"which has {examples(patients, 2)}. The first column here has "
                f"{examples([*needed.values()][-1].iloc[:5, 0], 2) or 'no rows'}. Use the same ids "
                "in both."
            )
        for path, rows in joined.items():
            if rows is None:
                continue
            self.listed[rows.index.unique()] = True
            earlier = set() if path in given else set(self._columns)
            for heading, cells in rows.items():
                if (key := _column_key(heading)) not in earlier:
                    self._columns.setdefault(key, []).append((path, cells))
            if path in given:
                self._given = set(self._columns)

    def among(self, patients: pd.Index) -> "Clinical":
        some = copy.copy(self)
        some.patients, some.listed = patients, self.listed[patients]
        return some

    def renamed(self, names: Mapping[str, str]) -> "Clinical":
        """With some of the patients under new ids."""
        other = copy.copy(self)
        other.listed = self.listed.rename(index=names)
        other.patients = other.listed.index
        other._columns = {
            key: [(path, cells.rename(index=names)) for path, cells in columns]
            for key, columns in self._columns.items()
        }
        return other

    def is_published(self, heading: str) -> bool:
        return all(path in self._published for path, _ in self._columns[_column_key(heading)])

    def is_given(self, heading: str) -> bool:
        return name_key(heading) in self._given

    def extended(self, other: "Clinical") -> "Clinical":
        """These patients and those of `other`."""
        both = copy.copy(self)
        both.patients = self.patients.append(other.patients)
        both.listed = pd.concat([self.listed, other.listed])
        both._given, both._published = (
            self._given | other._given,
            self._published | other._published,
        )
        both._columns = {
            key: self._columns.get(key, []) + other._columns.get(key, [])
            for key in self._columns | other._columns
        }
        return both

    def __contains__(self, heading: str) -> bool:
        return _column_key(heading) in self._columns

    @property
    def headings(self) -> list[str]:
        return [str(columns[0][1].name) for columns in self._columns.values()]

    def no_column(self, heading: str) -> InputError:
        return InputError(
            f"{self.files}: There is no column {heading!r}. "
            f"Choose among {examples(self.headings, 25)}."
        )

    def __getitem__(self, heading: str) -> pd.Series:
        """One column's text for every patient, NaN where unknown, named as the file names it."""
        if heading not in self:
            raise self.no_column(heading)
        columns = self._columns[_column_key(heading)]
        cells = pd.concat([known_text(cells) for _, cells in columns]).dropna().astype(object)
        cells = cells[cells.index.isin(self.patients)]
        spelling = cells.str.lower().str.replace(r"\.0+$", "", regex=True)
        cells = cells[~pd.MultiIndex.from_arrays([cells.index, spelling]).duplicated()]
        if cells.index.has_duplicates:
            patient = cells.index[cells.index.duplicated()][0]
            raise InputError(
                f"{', '.join(dict.fromkeys(str(path) for path, _ in columns))}: The id {patient!r} "
                f"has duplicate entries that disagree on {columns[0][1].name!r}: "
                f"{examples(cells[patient])}. Keep one row for each patient."
            )
        return cells.reindex(self.patients).rename(columns[0][1].name)
