"""Stochastic descent on one metric for all labels, a few anchors' pairs at a time."""

from collections.abc import Iterator

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.pairs import neighbourhood_pairs

STEPS = 300
ANCHORS_PER_STEP = 12


def pair_batches(sample: Sample) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """A step size that falls from 1 to 0, with a batch of pairs and which of them are similar."""
    tagged = np.flatnonzero(sample.corpus.labels.any(axis=1))
    steps = min(STEPS, 1 + 3 * len(tagged) // ANCHORS_PER_STEP)
    for step in range(steps):
        anchors = sample.rng.permutation(tagged)[:ANCHORS_PER_STEP]
        pairs, similar = neighbourhood_pairs(
            sample.corpus, sample.neighbourhoods, anchors, sample.recipe.ratio, sample.rng
        )
        if similar.any() and not similar.all():
            yield 1 - step / steps, pairs, similar


class Stride:
    """Divides gradients by their running size, so that a step size means the same on any data."""

    def __init__(self) -> None:
        self.squares, self.count = 0.0, 0

    def __call__(self, gradient: np.ndarray) -> np.ndarray:
        self.squares += float(np.mean(gradient**2))
        self.count += 1
        return gradient / np.sqrt(self.squares / self.count + 1e-30)
