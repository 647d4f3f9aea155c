import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

from semetric.annotation.distances import distances, pair_terms

PEERS = {
    "l1": lambda A, B, w: cdist(A, B, "minkowski", p=1, w=w),
    "l2": lambda A, B, w: cdist(A, B, "euclidean", w=w),
    "chi2": lambda A, B, w: -additive_chi2_kernel(A * w, B * w),
}


def histograms(rng, rows):
    values = rng.random((rows, 37)) * (rng.random((rows, 37)) < 0.3)
    values[0] = 0
    return values


@pytest.mark.parametrize("kind", PEERS)
@pytest.mark.parametrize("rows", [1, 17, 300])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-7), (np.float32, 2e-3)])
def test_kernels_equal_scipy_and_scikit_learn(kind, rows, dtype, tolerance, rng):
    A, B = histograms(rng, 150), histograms(rng, rows)
    for weights in (None, rng.random(37) * (rng.random(37) < 0.8)):
        expected = PEERS[kind](A, B, np.ones(37) if weights is None else weights)
        found = distances(A.astype(dtype), B.astype(dtype), kind, weights)
        # The root magnifies rounding where a Euclidean distance is zero.
        np.testing.assert_allclose(
            found, expected, atol=tolerance if kind == "l2" else tolerance / 200
        )


def test_l1_of_signed_values(rng):
    A, B = rng.normal(size=(9, 20)).round(), rng.normal(size=(30, 20)).round()
    np.testing.assert_allclose(distances(A, B, "l1"), cdist(A, B, "cityblock"))


@pytest.mark.parametrize("kind", PEERS)
def test_pair_terms_sum_to_the_distance(kind, rng):
    X, pairs, weights = histograms(rng, 20), rng.integers(0, 20, (50, 2)), rng.random(37)
    sums = pair_terms(X, pairs, kind) @ weights
    expected = PEERS[kind](X, X, weights)[tuple(pairs.T)]
    np.testing.assert_allclose(np.sqrt(sums) if kind == "l2" else sums, expected, atol=1e-12)
