"""Finished fits on disk, so that a run that was stopped can carry on."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from oncograph.errors import InputError
from oncograph.evaluation.fits import Fit


@dataclass(frozen=True)
class Checkpoint:
    """A fit's key is a hash of all that went into it, so it is never mistaken for another."""

    folder: Path | None

    def save(self, fit: Fit) -> None:
        # A failure may have been the machine's, so it is tried again.
        if self.folder is None or fit.error:
            return
        scratch = self.folder / f"{fit.key}.{os.getpid()}.{id(fit)}.partial"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            scratch.write_text(json.dumps(asdict(fit)), encoding="utf-8")
            scratch.replace(self.folder / f"{fit.key}.json")
        except OSError as error:
            raise InputError(
                f"{self.folder}: A fit cannot be stored ({error.strerror}). Free some space, or "
                "choose another folder."
            ) from error

    def load(self, key: str) -> Fit | None:
        if self.folder is None:
            return None
        try:
            return Fit(**json.loads((self.folder / f"{key}.json").read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):  # not fitted yet, or cut short by a power loss
            return None
