import numpy as np
import pytest

from semetric import neighbours


def clusters(rng, rows, spread):
    centres = np.random.default_rng(1).normal(size=(3, 16)) * 100 + 500
    return (centres[np.arange(rows) % 3] + spread * rng.normal(size=(rows, 16))).astype(np.float32)


@pytest.mark.parametrize("spread", [0.001, 0.05, 1, 10])
@pytest.mark.parametrize("k", [1, 5, 400])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.filterwarnings("error")
def test_the_true_nearest_in_tight_clusters(spread, k, grouped, rng, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_BYTES", 50_000)
    reference, queries = clusters(rng, 300, spread), clusters(rng, 100, spread)
    apart = (np.arange(100) % 4, np.arange(300) % 4) if grouped else None
    true = ((queries[:, None].astype(float) - reference) ** 2).sum(axis=2)
    if grouped:
        true[apart[0][:, None] == apart[1]] = np.inf
    found, distances = neighbours.nearest(queries, reference, k, apart)
    np.testing.assert_array_equal(found[:, :5], np.argsort(true, axis=1)[:, : min(k, 5)])
    np.testing.assert_allclose(distances, np.sort(true, axis=1)[:, :k], rtol=0.02)
    assert distances.dtype == np.float32


def test_ordinary_data_needs_no_second_search(rng, monkeypatch):
    searches, smallest = [], neighbours.smallest
    monkeypatch.setattr(neighbours, "smallest", lambda *a: searches.append(1) or smallest(*a))
    points = rng.normal(size=(300, 16)).astype(np.float32) + 1000
    assert neighbours.nearest(points, points, 5)[0][:, 0].tolist() == list(range(300))
    assert len(searches) == 1
    assert neighbours.nearest(points[:0], points, 5)[0].shape == (0, 5)
