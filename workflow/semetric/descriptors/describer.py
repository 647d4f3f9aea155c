"""Running a descriptor from its stored specification, the same way in a workflow and in a model."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from semetric.registry import load

NETWORK_BATCH = 16


def patches_of(spec: dict[str, Any]) -> Callable[[np.ndarray], np.ndarray]:
    settings = {key: value for key, value in spec["settings"].items() if key != "words"}
    return partial(load(spec["code"]), **settings)


class Describer:
    """`spec` has the code and settings, and a fitted `codebook` or the network's `folder`."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.network = None
        if "model" in spec["settings"]:
            self.network = load(spec["code"])(spec["folder"], spec["settings"]["size"])

    def __call__(self, images: Iterable[np.ndarray]) -> np.ndarray:
        return np.array(list(self._rows(iter(images))), np.float32)

    def _rows(self, images: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        if self.network:
            while batch := list(islice(images, NETWORK_BATCH)):
                yield from self.network(batch)
        elif "codebook" in self.spec:
            from semetric.descriptors.codebook import bag_of_words

            patches = map(patches_of(self.spec), images)
            yield from (bag_of_words(found, self.spec["codebook"]) for found in patches)
        else:
            yield from map(patches_of(self.spec), images)
