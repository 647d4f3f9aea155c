"""Semantic neighbourhoods, and the similar and dissimilar pairs that metrics are learned from."""

from dataclasses import dataclass

import numpy as np

from semetric.annotation.corpus import FAR, Corpus, WeightedMetric
from semetric.annotation.distances import pair_terms
from semetric.annotation.votes import decay, shares
from semetric.neighbours import smallest

NONE = -1
TYPICAL_BANDWIDTH = 18.0


@dataclass
class Neighbourhoods:
    """Each image's K1 nearest under every label, among the images that metrics may learn from."""

    nearest: np.ndarray  # images × labels × K1 rows of the corpus, or NONE
    distances: np.ndarray
    log_shares: np.ndarray  # images × labels: the label's share of all votes exp(−w·distance)


def find_neighbourhoods(metric: WeightedMetric, corpus: Corpus, k1: int) -> Neighbourhoods:
    shape = (len(corpus), len(corpus.clusters), k1)
    nearest, distances = np.full(shape, NONE, np.int32), np.full(shape, FAR, np.float32)
    log_shares, start = np.empty(shape[:2], np.float32), 0
    for block in metric.blocks(corpus.images):
        fused, rows = metric(block), slice(start, start + len(block))
        for label, cluster in enumerate(corpus.clusters):
            columns, near = smallest(fused[:, cluster], k1)
            nearest[rows, label, : near.shape[1]] = np.where(near < FAR, cluster[columns], NONE)
            distances[rows, label, : near.shape[1]] = near
        inside = np.zeros((len(block), len(corpus) + 1), bool)  # NONE lands in the spare column
        np.put_along_axis(inside, nearest[rows].reshape(len(block), -1), True, axis=1)
        votes = decay(fused - fused.min(axis=1, keepdims=True), TYPICAL_BANDWIDTH) * inside[:, :-1]
        log_shares[rows] = np.log(shares(votes @ corpus.indicators) + 1e-9)
        start = rows.stop
    return Neighbourhoods(nearest, distances, log_shares)


def neighbourhood_pairs(
    corpus: Corpus,
    found: Neighbourhoods,
    anchors: np.ndarray,
    ratio: int,
    rng: np.random.Generator,
    nearness: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The paper's pairs, and which are similar: an anchor and its neighbours under its own labels.

    Dissimilar ones, `ratio` times as many, are drawn from the rest of its neighbourhood, with odds
    of exp(−nearness·distance).
    """
    pairs, similar = [], []
    for anchor in anchors:
        own = np.setdiff1d(found.nearest[anchor, corpus.labels[anchor]], [NONE])
        rows, first = np.unique(found.nearest[anchor], return_index=True)
        draws = nearness * found.distances[anchor].ravel()[first] - rng.gumbel(size=len(rows))
        rows = rows[np.argsort(draws)]
        others = rows[~np.isin(rows, [NONE, *own])][: ratio * len(own)]
        pairs += [(anchor, row) for row in (*own, *others)]
        similar += [True] * len(own) + [False] * len(others)
    return np.array(pairs, int).reshape(-1, 2), np.array(similar, bool)


class PairDistances:
    """Each feature's scaled distance between fixed pairs, as a function of the weights v."""

    def __init__(self, corpus: Corpus, pairs: np.ndarray) -> None:
        self.corpus = corpus
        self.terms = [
            pair_terms(feature, pairs, kind)
            for feature, kind in zip(corpus.images.features, corpus.kinds, strict=True)
        ]
        self.is_l2 = np.array([kind == "l2" for kind in corpus.kinds])

    def __call__(self, v: np.ndarray) -> np.ndarray:
        """Features × pairs."""
        weights = self.corpus.split_weights(v.astype(self.terms[0].dtype))
        sums = np.array(list(map(np.matmul, self.terms, weights)), float)
        sums[self.is_l2] = np.sqrt(np.maximum(sums[self.is_l2], 1e-12))
        return sums / self.corpus.scales[:, None]

    def pull_back(self, slopes: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """A gradient in v, from the `slopes` of a function at these `distances`."""
        scales = self.corpus.scales[:, None]
        slopes = slopes / scales
        slopes[self.is_l2] /= 2 * (distances * scales)[self.is_l2]
        slopes = slopes.astype(self.terms[0].dtype)
        return np.concatenate(list(map(np.matmul, slopes, self.terms)), dtype=float)
