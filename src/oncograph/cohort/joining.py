"""Which column of a clinical table names the patients of an expression matrix."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from oncograph.cohort.samples import is_owner_heading, join_key
from oncograph.cohort.words import Lexicon, mentions, spaced
from oncograph.errors import InputError, examples
from oncograph.vocabulary.ids import ID_ENDINGS, ID_WORDS, OTHER_SAMPLE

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
            self._keys[place] = pd.Series([join_key(one) for one in ids], dtype=object)[
                codes
            ].reset_index(drop=True)
        keys = self._keys[place]
        return IdColumn(place, self._headings[place], keys, wanted.intersection(keys))

    def matching(self, wanted: set[str]) -> list[IdColumn]:
        """The columns that have any of the `wanted` join keys, those with the most first."""
        columns = [self._column(place, wanted) for place in self._named]
        if not any(2 * len(column.matched) > len(wanted) for column in columns):
            columns += [self._column(place, wanted) for place in self._unnamed]
        return sorted((c for c in columns if c.matched), key=lambda column: -len(column.matched))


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
