"""Work that several models on the same training patients would each repeat."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class SharedWork:
    """Give one of these to several `fit` calls on the same `X`, and each step runs only once.

    Attributes
    ----------
    screened : bool
        Whether `X` is from a `Cohort`, which was searched for copies of clinical columns already.
    for_a_fold : bool
        Whether the models will score only held-out patients, and so need no profile of the
        training samples to check new ones against.
    results : dict
        Each step's result and the seconds that it took, by its key.
    seconds_saved : float
        The time of the steps that did not have to run again.
    """

    screened: bool = False
    for_a_fold: bool = False
    results: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: float = 0.0

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        """`build()`, or its earlier result. `key` must name, by value, all it uses but `X`."""
        if key in self.results:
            self.seconds_saved += self.results[key][1]
        else:
            started = time.perf_counter()
            self.results[key] = build(), time.perf_counter() - started
        result: T = self.results[key][0]
        return result
