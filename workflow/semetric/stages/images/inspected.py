"""What an inspection writes. Apart from the manifest, whose code must rerun no descriptors."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Inspection:
    """Of one shard."""

    ids: np.ndarray
    digests: np.ndarray
    problems: np.ndarray
