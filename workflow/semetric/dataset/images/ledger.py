"""What image files held when they were last decoded, to tell cheaply whether a picture changed.

A file's stamp clears it without a read, and its checksum without a decoding. Only a file whose
bytes changed is decoded, since an edit to its metadata may have turned it or done nothing.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.dataset.images.reading import inspect_image
from semetric.storage.hdf5 import texts


@dataclass(frozen=True)
class Ledger:
    version: str  # the name of this set of pictures
    ids: np.ndarray
    stamps: np.ndarray
    checksums: np.ndarray
    digests: np.ndarray  # of the pixels

    def confirmed(
        self, ids: Sequence[str], paths: Sequence[str], stamps: Sequence[str]
    ) -> "Ledger | None":
        """Brought up to date, if these files hold the same pictures."""
        if list(ids) != list(self.ids):
            return None
        if not (touched := np.flatnonzero(texts(stamps) != self.stamps).tolist()):
            return self
        checksums = self.checksums.copy()
        for row in touched:
            checksums[row] = checksum(paths[row])
            if not checksums[row]:
                return None
            if checksums[row] != self.checksums[row]:
                digest, problem = inspect_image(paths[row])
                if problem or digest != self.digests[row]:
                    return None
        return replace(self, stamps=texts(stamps), checksums=checksums)


def stamp(path: str | os.PathLike) -> str:
    """Changes with every write: also one that keeps the size and restores the date."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def checksum(path: str | os.PathLike) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except (OSError, ValueError):
        return ""
