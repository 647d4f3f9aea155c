import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from semetric import neighbours, tiles


def clusters(rng, rows, spread):
    centres = np.random.default_rng(1).normal(size=(3, 16)) * 100 + 500
    return (centres[np.arange(rows) % 3] + spread * rng.normal(size=(rows, 16))).astype(np.float32)


@pytest.mark.parametrize("spread", [0.001, 0.05, 1, 10])
@pytest.mark.parametrize("k", [1, 5, 400])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("most_untiled", [100, 1000])
@pytest.mark.filterwarnings("error")
def test_the_true_nearest_in_tight_clusters(spread, k, grouped, most_untiled, rng, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_BYTES", 50_000)
    monkeypatch.setattr(neighbours, "MOST_UNTILED_ROWS", most_untiled)
    monkeypatch.setattr(tiles, "MOST_TILE_COLUMNS", 130)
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


@pytest.mark.parametrize("shift", [0, 30])
def test_many_rows_have_scikit_learns_neighbours(shift, rng):
    reference, queries = (rng.normal(shift, size=(n, 20)).astype(np.float32) for n in (25_000, 600))
    distances, rows = (
        NearestNeighbors(n_neighbors=9).fit(reference.astype(float)).kneighbors(queries)
    )
    index = neighbours.Index(reference)
    found, squares = index.nearest(queries, 9)
    assert index.is_tiled and np.mean(found == rows) > 0.999
    np.testing.assert_allclose(squares, distances**2, rtol=1e-4)
    assert index.nearest(queries[:0], 9)[0].shape == (0, 9)


def test_cells_find_near_copies_and_never_understate_a_distance(rng, monkeypatch):
    monkeypatch.setattr(neighbours, "CELL_ROWS", 100)
    points = rng.normal(size=(2000, 30)).astype(np.float32)
    points[:200] = points[200:400] + 0.01 * rng.normal(size=(200, 30))
    rows = np.arange(len(points))
    found, squares = neighbours.nearest_in_cells(points, 1, rng, rows)
    assert np.mean(found[:200, 0] == rows[200:400]) > 0.95
    assert (squares >= neighbours.nearest(points, points, 1, (rows, rows))[1] - 1e-3).all()
