"""Clinical tables, joined to the patients of an expression matrix."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from oncograph.cohort.headings import understood_headings
from oncograph.cohort.joining import Match, Tables, count_listed, describe_join, match_tables
from oncograph.errors import InputError, about, examples
from oncograph.io.cells import known_text, name_key, name_keys
from oncograph.io.clinical import PUBLISHED
from oncograph.stats.outcome import Array

__all__ = ["FALLBACK", "Clinical", "count_listed"]

# Marks, in `attrs`, a table that yields to those before it.
FALLBACK = "fallback"


@dataclass(frozen=True)
class _Column:
    """A column of a joined table."""

    path: Path
    rows: pd.DataFrame
    place: int
    heading: str
    given: bool
    published: bool

    @property
    def cells(self) -> pd.Series:
        return self.rows.iloc[:, self.place]


class Clinical:
    """What the tables say about some patients.

    A patient may have several rows, and a column may stand in several of the `given` tables, as
    long as they agree on the values that are asked for. The `bundled` tables, which came with the
    expression, and those marked as `FALLBACK` add only the columns that no table before them has.
    `notes` says which column each table was joined on.
    """

    def __init__(self, given: Tables, bundled: Tables, patients: Sequence[str], source: Path):
        self.patients, tables = pd.Index(patients), given | bundled
        matches = match_tables(tables, self.patients)
        if not matches.keys() & (needed := given or tables).keys():
            raise InputError(
                f"{', '.join(map(str, needed))}: There is no patient in common with {source}, "
                f"which has {examples(patients, 2)}. The first column here has "
                f"{examples([*needed.values()][-1].iloc[:5, 0], 2) or 'no rows'}. Use the same ids "
                "in both."
            )
        self.files = ", ".join(map(str, matches))
        # One that does not match may be another cohort's.
        self.unmatched = [path for path in tables if path not in matches]
        self.listed = pd.Series(False, self.patients)
        self.notes: list[str] = []
        self._columns: dict[str, list[_Column]] = {}
        for path, match in matches.items():
            with about(path):
                how = describe_join(match.columns, match.keys.nunique())
            self.notes.append(f"Joined {path.name} on {how}.")
            self._add(path, match, given=path in given)
        # These are few, even where a table has a whole genome beside them.
        self.known_headings = understood_headings(self.headings)

    def _add(self, path: Path, match: Match, *, given: bool) -> None:
        rows, marks = match.rows(range(match.table.shape[1])), dict(match.table.attrs)
        rows.attrs = {}  # pandas would copy them with every column
        self.listed[rows.index.unique()] = True
        earlier = set(self._columns) if marks.get(FALLBACK) or not given else set()
        headings = [str(heading) for heading in rows.columns]
        for place, (heading, key) in enumerate(zip(headings, name_keys(headings), strict=True)):
            if key not in earlier:
                column = _Column(path, rows, place, heading, given, bool(marks.get(PUBLISHED)))
                self._columns.setdefault(key, []).append(column)

    def among(self, patients: pd.Index) -> "Clinical":
        some = copy.copy(self)
        some.patients, some.listed = patients, self.listed[patients]
        return some

    def renamed(self, names: Mapping[str, str]) -> "Clinical":
        """The same, with some patients under new ids."""
        other = copy.copy(self)
        other.listed = self.listed.rename(index=names)
        other.patients = other.listed.index
        columns = [column for same in self._columns.values() for column in same]
        tables = {id(column.rows): column.rows for column in columns}
        tables = {key: rows.rename(index=names) for key, rows in tables.items()}
        other._columns = {
            key: [replace(column, rows=tables[id(column.rows)]) for column in same]
            for key, same in self._columns.items()
        }
        return other

    def without(self, headings: Sequence[str]) -> "Clinical":
        """The same, with no covariate to be found under these headings."""
        rest, keys = copy.copy(self), set(name_keys(headings))
        rest.known_headings = [h for h in self.known_headings if name_key(h) not in keys]
        return rest

    def extended(self, other: "Clinical") -> "Clinical":
        """These patients and those of `other`."""
        both = copy.copy(self)
        both.patients = self.patients.append(other.patients)
        both.listed = pd.concat([self.listed, other.listed])
        both._columns = {
            key: self._columns.get(key, []) + other._columns.get(key, [])
            for key in self._columns | other._columns
        }
        both.known_headings = understood_headings(both.headings)
        return both

    def __contains__(self, heading: str) -> bool:
        return name_key(heading) in self._columns

    @property
    def headings(self) -> list[str]:
        return [columns[0].heading for columns in self._columns.values()]

    def headings_besides(self, others: Sequence[str]) -> list[str]:
        """GDC's `demographic.gender` is left out too, since it also stands as `gender`."""
        keys, headings = set(name_keys(others)), set(self.headings)
        return [
            first.heading
            for key, (first, *_) in self._columns.items()
            if key not in keys
            and first.heading
            and not (
                first.published and headings & (set(first.heading.split(".")) - {first.heading})
            )
        ]

    def no_column(self, heading: str) -> InputError:
        return InputError(
            f"{self.files}: There is no column {heading!r}. "
            f"Choose among {examples(self.headings, 25)}."
        )

    def _under(self, heading: str) -> list[_Column]:
        """Of two spellings in one table, such as `T` and `t`, the one that was asked for."""
        if heading not in self:
            raise self.no_column(heading)
        columns = self._columns[name_key(heading)]
        exact = {column.path for column in columns if column.heading == heading}
        return [one for one in columns if one.heading == heading or one.path not in exact]

    def is_published(self, heading: str) -> bool:
        return all(column.published for column in self._under(heading))

    def is_given(self, heading: str) -> bool:
        return any(column.given for column in self._under(heading))

    def has_column(self, heading: str) -> pd.Series:
        """Who is listed in a table with this column, even if their cell is empty."""
        listed = set[str]().union(*(column.rows.index.tolist() for column in self._under(heading)))
        return pd.Series(self.patients.isin(listed), self.patients)

    def headings_over(self, words: Collection[str]) -> list[str]:
        """The columns with any of these lower-case words in their first rows, or after `1:`."""
        tops: dict[int, list[list[object]]] = {}
        found = []
        for first, *_ in self._columns.values():
            if id(first.rows) not in tops:
                tops[id(first.rows)] = first.rows.iloc[:20].to_numpy(object).T.tolist()
            cells = set(tops[id(first.rows)][first.place])
            if any(str(cell).lower().rpartition(":")[2].strip() in words for cell in cells):
                found.append(first.heading)
        return found

    def raw_columns(self) -> Iterator[tuple[str, Array]]:
        """Every column's heading, and each patient's first cell in it. Quick, and unchecked."""
        tables: dict[int, Array] = {}
        for column in (column for same in self._columns.values() for column in same):
            if id(rows := column.rows) not in tables:
                first = rows[~rows.index.duplicated()]
                tables[id(rows)] = first.reindex(self.patients).to_numpy(object)
            yield column.heading, tables[id(rows)][:, column.place]

    def entries(self, heading: str) -> pd.Series:
        """Every known cell of a column, so a patient with several rows may have several."""
        columns = self._under(heading)
        # Plain lists, since a wide table is read column by column and pandas is slow to start.
        wanted, patients, cells = set(self.patients.tolist()), [], []
        for column in columns:
            text = known_text(column.cells)
            for patient, cell in zip(text.index.tolist(), text.tolist(), strict=True):
                if isinstance(cell, str) and patient in wanted:
                    patients.append(patient)
                    cells.append(cell)
        return pd.Series(cells, pd.Index(patients, object), object, columns[0].heading)

    def _distinct_entries(self, heading: str) -> pd.Series:
        cells = self.entries(heading)
        if not cells.index.has_duplicates:
            return cells
        spelling = cells.str.lower().str.replace(r"\.0+$", "", regex=True)
        return cells[~pd.MultiIndex.from_arrays([cells.index, spelling]).duplicated()]

    def undisputed(self, heading: str) -> pd.Series:
        """As `[heading]`, but with NaN for a patient whose rows disagree."""
        cells = self._distinct_entries(heading)
        return cells[~cells.index.duplicated(keep=False)].reindex(self.patients)

    def __getitem__(self, heading: str) -> pd.Series:
        """One column's text for every patient, NaN where unknown, named as the file names it."""
        cells = self._distinct_entries(heading)
        if cells.index.has_duplicates:
            patient = cells.index[cells.index.duplicated()][0]
            files = dict.fromkeys(str(column.path) for column in self._under(heading))
            raise InputError(
                f"{', '.join(files)}: The id {patient!r} has duplicate entries that disagree on "
                f"{cells.name!r}: {examples(cells[patient])}. Keep one row for each patient."
            )
        return cells.reindex(self.patients)
