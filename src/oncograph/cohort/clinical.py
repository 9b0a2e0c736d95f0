"""Clinical tables, joined to the patients of an expression matrix."""

import copy
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from oncograph.cohort.samples import join_key
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text, name_key

_ID_HEADING = re.compile(r"(bcr)?(patient|sample|case|subject|submitter).*|id|barcode")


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


def count_listed(tables: dict[Path, pd.DataFrame], identifiers: Sequence[str]) -> int:
    """How many of `identifiers` name a patient in the tables."""
    keys = set(map(join_key, identifiers))
    found = [_id_column(table, keys) for table in tables.values()]
    return len(keys.intersection(key for column in found if column for key in column[1]))


class Clinical:
    """What the tables say about some patients.

    A patient may have several rows, and a column may stand in several tables, as long as they
    agree on the values that are asked for.
    """

    def __init__(self, tables: dict[Path, pd.DataFrame], patients: Sequence[str], source: Path):
        self.patients = pd.Index(patients)
        self.files = ", ".join(map(str, tables))
        self.listed = pd.Series(False, self.patients)
        self._columns: dict[str, list[tuple[Path, pd.Series]]] = {}
        self.unmatched: list[Path] = []
        patient_by_key = {join_key(patient): patient for patient in patients}
        for path, table in tables.items():
            if (found := _id_column(table, set(patient_by_key))) is None:
                self.unmatched.append(path)  # it may be another cohort's
                continue
            rows = table.set_axis(found[1].map(patient_by_key).to_numpy())
            rows = rows[rows.index.notna()]
            self.listed[rows.index.unique()] = True
            for place, (heading, cells) in enumerate(rows.items()):
                if place != found[0]:
                    self._columns.setdefault(name_key(heading) or heading, []).append((path, cells))
        if not self.listed.any():
            raise InputError(
                f"{self.files}: There is no patient in common with {source}, which has "
                f"{examples(patients, 2)}. The first column here has "
                f"{examples(table.iloc[:5, 0], 2) or 'no rows'}. Use the same ids in both."
            )

    def extended(self, other: "Clinical") -> "Clinical":
        """These patients and those of `other`."""
        both = copy.copy(self)
        both.patients = self.patients.append(other.patients)
        both.listed = pd.concat([self.listed, other.listed])
        both._columns = {
            key: self._columns.get(key, []) + other._columns.get(key, [])
            for key in self._columns | other._columns
        }
        return both

    def __contains__(self, heading: str) -> bool:
        return (name_key(heading) or heading) in self._columns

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
        columns = self._columns[name_key(heading) or heading]
        cells = pd.concat([known_text(cells) for _, cells in columns]).dropna().astype(object)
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
