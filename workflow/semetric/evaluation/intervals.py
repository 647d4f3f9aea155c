"""95% intervals. Images of one group, and an image that recurs across seeds, are one cluster."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

RESAMPLES = 200
Z = 1.96


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def paired_interval(clusters: np.ndarray, differences: np.ndarray) -> Interval:
    """The mean of paired per-image differences."""
    _, cluster = np.unique(clusters, return_inverse=True)
    mean = differences.mean()
    sums = np.bincount(cluster, differences - mean)
    error = np.sqrt(np.sum(sums**2) * len(sums) / max(len(sums) - 1, 1)) / len(differences)
    return Interval(float(mean), float(mean - Z * error), float(mean + Z * error))


def accuracy_interval(clusters: np.ndarray, right: np.ndarray) -> Interval:
    """Wilson's interval in percent, for as many independent images as the clusters are worth."""
    share, _, high = paired_interval(clusters, right.astype(float))
    count = float(len(np.unique(clusters)))
    if high > share:
        count = min(len(right), share * (1 - share) * (Z / (high - share)) ** 2)
    margin = Z * np.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    ends = (share + Z**2 / (2 * count) + np.array([-margin, margin])) / (1 + Z**2 / count)
    return Interval(100 * share, *np.clip(100 * ends, 0, 100).tolist())


def resampled_interval(clusters: np.ndarray, score: Callable[[np.ndarray], float]) -> Interval:
    """For a score of many images together. `score` is told how often each image was drawn."""
    _, cluster = np.unique(clusters, return_inverse=True)
    rng, count = np.random.default_rng(0), cluster.max() + 1
    draws = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)
    value = score(np.ones(len(cluster), int))
    margin = Z * float(np.std([score(drawn[cluster]) for drawn in draws]))
    return Interval(value, value - margin, value + margin)
