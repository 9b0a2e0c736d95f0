"""How an estimator declares its parameters: as fields that are documented once and checked."""

import dataclasses
import inspect
import re
import typing
from typing import Any, Literal, TypeVar, dataclass_transform

import numpy as np

from oncograph.errors import InputError, examples

T = TypeVar("T")
# The least and the greatest value of each numeric parameter.
Ranges = dict[str, tuple[float, float]]

_SECTION = re.compile(r"^(\w[\w ]*)\n-+\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+)(?: : .*)?\n(?: +.*\n?)+", re.MULTILINE)
_INHERITED = ("Parameters", "Attributes")


def _sections(kind: type) -> dict[str, str]:
    opening, *rest = _SECTION.split(inspect.cleandoc(vars(kind).get("__doc__") or "") + "\n")
    return {"": opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def _with_inherited_entries(kind: type) -> str:
    """The numpydoc docstring of a class, completed with its bases' parameters and attributes."""
    sections, defaults = _sections(kind), inspect.signature(kind).parameters
    ancestors = [_sections(one) for one in kind.__mro__ if dataclasses.is_dataclass(one)]
    parts = [sections.pop("").rstrip()]
    for title in _INHERITED:
        entries: dict[str, str] = {}
        for ancestor in ancestors:
            for entry in _ENTRY.finditer(ancestor.get(title, "")):
                entries.setdefault(entry[1], entry[0].rstrip())
        if title == "Parameters":
            entries = {
                name: re.sub(
                    r"(, default=.*)?\n", f", default={defaults[name].default!r}\n", text, count=1
                )
                for name, text in entries.items()
                if name in defaults
            }
        sections[title] = "\n".join(entries.values())
    for title in dict.fromkeys([*_INHERITED, *sections]):
        if sections[title]:
            parts.append(f"{title}\n{'-' * len(title)}\n{sections[title].rstrip()}")
    return "\n\n".join(parts)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(dataclasses.field,))
def estimator(kind: type[T]) -> type[T]:
    """Make a class's fields its keyword parameters, and complete its docstring.

    A field with `init=False` whose name ends in an underscore is fitted state, and is saved.
    """
    kind = dataclasses.dataclass(kw_only=True, eq=False, repr=False)(kind)
    kind.__doc__ = _with_inherited_entries(kind)
    return kind


def check_parameter(name: str, value: Any, hint: Any, ranges: Ranges) -> None:
    if typing.get_origin(hint) is Literal and value not in typing.get_args(hint):
        choices = examples(typing.get_args(hint), 10)
        raise InputError(f"{name} cannot be {value!r}. Choose among {choices}.")
    if hint is bool and not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} cannot be {value!r}. Give true or false.")
    kinds = typing.get_args(hint) or (hint,)
    if name in ranges and not (value is None and type(None) in kinds):
        least, most = ranges[name]
        whole = int in kinds
        numbers = (int, np.integer) if whole else (int, float, np.number)
        if not isinstance(value, numbers) or not least <= value <= most:
            raise InputError(
                f"{name} cannot be {value!r}. Give {'a whole number' if whole else 'a number'} "
                f"from {least:,} to {most:,}."
            )
