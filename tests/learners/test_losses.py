import tracemalloc

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

import naive
from semetric.learners import nca, nca_pairs, scatter
from semetric.learners.lmnn import LmnnLoss
from semetric.learners.nca import NcaLoss, graded
from semetric.learners.softmax import contrast


@pytest.fixture(params=range(3))
def case(request, monkeypatch):
    """With a class of one, a class of two, and blocks that cut through classes."""
    monkeypatch.setattr(scatter, "MOST_BLOCK_ROWS", 7)
    rng = np.random.default_rng(request.param)
    y = rng.permutation([0] * 11 + [1] + [2] * 9 + [3] * 2)
    s = rng.uniform(0.1, 1, (4, 4))
    s[0, 2] = 0
    return 0.6 * rng.normal(size=(3, 5)), rng.normal(size=(len(y), 5)), y, s


@pytest.mark.parametrize("fewest_paired", [2, 100])
def test_snca_equals_equations_5_to_7(case, fewest_paired, monkeypatch):
    monkeypatch.setattr(nca, "FEWEST_PAIRED_ROWS", fewest_paired)
    monkeypatch.setattr(nca_pairs, "TILE_ROWS", 5)
    A, X, y, s = case
    objective, gradient = naive.snca(A, X, y, s)
    for dtype, tolerance in ((np.float64, 1e-9), (np.float32, 1e-4)):
        loss, found = NcaLoss(X.astype(dtype), y, s)(A)
        assert -loss == pytest.approx(objective, rel=tolerance)
        np.testing.assert_allclose(-found, gradient, atol=tolerance * np.abs(gradient).max())


@pytest.mark.parametrize(("scale", "far"), [(0.1, 1), (1, 2), (3.5, 300), (30, 2000)])
def test_taking_each_pair_once_changes_nothing_however_far_rows_lie(scale, far, rng):
    X, y = rng.normal(size=(2000, 12)), np.append(np.sort(rng.integers(0, 12, 1999)), 12)
    X[0] += 8
    s, A, rough = rng.uniform(0.05, 1, (13, 13)), scale * np.eye(12), X.astype(np.float32)
    left = nca_pairs.paired(rough, y, s.astype(np.float32), np.float32(scale) * rough)[2]
    assert far / 3 < len(left) <= far * 3
    (expected, gradient), (loss, found) = NcaLoss(X, y, s)(A), NcaLoss(rough, y, s)(A)
    assert loss == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(found, gradient, atol=1e-3 * np.abs(gradient).max())


@pytest.mark.parametrize("spread", [0.1, 5, 300])
def test_the_compiled_softmax_equals_scipys_on_long_rows(spread, rng):
    logits, offsets = (spread * rng.normal(size=s).astype(np.float32) for s in ((20, 203), 203))
    every = logits.astype(float) + offsets
    expected, own = softmax(every, axis=1), every[:, 60:140]
    expected[:, 60:140] -= softmax(own, axis=1)
    factors = np.empty(20, np.float32)
    likelihood = contrast(logits, offsets, 60, 140, factors)
    assert likelihood == pytest.approx(np.sum(logsumexp(own, 1) - logsumexp(every, 1)), rel=1e-5)
    np.testing.assert_allclose(logits * factors[:, None], expected, atol=1e-6 * max(spread, 1))


def test_lmnn_equals_its_definition(case):
    A, X, y, _ = case
    expected, gradient = naive.lmnn(A, X, y, targets=3, push=0.3)
    loss, found = LmnnLoss(X, y, targets=3, push=0.3)(A)
    assert loss == pytest.approx(expected)
    np.testing.assert_allclose(found, gradient, atol=1e-8)


def test_gradients_match_finite_differences(case):
    A, X, y, s = case
    for loss in (NcaLoss(X, y), NcaLoss(X, y, s), NcaLoss(X, y, graded(s)), LmnnLoss(X, y)):
        expected = naive.finite_differences(lambda A, loss=loss: loss(A)[0], A)
        np.testing.assert_allclose(loss(A)[1], expected, rtol=1e-5, atol=1e-5)


def test_a_row_far_from_its_class_keeps_its_term():
    X, y = np.array([[0], [100], [1], [2]], np.float32), np.array([0, 0, 1, 1])
    loss, _ = NcaLoss(X, y)(np.eye(1))
    assert loss == pytest.approx(
        (100**2 - 1) + (100**2 - 98**2) + np.log(2) + np.log1p(np.exp(-3)), rel=1e-4
    )


@pytest.mark.parametrize("Loss", [NcaLoss, LmnnLoss])
def test_no_n_by_n_array_and_the_same_result_on_any_threads(Loss, rng):
    n = 8000
    loss, results = Loss(rng.normal(size=(n, 8)).astype(np.float32), rng.integers(0, 9, n)), []
    tracemalloc.start()
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(loss(np.eye(8)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n / 2
    np.testing.assert_array_equal(results[0][1], results[1][1])
