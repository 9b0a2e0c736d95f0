"""Saved models: JSON for settings and names, safetensors for arrays. Nothing in them can run."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import safetensors.numpy
from sklearn.utils.validation import check_is_fitted

from oncograph.errors import InputError
from oncograph.io.results import restore, results_folder, sha256, write_json
from oncograph.models.estimator import Model
from oncograph.models.saving.migrations import FORMAT_VERSION, migrate
from oncograph.models.saving.schema import build, pack_model, unpack
from oncograph.stats.outcome import Array

_MANIFEST, _ARRAYS = "model.json", "model.safetensors"


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_model(model: Model, folder: Path) -> None:
    check_is_fitted(model)
    if not model.was_trained:
        raise InputError("A published signature needs no saving: its file is all there is to it.")
    arrays: dict[str, Array] = {}
    content = pack_model(model, arrays)
    (folder / _ARRAYS).write_bytes(safetensors.numpy.save(arrays))
    content["arrays_sha256"] = sha256(folder / _ARRAYS)
    head = {"format_version": FORMAT_VERSION, "oncograph": version("oncograph")}
    write_json(folder / _MANIFEST, head | {"sha256": _checksum(content)} | content)


def save_model(model: Model, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write a fitted model to a new folder, which `load_model` and `oncograph predict` open.

    Parameters
    ----------
    model : estimator
        Any fitted model of oncograph's.
    folder : str or Path
        It appears whole or not at all.
    overwrite : bool, default=False
        Replace a model that was saved there before.
    """
    with results_folder(Path(folder), {"command": "save_model"}, overwrite) as scratch:
        write_model(model, scratch)


def model_files(folder: Path) -> list[Path]:
    return [folder / _MANIFEST, folder / _ARRAYS]


def load_model(folder: str | Path) -> Model:
    """Open a folder from `oncograph train` or `save_model`, of this release or an earlier one.

    Parameters
    ----------
    folder : str or Path

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    InputError
        If the folder holds no model, a damaged one, or one from a newer release.
    """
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
        record = unpack({"model": content}, arrays)
        migrate(record, saved)
        model: Model = build(record)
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
