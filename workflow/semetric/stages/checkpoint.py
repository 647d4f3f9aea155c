"""A long fit's evaluations, kept on disk so that a killed job resumes where it stopped."""

import hashlib
import time
from pathlib import Path
from typing import Any

import numpy as np

from semetric.storage.hdf5 import read_artifact, read_header, write_artifact

SECONDS_BETWEEN_SAVES = 30


class Checkpoint(dict[str, np.ndarray]):
    def __init__(self, output: str, parameters: dict[str, Any], *data: np.ndarray | None) -> None:
        self.path = Path(output).with_suffix(".checkpoint")
        hashed = hashlib.sha256()
        for array in data:
            hashed.update(b"" if array is None else np.ascontiguousarray(array).data)
        self.parameters = parameters | {"data": hashed.hexdigest()}
        self.saved = time.monotonic()
        if self.path.exists() and read_header(self.path)[1] == self.parameters:
            self.update(read_artifact(self.path, "checkpoint"))

    def __setitem__(self, key: str, value: np.ndarray) -> None:
        super().__setitem__(key, value)
        if time.monotonic() - self.saved >= SECONDS_BETWEEN_SAVES:
            write_artifact(self.path, "checkpoint", self, self.parameters)
            self.saved = time.monotonic()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
