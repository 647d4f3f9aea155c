"""What the descriptor stages write."""

from dataclasses import dataclass

import numpy as np

from semetric.descriptors.describer import Descriptor


@dataclass(frozen=True)
class Network:
    descriptor: Descriptor  # tied to these weights
    folder: str


@dataclass(frozen=True)
class Codebook:
    codebook: np.ndarray | None


@dataclass(frozen=True)
class Descriptors:
    """Of one shard."""

    ids: np.ndarray
    vectors: np.ndarray
    descriptor: Descriptor


@dataclass(frozen=True)
class Features(Descriptors):
    """Of all images, in the manifest's order."""
