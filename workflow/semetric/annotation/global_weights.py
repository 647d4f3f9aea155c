"""Stochastic descent on one metric for all labels, a few anchors' pairs at a time."""

from collections.abc import Iterator

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.pairs import neighbourhood_pairs

PASSES = 3
MOST_STEPS = 3_300  # about two million pairs on Corel 5K
ANCHORS_PER_STEP = 12


def pair_batches(
    sample: Sample, nearness: float = 0
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """A step size that falls from 1 to 0, with a batch of pairs and which of them are similar."""
    tagged, rng = np.flatnonzero(sample.corpus.labels.any(axis=1)), sample.rng
    order = np.concatenate([rng.permutation(tagged) for _ in range(PASSES)])
    batches = np.array_split(order, 1 + len(order) // ANCHORS_PER_STEP)[:MOST_STEPS]
    for step, anchors in enumerate(batches):
        pairs, similar = neighbourhood_pairs(
            sample.corpus, sample.neighbourhoods, anchors, sample.recipe.ratio, rng, nearness
        )
        if similar.any() and not similar.all():
            yield 1 - step / len(batches), pairs, similar


class Stride:
    """Divides gradients by their running size, so that a step size means the same on any data.

    That is the size of all entries together or, `apart`, mostly each entry's own.
    """

    def __init__(self, apart: bool = False) -> None:
        self.apart, self.squares, self.count = apart, np.zeros(1), 0

    def __call__(self, gradient: np.ndarray) -> np.ndarray:
        self.squares, self.count = self.squares + gradient**2, self.count + 1
        squares = self.squares / self.count + 1e-30
        if not self.apart:
            return gradient / np.sqrt(squares.mean())
        sizes = np.sqrt(squares)
        return np.clip(gradient / (sizes + 0.1 * sizes.mean()), -5, 5)
