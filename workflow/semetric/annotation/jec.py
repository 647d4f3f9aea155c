"""JEC (Makadia et al.): features weigh equally, and labels are handed on greedily."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Annotator
from semetric.annotation.corpus import FAR, Images
from semetric.annotation.settings import Setting
from semetric.neighbours import smallest


class Jec(Annotator):
    sizes = (3, 5, 10, 20, 50, 100, 200)

    @cached_property
    def co_occurrence(self) -> np.ndarray:
        return self.corpus.indicators.T @ self.corpus.indicators

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        """The nearest image's labels score above 1, by frequency; those that fill up, below 1."""
        labels = self.corpus.indicators
        fused = self.metric(images)
        fused[:, ~labels.any(axis=1)] = FAR  # an untagged image has nothing to hand on
        found, near = smallest(fused, max(size for size, *_ in settings))
        taken = labels[found[:, 0]]
        frequency = self.co_occurrence.diagonal() / len(labels)
        # The small constant ranks by count alone where no label co-occurs.
        affinity = taken @ self.co_occurrence + 1e-3
        for size, *_ in settings:
            counts = np.zeros_like(taken)
            for rank in range(1, min(size, found.shape[1])):
                counts += labels[found[:, rank]] * (near[:, rank, None] < FAR)
            fill = counts * affinity * (1 - taken)
            fill /= 1.01 * np.maximum(fill.max(axis=1, keepdims=True), 1e-9)
            yield taken * (1 + frequency) + fill
