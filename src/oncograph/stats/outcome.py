"""Right-censored survival outcomes, with optional delayed entry and strata."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oncograph.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True)
class Outcome:
    """Patient i is at risk in `(entry[i], time[i]]`, among the patients of `stratum[i]`."""

    time: Array
    event: Array
    entry: Array
    stratum: Array

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        event: ArrayLike,
        entry: ArrayLike | None = None,
        stratum: ArrayLike | None = None,
    ) -> "Outcome":
        """Check and wrap plain arrays. Events are booleans or 0/1."""
        times = np.asarray(time, dtype=float)
        if not np.isfinite(times).all() or (times < 0).any():
            raise InputError("Some times are missing or negative. Leave those patients out.")
        if not np.isin(event, (0, 1)).all():
            raise InputError("Events must be 0/1 or true/false, with 1 for an event.")
        entries = np.full(len(times), -np.inf) if entry is None else np.asarray(entry, dtype=float)
        if not (entries < times).all():
            raise InputError("Each entry time must be known and earlier than the patient's time.")
        strata = np.zeros(len(times), int) if stratum is None else np.asarray(stratum)
        return cls(times, np.asarray(event).astype(bool), entries, strata)

    @classmethod
    def from_structured(cls, y: Array, stratum: ArrayLike | None = None) -> "Outcome":
        """Read scikit-survival's array: the event, the time, and optionally a field `entry`."""
        names = list(getattr(getattr(y, "dtype", None), "names", None) or ())
        if len(names) < 2:
            raise InputError(
                "y must be a structured array of event and time. "
                "Build it with oncograph.survival_outcome(time, event)."
            )
        return cls.of(y[names[1]], y[names[0]], y["entry"] if "entry" in names else None, stratum)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Array) -> "Outcome":
        return Outcome(self.time[rows], self.event[rows], self.entry[rows], self.stratum[rows])

    @property
    def delayed(self) -> bool:
        return bool((self.entry > 0).any())

    def strata(self) -> Iterator[Array]:
        """The row numbers of each stratum, in the order of the sorted labels."""
        for label in np.unique(self.stratum):
            yield np.flatnonzero(self.stratum == label)

    def at_risk(self, times: Array) -> Array:
        """How many patients are under observation at each time."""
        entered = np.searchsorted(np.sort(self.entry), times)
        return np.asarray(entered - np.searchsorted(np.sort(self.time), times))


def survival_outcome(time: ArrayLike, event: ArrayLike, entry: ArrayLike | None = None) -> Array:
    """Build `y`: a structured array of `event`, `time` and, for delayed entry, `entry`."""
    outcome = Outcome.of(time, event, entry)
    fields = {"event": outcome.event, "time": outcome.time}
    if entry is not None:
        fields["entry"] = outcome.entry
    y = np.empty(len(outcome), [(name, values.dtype) for name, values in fields.items()])
    for name, values in fields.items():
        y[name] = values
    return y
