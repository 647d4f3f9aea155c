"""How well images find each other: hierarchical precision (Barz and Denzler 2019), recall at 1."""

from dataclasses import dataclass

import numpy as np

from semetric.neighbours import smallest

MOST_IMAGES = 3_000
MOST_RESULTS = 250
RESULTS_PER_CLASSMATE = 2.5


@dataclass(frozen=True)
class Retrieval:
    """For each query, in percent."""

    groups: np.ndarray
    precision: np.ndarray  # the mean, over the first K results, of the share of similarity earned
    first_is_right: np.ndarray


def retrieve(
    vectors: np.ndarray, truth: np.ndarray, groups: np.ndarray, lcs: np.ndarray, by: str = "product"
) -> Retrieval:
    """Each image queries those outside its group, by inner "product" or by "distance".

    K is two and a half times a class's mean size, as in the paper, so that relatives count.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(truth))[:MOST_IMAGES])
    vectors, truth, groups = vectors[rows].astype(float), truth[rows], groups[rows]
    closeness = vectors @ vectors.T
    if by == "distance":
        closeness -= closeness.diagonal().copy() / 2
    depth = min(MOST_RESULTS, round(RESULTS_PER_CLASSMATE * len(rows) / len(np.unique(truth))))
    apart = groups[:, None] != groups
    gains = np.where(apart, lcs[np.ix_(truth, truth)], 0)
    # Ties are broken at random: rows stand in the order of their ids, and so by class.
    order = np.random.default_rng(1).permutation(len(rows))
    found = order[smallest(np.where(apart, -closeness, np.inf)[:, order], depth)[0]]
    earned = np.take_along_axis(gains, found, axis=1).cumsum(axis=1)
    best = -smallest(-gains, depth)[1].cumsum(axis=1)
    precision = np.divide(earned, best, out=np.ones_like(best), where=best > 0).mean(axis=1)
    first_is_right = (truth[found[:, 0]] == truth) & (groups[found[:, 0]] != groups)
    return Retrieval(groups, 100 * precision, 100.0 * first_is_right)
