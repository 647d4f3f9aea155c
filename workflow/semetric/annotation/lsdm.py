"""Tagging by the paper's equation 2: a label's votes count by that label's own distance."""

from collections.abc import Iterator, Sequence

import numpy as np

from semetric.annotation.corpus import Images, WeightedMetric
from semetric.annotation.settings import Setting
from semetric.annotation.two_pass import TwoPass
from semetric.annotation.votes import neighbourhood_votes
from semetric.blocks import row_blocks, with_progress

BLOCK_BYTES = 400 * 2**20


class GlobalControl(TwoPass):
    """Equation 2 with one metric for all labels: the one in `state`, or else the base metric."""

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        return iter(neighbourhood_votes(self.corpus, self.metric(images), settings))


class LabelSpecific(TwoPass):
    """Its `state` starts with every label's weights, which are learned in shards."""

    def blocks(self, images: Images) -> Iterator[Images]:
        row_bytes = 4 * int(2 * self.corpus.labels.sum() + self.corpus.width)
        blocks = row_blocks(len(images), row_bytes, BLOCK_BYTES)
        return (images[rows] for rows in with_progress(blocks, len(blocks), "distance blocks"))

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        distances = self.use_distances(images)
        return iter(neighbourhood_votes(self.corpus, distances, settings, by_label=True))

    def use_distances(self, images: Images) -> np.ndarray:
        each = zip(self.state["label_u"], self.state["label_v"], self.corpus.clusters, strict=True)
        return np.hstack(
            [WeightedMetric(self.corpus, u, v, cluster)(images) for u, v, cluster in each]
        )
