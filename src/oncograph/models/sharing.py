"""Work that several models on the same training patients would each repeat."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class SharedWork:
    """Results for one set of training patients, each with the seconds that it took."""

    results: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: float = 0.0

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Every fit inside must be on this object's training patients."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[SharedWork | None] = ContextVar("shared_work", default=None)


def shared(key: Hashable, build: Callable[[], T]) -> T:
    """`build()`, or its earlier result. `key` must cover all it uses but the patients."""
    if (work := _current.get()) is None:
        return build()
    if key in work.results:
        work.seconds_saved += work.results[key][1]
    else:
        started = time.perf_counter()
        work.results[key] = build(), time.perf_counter() - started
    result: T = work.results[key][0]
    return result
