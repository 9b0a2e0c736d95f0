"""Right-censored survival outcomes, with optional delayed entry and strata."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oncograph.errors import InputError

Array = NDArray[Any]


@dataclass(frozen=True)
class Outcome:
    """Patient i is at risk in `(entry[i], time[i]]`, among the patients of `stratum[i]`.

    `competing` marks those whose follow-up ended with another event that rules this one out.
    """

    time: Array
    event: Array
    entry: Array
    stratum: Array
    competing: Array

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        event: ArrayLike,
        entry: ArrayLike | None = None,
        stratum: ArrayLike | None = None,
        competing: ArrayLike | None = None,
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
        events = np.asarray(event).astype(bool)
        others = ~events & np.asarray(False if competing is None else competing, bool)
        return cls(times, events, entries, strata, others)

    @classmethod
    def of_labels(cls, labels: ArrayLike, stratum: ArrayLike | None = None) -> "Outcome":
        """Yes/no labels as events that precede all censoring, so that Harrell's C is the AUROC."""
        return cls.of(2 - np.asarray(labels, float), labels, stratum=stratum)

    @classmethod
    def from_structured(cls, y: Array, stratum: ArrayLike | None = None) -> "Outcome":
        """Read scikit-survival's array: the event, the time, and any `entry` and `competing`."""
        names = list(getattr(getattr(y, "dtype", None), "names", None) or ())
        if len(names) < 2:
            raise InputError(
                "y must be a structured array of event and time. "
                "Build it with oncograph.survival_outcome(time, event)."
            )
        entry, competing = (y[name] if name in names else None for name in ("entry", "competing"))
        return cls.of(y[names[1]], y[names[0]], entry, stratum, competing)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Array | slice) -> "Outcome":
        return Outcome(*(values[rows] for values in vars(self).values()))

    @property
    def delayed(self) -> bool:
        return bool((self.entry > 0).any())

    @property
    def any_event(self) -> "Outcome":
        """The time to this event or a competing one."""
        return replace(self, event=self.event | self.competing, competing=np.zeros(len(self), bool))

    def strata(self) -> Iterator[Array]:
        """The row numbers of each stratum, in the order of the sorted labels."""
        for label in np.unique(self.stratum):
            yield np.flatnonzero(self.stratum == label)

    def stratified_order(self, rng: np.random.Generator) -> Array:
        """Rows in random order within each event and stratum, so that dealing them stratifies."""
        return np.lexsort((rng.random(len(self)), self.stratum, ~self.event))

    def at_risk(self, times: Array) -> Array:
        """How many patients are under observation at each time."""
        entered = np.searchsorted(np.sort(self.entry), times)
        return np.asarray(entered - np.searchsorted(np.sort(self.time), times))


def survival_outcome(
    time: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None = None,
    competing: ArrayLike | None = None,
) -> Array:
    """Build `y` for a survival model.

    Parameters
    ----------
    time : array-like of shape (patients,)
        The time of the event or of the last follow-up, in any one unit.
    event : array-like of shape (patients,)
        1 or True for an event, and 0 or False for a censored patient.
    entry : array-like of shape (patients,), optional
        The time at which each patient came under observation, for delayed entry.
    competing : array-like of shape (patients,), optional
        True where follow-up ended with another event that rules this one out.

    Returns
    -------
    structured ndarray of shape (patients,)
        With the fields `event` and `time`, as in scikit-survival, and any others that were given.
    """
    outcome = Outcome.of(time, event, entry, competing=competing)
    fields = {"event": outcome.event, "time": outcome.time}
    if entry is not None:
        fields["entry"] = outcome.entry
    if competing is not None:
        fields["competing"] = outcome.competing
    y = np.empty(len(outcome), [(name, values.dtype) for name, values in fields.items()])
    for name, values in fields.items():
        y[name] = values
    return y
