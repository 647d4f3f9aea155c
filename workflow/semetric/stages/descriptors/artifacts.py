"""What the descriptor stages write."""

from dataclasses import dataclass, field

import numpy as np

from semetric.descriptors.describer import Descriptor
from semetric.learners.projection import Projection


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

    fusion: dict[str, Projection] = field(
        default_factory=dict
    )  # of a fused feature's parts, numbered
