"""The per-user cache. A download enters it only once it is whole, and looks like data."""

import json
import os
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from oncograph.errors import InputError
from oncograph.io.public.services import Service
from oncograph.io.results import sha256, write_json
from oncograph.io.streams import opened

RETRIES = 2
# Zenodo has refused the name that the requests library gives by default.
HEADERS = {"User-Agent": f"oncograph/{version('oncograph')}"}
_SECONDS, _CHUNK = 120, 1 << 16
# Storage buckets answer 403 for a file that they do not have.
_NO_SUCH_FILE = (400, 403, 404, 410)


class RefusedError(InputError):
    """The service answered that it has no such file."""


def cache_folder() -> Path:
    import pooch

    folder = os.environ.get("ONCOGRAPH_CACHE") or pooch.os_cache("oncograph")
    return Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's own raises if there is no home)


class _Bar:
    """What pooch expects of a progress bar."""

    def __init__(self, name: str) -> None:
        from rich import console, progress

        label = progress.TextColumn("{task.description}", markup=False)
        columns = label, progress.BarColumn(), progress.DownloadColumn()
        self.bars = progress.Progress(*columns, console=console.Console(stderr=True))
        self.task, self.total = self.bars.add_task(name, total=None), 0

    def update(self, size: int) -> None:
        self.bars.update(self.task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self.bars.update(self.task, completed=0)

    def close(self) -> None:
        self.bars.stop()


def _check_content(scratch: Path, name: str) -> None:
    """Services send error pages with status 200 too."""
    with scratch.open("rb") as file:
        if re.match(rb"(\xef\xbb\xbf)?\s*<", file.read(1000)):
            raise ValueError("it sent a web page in place of the data")
    try:
        with opened(scratch, Path(name).suffix) as stream:
            start = stream.read(_CHUNK)
            while stream.read(16 * _CHUNK):  # only the end of a compressed file shows it whole
                pass
    except InputError as error:
        raise ValueError("the file came damaged or cut off") from error
    if not name.endswith(".tar.gz") and not re.match(rb"[!^]|[^\n]*(\t|combined_score)", start):
        raise ValueError(f"it sent {start[:80].decode(errors='replace')!r} in place of the data")


@dataclass(frozen=True)
class Remote:
    """A file at `route` under a service's base address. `checksum` is its SHA-256, if known."""

    service: Service
    route: str
    name: str = ""
    checksum: str | None = None

    @property
    def address(self) -> str:
        return f"{self.service.base}/{self.route}"

    @property
    def path(self) -> Path:
        return cache_folder() / self.service.name / (self.name or self.route.split("/")[-1])

    @property
    def _receipt(self) -> Path:
        return self.path.with_name(f".{self.path.name}.json")

    def credit(self) -> dict[str, Any]:
        """The licence and citation, with the address, date, size and hash of the download."""
        terms = {"licence": self.service.licence, "citation": self.service.citation}
        try:
            return terms | dict(json.loads(self._receipt.read_text(encoding="utf-8")))
        except (OSError, ValueError):  # the user put the file there
            return terms | {"address": self.address}

    def _download(self) -> None:
        import pooch

        def checked(address: str, scratch: str, _: object) -> None:
            bar = _Bar(self.path.name)
            download = pooch.HTTPDownloader(bar, _CHUNK, timeout=_SECONDS, headers=HEADERS)
            with bar.bars:
                download(address, scratch, None)
            _check_content(Path(scratch), self.path.name)

        name, level = self.path.name, pooch.get_logger().level
        store = pooch.Pooch(
            self.path.parent, "", {name: self.checksum}, {name: self.address}, RETRIES
        )
        pooch.get_logger().setLevel("WARNING")
        try:
            store.fetch(name, downloader=checked)
        finally:
            pooch.get_logger().setLevel(level)
        facts = {"address": self.address, "date": datetime.now(UTC).isoformat(timespec="seconds")}
        write_json(
            self._receipt, facts | {"bytes": self.path.stat().st_size, "sha256": sha256(self.path)}
        )

    def fetch(self) -> Path:
        if self.path.is_file() and self.checksum in (None, self.checksum and sha256(self.path)):
            return self.path
        import requests

        print(
            f"Downloading {self.address}\n  Licence: {self.service.licence}\n"
            f"  Cite: {self.service.citation}",
            file=sys.stderr,
        )
        try:
            self._download()
        except (OSError, ValueError) as error:
            kind, cause = InputError, str(error).rstrip(".")
            if isinstance(error, requests.HTTPError):
                status = error.response.status_code
                if status in _NO_SUCH_FILE:
                    kind, cause = RefusedError, f"the service answered {status}; check the name"
                else:
                    cause = f"the service answered {status}, so it is busy or out of order"
            elif isinstance(error, requests.exceptions.ChunkedEncodingError):
                cause = "the download broke off"
            elif isinstance(error, requests.RequestException):
                cause = "there is no connection to the service"
            elif "does not match the known hash" in cause:
                cause = "its checksum is not the known one"
            raise kind(
                f"{self.address} cannot be downloaded: {cause}. Try again, set "
                f"{self.service.variable} to a mirror, or download it in a browser and save it as "
                f"{self.path}."
            ) from error
        return self.path
