"""The errors that users can mend, and how values are quoted in them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause and the mend; the command exits with status 2."""


class FitError(InputError):
    """The data and settings gave no usable model."""


@contextmanager
def about(source: object) -> Iterator[None]:
    """Name `source`, usually a file, in input errors from code that only sees its content."""
    try:
        yield
    except InputError as error:
        if str(source) in str(error):
            raise
        raise type(error)(f"{source}: {error}") from error


@contextmanager
def standing_for(scratch: object, source: object) -> Iterator[None]:
    """Name the user's `source` in input errors about a scratch copy of it."""
    try:
        yield
    except InputError as error:
        raise type(error)(str(error).replace(str(scratch), str(source))) from error


def examples(values: Iterable[object], most: int = 3) -> str:
    """Quote the first few distinct values."""
    distinct = list(dict.fromkeys(str(value) for value in values))
    shown = ", ".join(repr(value[:60]) for value in distinct[:most])
    return f"{shown} and {len(distinct) - most:,} more" if len(distinct) > most else shown


def listed(words: Sequence[str]) -> str:
    """As in "age, sex and stage"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
