"""GS (Zhang et al. 2010): one weight vector by least squares with a group lasso, then JEC."""

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.global_weights import Stride, pair_batches
from semetric.annotation.jec import Jec
from semetric.annotation.pairs import PairDistances

STEP = 0.1
GROUP_PENALTY = 0.02


class GroupSparse(Jec):
    def learn(self, sample: Sample) -> None:
        corpus, stride = sample.corpus, Stride()
        v = np.ones(corpus.width)
        for rate, pairs, similar in pair_batches(sample):
            _, gradient = squared_error(PairDistances(corpus, pairs), similar, v)
            v = np.maximum(v - rate * STEP * stride(gradient), 0)
            groups = corpus.split_weights(v)
            v = np.concatenate([shrink(group, rate * STEP * GROUP_PENALTY) for group in groups])
        self.state["v"] = v.astype(np.float32)


def squared_error(
    distances: PairDistances, similar: np.ndarray, v: np.ndarray
) -> tuple[float, np.ndarray]:
    """How far distances lie from 0 (similar) and 1 (dissimilar), given the best intercept."""
    parts = distances(v)
    residuals = parts.sum(axis=0) - ~similar
    residuals -= residuals.mean()
    slopes = np.broadcast_to(2 * residuals / len(similar), parts.shape)
    return float(np.mean(residuals**2)), distances.pull_back(slopes, parts)


def shrink(group: np.ndarray, amount: float) -> np.ndarray:
    """The group lasso's proximal step: a feature's weights fade, and vanish, together."""
    size = np.sqrt(np.mean(group**2))
    return group * max(0.0, 1 - amount / size) if size else group
