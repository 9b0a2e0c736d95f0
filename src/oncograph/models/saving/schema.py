"""What a saved model may hold, and how that becomes JSON and arrays. Nothing in it can run.

The schema is the model's class: its parameters, and its fields that end in an underscore. Their
annotations name every kind of record that can be inside.
"""

import dataclasses
import typing
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.cohort.genes import GeneTable
from oncograph.models.catalogue import kind_of, model_class
from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array


@dataclass
class Record:
    """A dataclass as plain data, which a migration can change. A model's `kind` is its key."""

    kind: str
    fields: dict[str, Any]
    is_model: bool = False


def saved_fields(kind: type) -> list[str]:
    return [one.name for one in dataclasses.fields(kind) if one.init or one.name.endswith("_")]


@cache
def _records_of(model: type) -> dict[str, type]:
    """Every dataclass that the annotations of a model reach, by name."""
    found: dict[str, type] = {}
    hints: list[Any] = list(typing.get_type_hints(model).values())
    while hints:
        hint = hints.pop()
        hints += typing.get_args(hint)
        if isinstance(hint, type) and dataclasses.is_dataclass(hint) and hint.__name__ not in found:
            found[hint.__name__] = hint
            hints += typing.get_type_hints(hint).values()
    return found


def pack(value: Any, arrays: dict[str, Array]) -> Any:
    """`value` as JSON, with its arrays moved to `arrays`. Each object is `{kind: content}`."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[key := str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": key}
    if isinstance(value, sparse.csr_array):
        return {"graph": pack([value.indices, value.indptr], arrays)}
    if isinstance(value, GeneTable):
        return {"gene_table": value.rows.to_dict("list")}
    if isinstance(value, dict):
        return {"dict": {name: pack(item, arrays) for name, item in value.items()}}
    if isinstance(value, Model):
        return {"model": pack_model(value, arrays)}
    if dataclasses.is_dataclass(value):
        fields = {name: getattr(value, name) for name in saved_fields(type(value))}
        return {type(value).__name__: pack(fields, arrays)}
    if isinstance(value, list | tuple | set | pd.Index | pd.Series | np.ndarray):
        return [item if type(item) is str else pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def pack_model(model: Model, arrays: dict[str, Array]) -> dict[str, Any]:
    fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
    if odd := set(fitted) ^ {name for name in saved_fields(type(model)) if name.endswith("_")}:
        raise TypeError(f"{type(model).__name__} must declare and set {sorted(odd)} as fields.")
    return {
        "model": kind_of(model),
        "parameters": pack(model.get_params(deep=False), arrays),
        "fitted": pack(fitted, arrays),
    }


def unpack(value: Any, arrays: dict[str, Array]) -> Any:
    """The reverse of `pack`, but with a `Record` for each dataclass."""
    if isinstance(value, list):
        return [unpack(item, arrays) if isinstance(item, list | dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "array":
        return arrays[content]
    if kind == "graph":
        indices, bounds = unpack(content, arrays)
        shape = (len(bounds) - 1,) * 2
        graph = sparse.csr_array((np.ones(len(indices), bool), indices, bounds), shape=shape)
        graph.check_format()  # SciPy's kernels trust the indices
        return graph
    if kind == "gene_table":
        return GeneTable(pd.DataFrame(content))
    if kind == "dict":
        return {name: unpack(item, arrays) for name, item in content.items()}
    if kind == "model":
        fields = unpack(content["parameters"], arrays) | unpack(content["fitted"], arrays)
        return Record(content["model"], fields, is_model=True)
    return Record(kind, unpack(content, arrays))


def build(value: Any, records: dict[str, type] | None = None) -> Any:
    """Turn each `Record` into its class, which must have exactly its fields."""
    if isinstance(value, list):
        return [build(item, records) if not isinstance(item, str) else item for item in value]
    if isinstance(value, dict):
        return {name: build(item, records) for name, item in value.items()}
    if not isinstance(value, Record):
        return value
    kind: type = model_class(value.kind) if value.is_model else (records or {})[value.kind]
    if odd := set(value.fields) ^ set(saved_fields(kind)):
        raise ValueError(f"{value.kind} does not match its schema in {', '.join(sorted(odd))}")
    fields = build(value.fields, _records_of(kind) if value.is_model else records)
    built = kind(**{name: item for name, item in fields.items() if not name.endswith("_")})
    for name, item in fields.items():
        if name.endswith("_"):
            setattr(built, name, item)
    return built
