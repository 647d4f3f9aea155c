"""A descriptor with all that it was fitted with, run the same way in a workflow and in a model."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from semetric import registry


@dataclass(frozen=True, eq=False)
class Descriptor:
    name: str
    distance: str = "l2"
    settings: registry.Settings = field(default_factory=dict)
    width: int = 0  # known once an image is described
    imported: bool = False  # its vectors were computed elsewhere
    codebook: np.ndarray | None = None
    revision: str | None = None  # of a network from the hub
    weights: str = ""  # a digest of the network's weights
    pooling: str = "own"
    changes: dict[str, np.ndarray] | None = None  # what adapting added to the network's weights
    seen: np.ndarray | None = None  # digests of the pictures whose labels it learned from

    @classmethod
    def named(cls, name: str, settings: registry.Settings | None = None) -> "Descriptor":
        """A built-in descriptor or, under any other name, a network. It is not yet fitted."""
        network = registry.ADAPTED if "loss" in (settings or {}) else registry.NETWORK
        entry = registry.DESCRIPTORS.get(name, network)
        return cls(name, entry.distance, entry.settings | (settings or {}))

    @cached_property
    def key(self) -> Hashable:
        """Equal for descriptors that give the same vectors."""
        source = self.imported, self.revision, self.weights, self.pooling
        return self.name, repr(self.settings), *source, self.learned

    @cached_property
    def learned(self) -> str:
        """A digest of its codebook, or of the changes to its network's weights."""
        arrays = {"codebook": self.codebook} if self.codebook is not None else self.changes or {}
        hashed = hashlib.sha256()
        for name in sorted(arrays):
            hashed.update(name.encode() + arrays[name].tobytes())
        return hashed.hexdigest()[:24]

    @property
    def code(self) -> str:
        return (registry.NETWORK if self.model else registry.DESCRIPTORS[self.name]).code

    @property
    def model(self) -> str:
        """A network's name on the hub, or its folder. Empty for other descriptors."""
        return str(self.settings.get("model", ""))

    @property
    def family(self) -> str:
        """The name under which users give its network: `dinov2` for that one's further uses too."""
        uses = "dinov2-inner", "dinov2-centre", "dinov2-adapted"
        return "dinov2" if self.name in uses else self.name

    @property
    def dtype(self) -> str:
        """What a network computes in. Models stored without this setting used float32."""
        return str(self.settings.get("dtype", "float32"))

    @property
    def size(self) -> int:
        """The side of a network's input, in pixels."""
        return int(str(self.settings["size"]))

    @property
    def blocks(self) -> list[int]:
        """Those of a DINOv2 that it is taken from, counted from 1. None stands for the last."""
        blocks = self.settings.get("blocks")
        return blocks if isinstance(blocks, list) else []

    @property
    def is_centre(self) -> bool:
        return self.settings.get("region") == "centre"

    @property
    def is_by_product(self) -> bool:
        """Whether a pass of the plain network gives it too."""
        return bool(self.blocks) or self.is_centre

    @property
    def needs_codebook(self) -> bool:
        return "words" in self.settings

    @property
    def needs_adapting(self) -> bool:
        return "loss" in self.settings and self.changes is None

    def patches(self) -> Callable[[np.ndarray], np.ndarray]:
        """The function of an image, before any codebook."""
        settings = {key: value for key, value in self.settings.items() if key != "words"}
        return partial(registry.load(self.code), **settings)
