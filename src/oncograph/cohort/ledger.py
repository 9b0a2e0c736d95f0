"""The account of what was decided and dropped while a cohort was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from oncograph.errors import examples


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
    notes: list[str] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)

    def drop(self, what: str, reason: str, items: Iterable[str]) -> None:
        if listed := list(items):
            self.dropped.append(Dropped(what, reason, listed))

    def lines(self) -> list[str]:
        return [*self.notes, *map(str, self.dropped)]
