"""2PKNN+ML: global weights u and v from a large-margin loss that is weighted by label overlap."""

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.corpus import SCALE_SAMPLE
from semetric.annotation.global_weights import Stride, pair_batches
from semetric.annotation.pairs import PairDistances
from semetric.annotation.two_pass import TwoPass

MARGIN = 0.1  # the mean distance is 1
PULL = 0.01
FEATURE_STEP = 0.01
DIMENSION_STEP = 0.07
NEARNESS = 10.0  # far impostors rarely cross the margin


class LearnedTwoPass(TwoPass):
    def learn(self, sample: Sample) -> None:
        weights = fit_global_metric(sample)
        self.state["u"], self.state["v"] = weights["u"], weights["v"]


def fit_global_metric(sample: Sample) -> dict[str, np.ndarray]:
    """The margin means something only at a fixed scale, so no step changes the mean distance.

    Otherwise the loss falls fastest by shrinking v, whose steps then swamp it.
    """
    corpus, u_stride, v_stride = sample.corpus, Stride(), Stride(apart=True)
    u, v = np.ones(len(corpus.kinds)), np.ones(corpus.width)
    random_pairs = sample.rng.integers(len(corpus), size=(SCALE_SAMPLE, 2))
    # Each dimension's share of its feature's mean distance. One that is rarely in use counts too.
    means = [t.mean(axis=0, dtype=float) + 1e-30 for t in PairDistances(corpus, random_pairs).terms]
    shares = np.concatenate([0.99 * mean / mean.sum() + 0.01 / len(mean) for mean in means])
    feature = np.repeat(np.arange(len(means)), [len(mean) for mean in means])

    def feature_sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(feature, values)[feature]

    for rate, pairs, similar in pair_batches(sample, NEARNESS):
        distances = PairDistances(corpus, pairs)
        _, u_gradient, v_gradient = margin_loss(distances, corpus.labels, pairs, similar, u, v)
        u_gradient -= u_gradient @ u / len(u)
        v_gradient -= shares * feature_sums(v_gradient * v)
        u = np.maximum(u - rate * FEATURE_STEP * u_stride(u_gradient), 1e-3)
        v = np.maximum(v * np.exp(-rate * DIMENSION_STEP * v_stride(v_gradient)), 1e-6)
        u, v = u / u.mean(), v / feature_sums(shares * v)
    return {"u": u.astype(np.float32), "v": v.astype(np.float32)}


def margin_loss(
    distances: PairDistances,
    labels: np.ndarray,
    pairs: np.ndarray,
    similar: np.ndarray,
    u: np.ndarray,
    v: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """PULL·Σ λ_q D_q + Σ (1 − λ_r)·max(0, MARGIN + D_q − D_r), with its gradients in u and v.

    q is a similar pair and r a dissimilar one of the same anchor. λ is the share of the
    neighbour's labels that the anchor has too.
    """
    anchor, neighbour = pairs.T
    overlap = (labels[anchor] & labels[neighbour]).sum(axis=1) / labels[neighbour].sum(axis=1)
    parts = distances(v)
    fused = u @ parts
    violation = MARGIN + fused[similar, None] - fused[~similar]
    same_anchor = anchor[similar, None] == anchor[~similar]
    active = (same_anchor & (violation > 0)) * (1 - overlap[~similar])

    slopes = np.empty(len(pairs))
    slopes[similar] = PULL * overlap[similar] + active.sum(axis=1)
    slopes[~similar] = -active.sum(axis=0)
    loss = PULL * overlap[similar] @ fused[similar] + np.sum(active * violation)
    return float(loss), parts @ slopes, distances.pull_back(np.outer(u, slopes), parts)
