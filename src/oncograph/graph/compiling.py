"""Numba, for the loops that cannot be vectorised."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., object])


def compiled(**options: str) -> Callable[[Loop], Loop]:
    """Compile a function that releases the GIL, and keep its code for later runs if possible."""

    def compile_loop(loop: Loop) -> Loop:
        dispatcher = numba.njit(nogil=True, **options)(loop)
        with suppress(RuntimeError):  # a read-only install with no home has nowhere to keep it
            dispatcher.enable_caching()
        return cast(Loop, dispatcher)

    return compile_loop
