"""Files as streams of bytes or text, whatever their compression."""

import csv
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import chardet
import pandas as pd
import pyarrow as pa

from oncograph.errors import InputError, about

MOST_BYTES = 20 * 10**9
MOST_LINE = 16 * 10**6
# The bytes that tell a file's encoding: all of any clinical table, and the start of a matrix.
WHOLE_TABLE, SAMPLE = 1 << 26, 1 << 16

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
_CODECS = {".gz": "gzip", ".bgz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
DAMAGE = (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def is_junk(name: str) -> bool:
    """What macOS adds to folders and archives."""
    return Path(name).name.startswith(".") or "__MACOSX" in name


def require_file(path: Path) -> None:
    if not path.is_file():
        cause = "This is a folder, not a file" if path.is_dir() else "There is no such file"
        raise InputError(f"{path}: {cause}. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: It is over {MOST_BYTES // 10**9} GB. Give a part of it.")


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        files = [one for one in archive.infolist() if not one.is_dir()]
        if len(files := [one for one in files if not is_junk(one.filename)]) != 1:
            raise InputError(f"It holds {len(files)} files. Unpack it, and name one of them.")
        return archive.open(files[0])


# For what Arrow does not decompress.
_OPENERS: dict[str, Callable[[Path], object]] = {".zip": _only_member, ".xz": lzma.open}


@contextmanager
def opened(path: Path, suffix: str | None = None) -> Iterator[pa.NativeFile]:
    """Stream a file, decompressed according to its suffix. Faults in reading it name the file."""
    require_file(path)
    suffix = (path.suffix if suffix is None else suffix).lower()
    with about(path):
        try:
            source = _OPENERS.get(suffix, str)(path)
            with pa.input_stream(source, _CODECS.get(suffix)) as stream:
                yield stream
        except UnicodeDecodeError as error:
            raise InputError(
                "Its text cannot be decoded. Save it as a UTF-8 CSV or TSV file."
            ) from error
        except DAMAGE as error:
            raise InputError(
                f"It cannot be read, and may be damaged or cut off ({error}). "
                "Download or save it again."
            ) from error
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(
                f"Its rows do not form a table ({str(error).strip()}). Mend that row."
            ) from error


def _encoding(path: Path, sample: int = SAMPLE) -> str:
    """UTF-8, or what Excel saves text in, judged by the first `sample` bytes."""
    with opened(path) as stream:
        start = stream.read(sample)
    found = chardet.detect(start, max_bytes=sample, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{path}: It is not text. Save it as a CSV or TSV file.")
    return found


@contextmanager
def opened_text(
    path: Path, errors: str = "strict", sample: int = SAMPLE
) -> Iterator[io.TextIOWrapper]:
    encoding = _encoding(path, sample)
    with opened(path) as stream:
        yield io.TextIOWrapper(stream, encoding, errors)


def lines_of(text: IO[str], most: int) -> Iterator[str]:
    """Lines without their ends. Too long a line, or more than `most`, are refused."""
    for _ in range(most + 1):
        if not (line := text.readline(MOST_LINE)):
            return
        if len(line) == MOST_LINE:
            raise InputError(f"It has a line of over {MOST_LINE:,} characters. Check the file.")
        yield line.rstrip("\n")
    raise InputError(f"It runs to over {most:,} lines where far fewer belong. Check the file.")


def first_line(path: Path) -> str:
    with opened_text(path, "replace") as text:
        return text.readline(10_000).strip()
