"""2PKNN (Verma and Jawahar): every label sends its nearest images, and each of those votes."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from semetric.annotation.annotator import Annotator, Setting
from semetric.annotation.corpus import FAR, Corpus, Images
from semetric.annotation.votes import decay, shares
from semetric.neighbours import smallest

OUTSIDE = 255


class TwoPass(Annotator):
    sizes = (1, 2, 3, 4, 6, 8)
    bandwidths = (6.0, 9.0, 13.0, 18.0, 25.0, 35.0)

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        return two_pass_votes(self.corpus, self.metric(images), settings)


def two_pass_votes(
    corpus: Corpus, fused: np.ndarray, settings: Sequence[Setting]
) -> Iterator[np.ndarray]:
    by_label = (fused[:, cluster] for cluster in corpus.clusters)
    ranks = neighbourhood_ranks(corpus, by_label, len(fused), max(size for size, _ in settings))
    for size, bandwidth in settings:
        inside = ranks < size
        nearest = np.where(inside, fused, FAR).min(axis=1, keepdims=True)
        mean = (fused * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
        relative = np.maximum(fused - nearest, 0) / np.maximum(mean, 1e-6)[:, None]
        yield shares((decay(relative.astype(np.float32), bandwidth) * inside) @ corpus.indicators)


def neighbourhood_ranks(
    corpus: Corpus, by_label: Iterable[np.ndarray], queries: int, most: int
) -> np.ndarray:
    """Queries × corpus: an image's best rank within any of its labels' clusters.

    The semantic neighbourhood of size K1 is then the images with a rank below K1.
    """
    ranks = np.full((queries, len(corpus)), OUTSIDE, np.uint8)
    rows = np.arange(queries)[:, None]
    for cluster, distances in zip(corpus.clusters, by_label, strict=True):
        columns, near = smallest(distances, most)
        rank = np.where(near < FAR / 2, np.arange(near.shape[1]), OUTSIDE)
        ranks[rows, cluster[columns]] = np.minimum(ranks[rows, cluster[columns]], rank)
    return ranks
