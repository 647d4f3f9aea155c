"""What an inspection writes. Apart from the manifest, whose code must rerun no descriptors."""

from dataclasses import dataclass, field

import numpy as np


def _nothing() -> np.ndarray:
    return np.empty(0, object)


@dataclass(frozen=True)
class Inspection:
    """What one shard's files held when they were decoded. Formats 1 to 3 have the first three."""

    ids: np.ndarray
    digests: np.ndarray  # of the pixels
    problems: np.ndarray
    version: str = ""
    shots: np.ndarray = field(default_factory=_nothing)
    stamps: np.ndarray = field(default_factory=_nothing)
    checksums: np.ndarray = field(default_factory=_nothing)  # of the files' bytes
