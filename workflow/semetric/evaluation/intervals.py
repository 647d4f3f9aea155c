"""95% intervals. Images of one group, and an image that recurs across seeds, are one cluster."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semetric.learners.bounds import wilson_floor
from semetric.splits import independent_count

RESAMPLES = 200
Z = 1.96
DOUBT = 2  # clusters


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def within(self, least: float, most: float) -> "Interval":
        """The same, with its ends cut to the values that the score can take."""
        return Interval(self.value, max(self.low, least), min(self.high, most))


def paired_interval(clusters: np.ndarray, differences: np.ndarray) -> Interval:
    """The mean of paired per-image differences."""
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    mean = float(differences.mean())
    # A large cluster pulls the mean its way, so its residual looks smaller than it is.
    sums = np.bincount(cluster, differences - mean) / np.sqrt(
        np.maximum(1 - sizes / len(cluster), 1e-9)
    )
    margin = _critical(clusters) * float(np.linalg.norm(sums)) / len(differences)
    return Interval(mean, mean - margin, mean + margin)


def _critical(clusters: np.ndarray) -> float:
    """Student's t for as many images as the clusters are worth."""
    from scipy.special import stdtrit  # an answer needs no interval, and should not wait for scipy

    return float(stdtrit(max(independent_count(clusters) - 1, 1), 0.975))


def class_mean_interval(clusters: np.ndarray, classes: np.ndarray, values: np.ndarray) -> Interval:
    """The mean over classes of each class's mean value."""
    _, own, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    means = np.bincount(own, values) / sizes
    cluster_counts = np.bincount(np.unique([own, clusters], axis=1)[0])[own]
    # Around their own mean, a few clusters look more alike than they are, and one shows nothing.
    residuals = np.where(
        cluster_counts > 1,
        (values - means[own]) * np.sqrt(cluster_counts / np.maximum(cluster_counts - 1, 1)),
        values - means.mean(),
    )
    _, low, high = paired_interval(clusters, residuals * len(own) / (sizes[own] * len(sizes)))
    mean, margin = float(means.mean()), (high - low) / 2
    return Interval(mean, mean - margin, mean + margin)


def accuracy_interval(clusters: np.ndarray, right: np.ndarray) -> Interval:
    """Wilson's interval in percent, for as many independent images as the clusters are worth."""
    share, _, high = paired_interval(clusters, right.astype(float))
    count = fewest = independent_count(clusters)
    if high > share + 1e-9:
        count = min(len(right), share * (1 - share) * (Z / (high - share)) ** 2)
        # A few clusters can hide how alike their images are.
        count = (fewest + DOUBT) / (fewest / count + DOUBT / fewest)
    ends = np.array([wilson_floor(np.array(share), count, z) for z in (Z, -Z)])
    return Interval(100 * share, *np.clip(100 * ends, 0, 100).tolist())


def resampled_interval(clusters: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> Interval:
    """For a score of many images together. `score` gets samples × images: how often each counts."""
    _, cluster = np.unique(clusters, return_inverse=True)
    rng, count = np.random.default_rng(0), cluster.max() + 1
    draws = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(np.float32)
    value, worth = float(score(np.ones((1, len(cluster))))[0]), max(independent_count(clusters), 2)
    error = float(np.std(score(draws[:, cluster]), ddof=1)) * (worth / (worth - 1)) ** 0.5
    return Interval(value, value - _critical(clusters) * error, value + _critical(clusters) * error)
