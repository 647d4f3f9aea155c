import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors

from semetric import neighbours
from semetric.classification.space import Problem
from semetric.learners import pca, ridge
from semetric.learners.calibration import fit_sharpness, softmax
from semetric.learners.projection import rbf
from semetric.splits import draw_validation, has_classmates, sample_of_groups, thinned


@pytest.mark.parametrize("most_exact", [1000, 10])
def test_pca_equals_scikit_learns(rng, monkeypatch, most_exact):
    monkeypatch.setattr(pca, "MOST_EXACT_DIMENSIONS", most_exact)
    X = rng.normal(size=(200, 40)) * 0.7 ** np.arange(40) + 5
    projection, _ = pca.fit_pca(X, 5)
    np.testing.assert_allclose(projection(X), PCA(5).fit_transform(X), atol=1e-5)


def test_pca_keeps_fewer_components_than_it_lacks_data_for(rng):
    assert pca.fit_pca(rng.normal(size=(6, 100)), 80)[0].matrix.shape == (100, 5)
    constant = np.ones((6, 100), np.float32)
    assert not pca.fit_pca(constant, 80)[0](constant).any()


def test_neighbours_equal_scikit_learns(rng, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_BYTES", 4000)
    reference, queries = rng.normal(size=(200, 6)) + 50, rng.normal(size=(33, 6)) + 50
    distances, rows = NearestNeighbors(n_neighbors=7).fit(reference).kneighbors(queries)
    found, squared = neighbours.nearest(queries, reference, 7)
    np.testing.assert_array_equal(found, rows)
    np.testing.assert_allclose(squared, distances**2)


@pytest.mark.parametrize("most_precise", [10, 100])
def test_left_out_outputs_equal_refits_without_the_group(most_precise, rng, monkeypatch):
    monkeypatch.setattr(ridge, "MOST_PRECISE_ROWS", most_precise)
    monkeypatch.setattr(ridge, "ROUGH_BLOCK_ROWS", 9)
    monkeypatch.setattr(ridge, "BLOCK_ROWS", 9)
    X, Y = rng.normal(size=(40, 3)), rng.normal(size=(40, 2))
    groups, gram = rng.integers(0, 28, 40), rbf(X, X, 0.5)
    np.testing.assert_allclose(gram, rbf_kernel(X, gamma=0.5), atol=1e-12)
    expected, peer = np.empty_like(Y), KernelRidge(alpha=0.3, kernel="rbf", gamma=0.5)
    for own in (groups == group for group in set(groups)):
        expected[own] = peer.fit(X[~own], Y[~own]).predict(X[own])

    weights, outputs = ridge.fit_ridge(gram.__getitem__, 0.3 * gram, Y, groups)
    np.testing.assert_allclose(outputs, expected, atol=5e-3)
    np.testing.assert_allclose(gram @ weights, peer.fit(X, Y).predict(X), atol=5e-3)
    asked = rng.random(40) < 0.3
    _, some = ridge.fit_ridge(gram.__getitem__, 0.3 * gram, sparse.csr_array(Y), groups, asked)
    np.testing.assert_allclose(some, expected[asked], atol=5e-3)
    (tuned,) = ridge.left_out_by_penalty(gram, Y, groups, [0.3])
    np.testing.assert_allclose(tuned, expected, atol=1e-4)


def test_calibration_recovers_known_weights(rng):
    evidence = rng.normal(size=(3, 20000, 4))
    probabilities = softmax(2 * evidence[0] + 0.5 * evidence[1])
    y = (probabilities.cumsum(axis=1) < rng.random((20000, 1))).sum(axis=1)
    np.testing.assert_allclose(fit_sharpness(evidence, y)[0], [2, 0.5, 0], atol=0.06)


@pytest.mark.parametrize("seed", range(8))
def test_held_out_rows_are_stratified_whole_groups(seed):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(5), [1, 2, 20, 41, 100])
    alone = draw_validation(y, np.arange(len(y)), 0.5, rng.random(len(y)))
    assert np.bincount(y[alone]).tolist() == [0, 1, 10, 20, 50]
    groups = rng.integers(0, 60, len(y))
    grouped = draw_validation(y, groups, 0.5, rng.random(len(y)))
    assert not set(groups[grouped]) & set(groups[~grouped])
    assert set(y[~grouped]) == set(y) and 0.4 < grouped.mean() < 0.6


def test_settings_are_not_chosen_on_the_large_groups_alone(rng):
    y, rows = np.repeat(np.arange(20), 100), np.arange(2000)
    sizes = rng.integers(2, 40, 20)
    is_grouped = rows % 100 < sizes[y]
    alike = np.where(is_grouped, 100 * y, rows)
    tuning = Problem(
        np.zeros((2000, 1)), y, rows, rows % 5 == 0, None, rng, alike=alike
    ).tuning_rows()
    assert not set(alike[tuning]) & set(alike[~tuning])
    assert is_grouped[tuning].mean() == pytest.approx(is_grouped.mean(), abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_samples_keep_whole_groups_and_rare_classes(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(4), [1, 3, 500, 1500]))
    groups = rng.integers(0, 900, len(y))
    sample = sample_of_groups(y, groups, 200, rng)
    assert not set(groups[sample]) & set(groups[~sample])
    assert sample[y < 2].all() and 190 < sample.sum() <= 200
    validation = (y > 1) & (rng.random(len(y)) < 0.5)
    sample = thinned(y, validation, 200, rng)
    assert sample[y < 2].all() and (sample.sum(), sample[validation].sum()) == (200, 40)
    assert has_classmates(y, groups).tolist() == [len(set(groups[y == own])) > 1 for own in y]
