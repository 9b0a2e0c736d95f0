"""Which column of a clinical table names the patients of an expression matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.samples import is_owner_heading, join_key
from oncograph.cohort.words import Lexicon, mentions, spaced
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text
from oncograph.vocabulary.ids import ID_ENDINGS, ID_WORDS, OTHER_SAMPLE

Tables = dict[Path, pd.DataFrame]
_ID_WORDS = Lexicon(ID_WORDS)
# A second column that matches this share of what the best one does could as well be the right one.
_AS_GOOD = 0.9


def _plainly_ids(heading: str) -> bool:
    return "id" in _ID_WORDS.meanings(heading) or is_owner_heading(heading)


def is_id_heading(heading: str) -> bool:
    ends_as_one = spaced(heading).rpartition(" ")[2] in ID_ENDINGS
    return _plainly_ids(heading) or (ends_as_one and not mentions(heading, OTHER_SAMPLE))


@dataclass(frozen=True)
class IdColumn:
    """`keys` are the column's cells as join keys, of which `matched` are among those wanted."""

    place: int
    heading: str
    keys: pd.Series
    matched: set[str]

    def conflicts(self, other: "IdColumn") -> list[str]:
        """The ids for which the two columns point at different rows."""
        agreed = self.keys[self.keys == other.keys]
        return sorted((self.matched & other.matched).difference(agreed))


class TableIds:
    """The columns of one table that may hold ids. Each is turned into join keys at most once."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self._keys = table, dict[int, pd.Series]()
        self._headings = [str(heading) for heading in table.columns]
        self._named = [n for n, heading in enumerate(self._headings) if is_id_heading(heading)]

    @cached_property
    def _unnamed(self) -> list[int]:
        """Where ids are numbers, an age or a row counter can match them by chance."""
        first_serves = not any(_plainly_ids(self._headings[n]) for n in self._named)
        rows = self.table.iloc[:: max(len(self.table) // 200, 1)].to_numpy(object)
        return [
            n
            for n, cells in enumerate(rows.T)
            if n not in self._named
            and ((n == 0 and first_serves) or "".join(cells).strip("0123456789.,-+eNA"))
        ]

    def _column(self, place: int, wanted: set[str]) -> IdColumn:
        if place not in self._keys:
            codes, ids = pd.factorize(self.table.iloc[:, place].fillna(""))
            distinct = np.array([join_key(one) for one in ids.tolist()], object)
            self._keys[place] = pd.Series(distinct[codes], dtype=object)
        keys = self._keys[place]
        return IdColumn(place, self._headings[place], keys, wanted.intersection(keys))

    def matching(self, wanted: set[str]) -> list[IdColumn]:
        """The columns that have any of the `wanted` join keys, those with the most first."""
        columns = [self._column(place, wanted) for place in self._named]
        if not any(2 * len(column.matched) > len(wanted) for column in columns):
            columns += [self._column(place, wanted) for place in self._unnamed]
        return sorted((c for c in columns if c.matched), key=lambda column: -len(column.matched))


def count_listed(tables: Tables, identifiers: Sequence[str]) -> int:
    """How many of `identifiers` name a patient in the tables."""
    keys = set(map(join_key, identifiers))
    found = [TableIds(table).matching(keys) for table in tables.values()]
    return len(set[str]().union(*(columns[0].matched for columns in found if columns)))


@dataclass(frozen=True)
class Match:
    """A table's id `columns`, the best first, and the key that each patient has in them."""

    table: pd.DataFrame
    columns: list[IdColumn]
    keys: pd.Series

    @property
    def count(self) -> int:
        return int(self.keys.isin(self.columns[0].matched).sum()) if self.columns else 0

    def rows(self, places: Iterable[int]) -> pd.DataFrame:
        """Some columns under the patients' names. The id column is never among them."""
        pairs = pd.DataFrame({"key": self.columns[0].keys}).reset_index(names="row")
        pairs = pairs.merge(pd.DataFrame({"key": self.keys.to_numpy(), "patient": self.keys.index}))
        others = [n for n in places if n != self.columns[0].place]
        return self.table.iloc[pairs.row, others].set_axis(
            pd.Index(pairs.patient, object).rename(None)
        )


def _owners(matches: Iterable[Match]) -> pd.Series:
    for match in matches:
        places = [n for n, name in enumerate(match.table) if is_owner_heading(name)]
        for _, cells in match.rows(places).items() if match.count else ():
            owners = known_text(cells).dropna()
            return owners[~owners.index.duplicated()].map(join_key)
    return pd.Series()


def match_tables(tables: Tables, patients: pd.Index) -> dict[Path, Match]:
    """The tables that list any of the patients: by their ids, or through a table of samples."""
    keys = patients.to_series().map(join_key)
    ids = {path: TableIds(table) for path, table in tables.items()}
    matches = {path: Match(tables[path], ids[path].matching(set(keys)), keys) for path in tables}
    owners = _owners(matches.values()) if len(tables) > 1 else keys[:0]
    for path, match in matches.items():
        if match.count < len(owners):
            by_owner = Match(match.table, ids[path].matching(set(owners)), owners)
            matches[path] = by_owner if by_owner.count > match.count else match
    return {path: match for path, match in matches.items() if match.count}


def describe_join(columns: list[IdColumn], wanted: int) -> str:
    """Which of the `matching` columns is joined on. Refuses where another would do as well."""
    best, *others = columns
    name = f"its column {best.heading!r}" if best.heading else "its first column"
    note = f"{name}, which has {len(best.matched):,} of the {wanted:,} ids"
    for other in others:
        if conflicts := best.conflicts(other):
            if len(other.matched) >= _AS_GOOD * len(best.matched):
                raise InputError(
                    f"Its columns {best.heading!r} and {other.heading!r} both hold the expression "
                    f"file's ids, but give {examples(conflicts)} different rows. Remove the column "
                    "that does not name that file's samples."
                )
            return f"{note}, and not on {other.heading!r}, which has {len(other.matched):,}"
    return note
