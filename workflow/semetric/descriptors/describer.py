"""A descriptor with all that it was fitted with, run the same way in a workflow and in a model."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from semetric import registry
from semetric.errors import warn

NETWORK_BATCH = 16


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
    seen: np.ndarray | None = None  # digests of the pictures whose labels it learned from

    @classmethod
    def named(cls, name: str, settings: registry.Settings | None = None) -> "Descriptor":
        """A built-in descriptor or, under any other name, a network. It is not yet fitted."""
        entry = registry.DESCRIPTORS.get(name, registry.NETWORK)
        return cls(name, entry.distance, entry.settings | (settings or {}))

    @cached_property
    def key(self) -> Hashable:
        """Equal for descriptors that give the same vectors."""
        words = None if self.codebook is None else self.codebook.tobytes()
        return self.name, repr(self.settings), self.imported, self.revision, self.pooling, words

    @property
    def code(self) -> str:
        return (registry.NETWORK if self.model else registry.DESCRIPTORS[self.name]).code

    @property
    def model(self) -> str:
        """A network's name on the hub, or its folder. Empty for other descriptors."""
        return str(self.settings.get("model", ""))

    @property
    def dtype(self) -> str:
        """What a network computes in. Models stored without this setting used float32."""
        return str(self.settings.get("dtype", "float32"))

    @property
    def needs_codebook(self) -> bool:
        return "words" in self.settings

    def patches(self) -> Callable[[np.ndarray], np.ndarray]:
        """The function of an image, before any codebook."""
        settings = {key: value for key, value in self.settings.items() if key != "words"}
        return partial(registry.load(self.code), **settings)


class Describer:
    """Pictures in, a row for each out. A network is read from `folder`.

    Its own `descriptor` names the dtype that the rows are really computed in.
    """

    def __init__(self, descriptor: Descriptor, folder: str | None = None) -> None:
        self.descriptor, self.network = descriptor, None
        if descriptor.model:
            size, wanted = descriptor.settings["size"], descriptor.dtype
            self.network = registry.load(descriptor.code)(folder, size, descriptor.pooling, wanted)
            if (used := self.network.dtype) != wanted:
                settings = descriptor.settings | {"dtype": used}
                self.descriptor = replace(descriptor, settings=settings)
            if wanted not in ("auto", used):
                warn(
                    f"{descriptor.name} runs in {used}, since this machine lacks {wanted}. "
                    "Its vectors differ by rounding, and so may close calls"
                )

    def __call__(self, images: Iterable[np.ndarray]) -> np.ndarray:
        return np.array(list(self._rows(iter(images))), np.float32)

    def _rows(self, images: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        if network := self.network:

            def next_batch() -> np.ndarray:
                return network.squares(list(islice(images, NETWORK_BATCH)))

            with ThreadPoolExecutor(1) as decoder:
                coming = decoder.submit(next_batch)
                while len(squares := coming.result()):
                    coming = decoder.submit(next_batch)
                    yield from network.embed(squares)
        elif (codebook := self.descriptor.codebook) is not None:
            from semetric.descriptors.codebook import bag_of_words

            patches = map(self.descriptor.patches(), images)
            yield from (bag_of_words(found, codebook) for found in patches)
        else:
            yield from map(self.descriptor.patches(), images)
