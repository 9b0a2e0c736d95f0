"""The account of what was decided and dropped while a cohort was read."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd

from oncograph.errors import examples

Table = TypeVar("Table", pd.Series, pd.DataFrame)


@dataclass(frozen=True)
class Dropped:
    what: str
    reason: str
    items: list[str]

    def __str__(self) -> str:
        plural = "" if len(self.items) == 1 else "s"
        named = examples(self.items, 10 if self.what == "covariate" else 2)
        return f"Dropped {len(self.items):,} {self.what}{plural}: {self.reason} ({named})."


@dataclass
class Ledger:
    """`columns` gives, for each covariate, the headings that it was read from."""

    notes: list[str] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)

    def drop(self, what: str, reason: str, items: Iterable[str]) -> None:
        if listed := list(items):
            self.dropped.append(Dropped(what, reason, listed))

    def keep_patients(self, table: Table, unusable: dict[str, pd.Series]) -> Table:
        """`table` without the patients marked unusable, each dropped for the first reason given."""
        for reason, rows in unusable.items():
            self.drop("patient", reason, table.index[rows[table.index]])
            table = table[~rows[table.index]]
        return table

    def restore(self, what: str, items: Collection[str]) -> None:
        """Strike from the account some items that are used after all."""
        entries, self.dropped = self.dropped, []
        for entry in entries:
            left = [item for item in entry.items if entry.what != what or item not in items]
            self.drop(entry.what, entry.reason, left)

    def absorb(self, other: "Ledger", source: str = "") -> None:
        self.notes += [note if source in note else f"{source}: {note}" for note in other.notes]
        self.dropped += other.dropped
        for name, headings in other.columns.items():
            self.columns.setdefault(name, []).extend(headings)

    def lines(self) -> list[str]:
        return [*self.notes, *map(str, self.dropped)]
