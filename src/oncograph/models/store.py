"""Saved models: JSON for settings and names, safetensors for arrays. Nothing in them can run."""

import dataclasses
import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from oncograph.cohort.genes import GeneTable
from oncograph.errors import InputError
from oncograph.graph.network import GeneNetwork
from oncograph.io.results import restore, results_folder, sha256, write_json
from oncograph.models.catalogue import kind_of, model_class
from oncograph.models.columns import CovariateEncoder
from oncograph.models.ensemble.core import Borrowed
from oncograph.models.ensemble.priors import ClinicalDesign
from oncograph.models.estimator import Model
from oncograph.models.gene_scaling import GeneScaler
from oncograph.stats.bayes import Posterior
from oncograph.stats.outcome import Array
from oncograph.stats.regression import CoxFit

# Format 2 added parameters and fields that have defaults, so format 1 opens as it is.
FORMAT_VERSION = 2

_MANIFEST, _ARRAYS = "model.json", "model.safetensors"
_RECORDS = {
    kind.__name__: kind
    for kind in (
        Borrowed,
        ClinicalDesign,
        CovariateEncoder,
        CoxFit,
        GeneNetwork,
        GeneScaler,
        Posterior,
    )
}


def _pack(value: Any, arrays: dict[str, Array]) -> Any:
    """`value` as JSON, with its arrays moved to `arrays`. Each object is `{kind: content}`."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[key := str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": key}
    if isinstance(value, sparse.csr_array):
        return {"graph": _pack([value.indices, value.indptr], arrays)}
    if isinstance(value, GeneTable):
        return {"gene_table": value.rows.to_dict("list")}
    if isinstance(value, dict):
        return {"dict": {name: _pack(item, arrays) for name, item in value.items()}}
    if dataclasses.is_dataclass(value):
        return {type(value).__name__: _pack(vars(value), arrays)}
    if isinstance(value, list | tuple | pd.Index | np.ndarray):
        return [_pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, list):
        return [_unpack(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "array":
        return arrays[content]
    if kind == "graph":
        indices, bounds = _unpack(content, arrays)
        shape = (len(bounds) - 1,) * 2
        graph = sparse.csr_array((np.ones(len(indices), bool), indices, bounds), shape=shape)
        graph.check_format()  # SciPy's kernels trust the indices
        return graph
    if kind == "gene_table":
        return GeneTable(pd.DataFrame(content))
    if kind == "dict":
        return {name: _unpack(item, arrays) for name, item in content.items()}
    return _RECORDS[kind](**_unpack(content, arrays))


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_model(model: Model, folder: Path) -> None:
    check_is_fitted(model, ("cuts_", "classes_"), all_or_any=any)
    arrays: dict[str, Array] = {}
    content = {
        "model": kind_of(model),
        "parameters": _pack(model.get_params(deep=False), arrays),
        "fitted": _pack({k: v for k, v in vars(model).items() if k.endswith("_")}, arrays),
    }
    (folder / _ARRAYS).write_bytes(safetensors.numpy.save(arrays))
    content["arrays_sha256"] = sha256(folder / _ARRAYS)
    head = {"format_version": FORMAT_VERSION, "oncograph": version("oncograph")}
    write_json(folder / _MANIFEST, head | {"sha256": _checksum(content)} | content)


def save_model(model: Model, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a fitted model to a new folder, which `load_model` and `oncograph predict` open."""
    with results_folder(Path(folder), {"command": "save_model"}, overwrite) as scratch:
        write_model(model, scratch)


def model_files(folder: Path) -> list[Path]:
    return [folder / _MANIFEST, folder / _ARRAYS]


def load_model(folder: str | Path) -> Model:
    """Open a folder from `oncograph train` or `save_model`."""
    restore(Path(folder))
    manifest, array_file = model_files(Path(folder))
    if not manifest.is_file():
        raise InputError(
            f"{folder}: It has no {_MANIFEST}, so it is not a model folder. "
            "Give the folder that `oncograph train` wrote."
        )
    try:
        content = json.loads(manifest.read_text(encoding="utf-8"))
        if (saved := content.pop("format_version")) > FORMAT_VERSION:
            raise InputError(
                f"{folder}: A newer oncograph saved this model, in format {saved}; this one "
                f"reads up to {FORMAT_VERSION}. Upgrade oncograph."
            )
        del content["oncograph"]
        if content.pop("sha256") != _checksum(content):
            raise ValueError(f"{_MANIFEST} has changed since it was saved")
        if sha256(array_file) != content["arrays_sha256"]:
            raise ValueError(f"{_ARRAYS} has changed since it was saved")
        arrays = safetensors.numpy.load_file(array_file)
        model = model_class(content["model"])(**_unpack(content["parameters"], arrays))
        for name, value in _unpack(content["fitted"], arrays).items():
            setattr(model, name, value)
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        safetensors.SafetensorError,
    ) as error:
        raise InputError(
            f"{folder}: The model is damaged ({error}). Copy the folder again, or train it anew."
        ) from error
    return model
