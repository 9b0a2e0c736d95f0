"""Results folders that appear whole or not at all, and the tables in them."""

import glob
import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from oncograph.errors import InputError, examples

RUN_RECORD = "run.json"
# Where a run keeps its finished fits until the results take their place.
UNFINISHED = "unfinished-fits"


def sha256(path: Path) -> str:
    """Of a file, or of the names and hashes of a folder's files."""
    if path.is_dir():
        names = (name for name in files_in(path) if (path / name).is_file())
        listing = "".join(f"{sha256(path / name)}  {name}\n" for name in names)
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    """What would be lost with `folder`."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return sorted(p.as_posix() for p in paths if p.parts[0] != UNFINISHED and p.name != ".DS_Store")


def restore(folder: Path) -> None:
    """Put back the results that a run had just moved aside when it was killed."""
    target = folder.resolve()
    if not target.exists():
        for replaced in target.parent.glob(f".{glob.escape(target.name)}.*.replaced"):
            with suppress(OSError):  # another was put back first
                replaced.rename(target)


def check_free(folder: Path, command: str, overwrite: bool) -> None:
    """Refuse a folder that cannot be written, or holds anything but the results of `command`."""
    try:
        restore(folder)
        _check_nothing_lost(folder, command, overwrite)
        _check_writable(folder)
    except OSError as error:
        raise InputError(
            f"{folder}: Results cannot be written there ({error.strerror or error}). "
            "Choose a folder that you can write to."
        ) from error


def _try_writing_in(folder: Path) -> None:
    Path(tempfile.mkdtemp(prefix=".", dir=folder)).rmdir()


def _check_writable(folder: Path) -> None:
    target = folder.resolve()
    if not target.exists():
        _try_writing_in(next(parent for parent in target.parents if parent.exists()))
        return
    _try_writing_in(target)
    if target.is_mount() or not os.access(target.parent, os.W_OK):
        raise InputError(
            f"{folder}: Finished results take this folder's place, and it cannot be replaced. "
            f"Name a new folder inside it, such as {folder / 'results'}."
        )


def _take_permissions(source: Path, scratch: Path) -> None:
    """Group, mode and access lists. A private folder's results are never open to others."""
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # the user is not in that group
            os.chown(scratch, -1, source.stat().st_gid)
    shutil.copystat(source, scratch)


def _check_nothing_lost(folder: Path, command: str, overwrite: bool) -> None:
    if folder.resolve() == Path.cwd():
        raise InputError(f"{folder}: This is the current folder. Name a new one inside it.")
    if not folder.exists() or (folder.is_dir() and not files_in(folder)):
        return
    try:
        record = json.loads((folder / RUN_RECORD).read_text(encoding="utf-8"))
        made_by, outputs = record["command"], {RUN_RECORD, *record["outputs"]}
    except (OSError, ValueError, KeyError, TypeError):
        made_by, outputs = None, set()
    if made_by != command:
        raise InputError(
            f"{folder}: It exists, and does not hold the results of `{command}`, so it is never "
            "overwritten. Choose another folder."
        )
    if not overwrite:
        raise InputError(
            f"{folder}: It already holds results. Choose another folder, or add --overwrite."
        )
    if added := [n for n in files_in(folder) if n not in outputs]:
        raise InputError(
            f"{folder}: Overwriting it would lose {examples(added)}, which oncograph did not "
            "write. Move that away, or choose another folder."
        )


@contextmanager
def results_folder(folder: Path, record: dict[str, Any], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder that takes `folder`'s place, with its run record, on success."""
    check_free(folder, record["command"], overwrite)
    target = folder.resolve()
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    replaced = scratch.with_suffix(".replaced")
    try:
        scratch.mkdir(parents=True)
        if target.exists():
            _take_permissions(target, scratch)
        yield scratch
        write_json(scratch / RUN_RECORD, record | {"outputs": files_in(scratch)})
        check_free(folder, record["command"], overwrite)  # another run may have finished first
        if target.exists():
            target.rename(replaced)
        scratch.rename(target)
        if replaced.exists():
            replaced.rename(scratch)  # to be deleted below, and never restored
    except OSError as error:
        raise InputError(
            f"{folder}: The results cannot be written ({error.strerror or error}). "
            "Free some space, or choose another folder."
        ) from error
    finally:
        restore(folder)
        shutil.rmtree(scratch, ignore_errors=True)


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1, default=str) + "\n", encoding="utf-8")


def _inert(cell: object) -> object:
    """Spreadsheets run text that starts like a formula, unless an apostrophe leads it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def write_csv(path: Path, table: pd.DataFrame) -> None:
    text = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.assign(**{name: table[name].astype(object).map(_inert) for name in text})
    safe.rename(columns=_inert).to_csv(path, index=False)
