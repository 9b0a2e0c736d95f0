"""Archives as folders. No member can land outside its folder."""

import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from oncograph.errors import InputError, about, standing_for
from oncograph.io.streams import DAMAGE, MOST_BYTES, is_junk

MOST_MEMBERS = 200_000
# What a study holds beside expression and clinical tables: often gigabytes.
_UNUSED = re.compile(r"data_(cna|log2|linear|methyl|mutation|protein|phospho|rppa)|\.(seg|parcel)$")


def is_archive(path: Path) -> bool:
    """Of several files. A zip of one is only a compressed file."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return sum(not is_junk(name) and name[-1] != "/" for name in archive.namelist()) > 1
    return path.is_file() and bool(re.search(r"(?i)\.(tar(\.\w+)?|tgz)$", path.name))


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Plain files only: links and devices are never followed or made."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                yield (
                    entry.filename,
                    entry.file_size,
                    None if entry.is_dir() else zipped.open(entry),
                )
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None


def _unpack(path: Path, folder: Path) -> None:
    total = 0
    for count, (name, size, content) in enumerate(_members(path)):
        if (place := PureWindowsPath(name)).anchor or ".." in place.parts:
            raise InputError(f"Its member {name!r} points outside the archive. Do not use it.")
        if (total := total + size) > MOST_BYTES or count > MOST_MEMBERS:
            raise InputError(
                f"It holds over {MOST_BYTES // 10**9} GB or {MOST_MEMBERS:,} files. Unpack it "
                "first."
            )
        if content and not is_junk(name) and not _UNUSED.search(place.name):
            (target := folder.joinpath(*place.parts)).parent.mkdir(parents=True, exist_ok=True)
            with content, target.open("wb") as file:
                shutil.copyfileobj(content, file)


@contextmanager
def as_folder(path: Path) -> Iterator[Path]:
    """A folder itself, or an archive's files in a scratch folder."""
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        with about(path):
            try:
                _unpack(path, Path(scratch))
            except (tarfile.TarError, *DAMAGE) as error:
                raise InputError(
                    f"It cannot be unpacked, and may be damaged or cut off ({error}). "
                    "Download it again."
                ) from error
        with standing_for(scratch, path):
            yield Path(scratch)


def files_under(folder: Path, pattern: str) -> list[Path]:
    """The files whose whole name fits a regular expression, down to three levels."""
    found = (path for depth in range(1, 5) for path in sorted(folder.glob("/".join("*" * depth))))
    return [
        p
        for p in found
        if re.fullmatch(pattern, p.name, re.I) and not is_junk(p.name) and p.is_file()
    ]
