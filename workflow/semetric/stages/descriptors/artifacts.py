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
    descriptor: Descriptor  # without an adapted network's changes, which are large
    inner: dict[str, "Descriptors"] = field(default_factory=dict)  # of the same pass, numbered

    def of(self, feature: str) -> "Descriptors":
        return next(own for own in (self, *self.inner.values()) if own.descriptor.name == feature)


@dataclass(frozen=True)
class Features:
    """Of all images, in the manifest's order."""

    ids: np.ndarray
    vectors: np.ndarray
    descriptor: Descriptor
    fusion: dict[str, Projection] = field(default_factory=dict)  # by the part's number
