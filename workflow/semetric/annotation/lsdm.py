"""Tagging by the paper's equation 2: a label's votes count by that label's own distance."""

from collections.abc import Iterator, Sequence

import numpy as np

from semetric.annotation.annotator import Annotator, Setting
from semetric.annotation.corpus import FAR, Images, Metric
from semetric.annotation.two_pass import TwoPass, neighbourhood_ranks
from semetric.annotation.votes import decay, shares
from semetric.blocks import row_blocks, with_progress

BLOCK_BYTES = 400 * 2**20


class GlobalControl(Annotator):
    """Equation 2 with one metric for all labels: the one in `state`, or else the base metric."""

    sizes = TwoPass.sizes
    bandwidths = TwoPass.bandwidths

    def to_clusters(self, images: Images) -> list[np.ndarray]:
        """For each label, the distances to its images."""
        fused = self.metric(images)
        return [fused[:, cluster] for cluster in self.corpus.clusters]

    def blocks(self, images: Images) -> Iterator[Images]:
        row_bytes = 4 * int(self.corpus.labels.sum() + 2 * len(self.corpus) + self.corpus.width)
        blocks = row_blocks(len(images), row_bytes, BLOCK_BYTES)
        return (images[rows] for rows in with_progress(blocks, len(blocks), "distance blocks"))

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        corpus, by_label = self.corpus, self.to_clusters(images)
        ranks = neighbourhood_ranks(
            corpus, by_label, len(images), max(size for size, _ in settings)
        )
        nearest = np.min([d.min(axis=1, initial=FAR) for d in by_label], axis=0)[:, None]
        votes = np.empty((len(settings), len(images), len(by_label)), np.float32)
        for label, (cluster, distances) in enumerate(zip(corpus.clusters, by_label, strict=True)):
            own_ranks = ranks[:, cluster]
            weights = {
                width: decay(distances - nearest, width) for width in {w for _, w in settings}
            }
            for number, (size, width) in enumerate(settings):
                votes[number, :, label] = (weights[width] * (own_ranks < size)).sum(axis=1)
        return map(shares, votes)


class LabelSpecific(GlobalControl):
    """Its `state` starts with every label's weights, which are learned in shards."""

    def to_clusters(self, images: Images) -> list[np.ndarray]:
        labels = enumerate(self.corpus.clusters)
        return [self._metric_of(label, cluster)(images) for label, cluster in labels]

    def label_distances(self, image: Images, row: int) -> np.ndarray:
        labels = np.flatnonzero(self.corpus.labels[row]).tolist()
        return np.array([self._metric_of(label, np.array([row]))(image).item() for label in labels])

    def _metric_of(self, label: int, rows: np.ndarray) -> Metric:
        return Metric(self.corpus, self.state["label_u"][label], self.state["label_v"][label], rows)
