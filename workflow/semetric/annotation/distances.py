"""L1, L2 and χ² distances between all rows of two arrays, with optional weights per dimension."""

from functools import cached_property

import numpy as np

from semetric.blocks import in_threads, row_blocks
from semetric.compiling import compiled

TILE = 256  # reference rows handled at once; one dimension of a tile is a few cache lines
QUERY_ROWS = 128
TINY = np.float32(1e-30)


def distances(
    queries: np.ndarray, reference: np.ndarray, kind: str, weights: np.ndarray | None = None
) -> np.ndarray:
    """Σ w|a − b| for "l1", Σ w(a − b)²/(a + b) for "chi2", √Σ w(a − b)² for "l2"."""
    laid_out = Reference(reference, kind, weights)
    return laid_out.distances(Queries(queries.astype(laid_out.weights.dtype, copy=False)))


class Queries:
    """Rows whose non-zero entries are listed once, for any number of references."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = np.ascontiguousarray(rows)

    @cached_property
    def non_zeros(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _list_non_zeros(self.rows, np.count_nonzero(self.rows))


class Reference:
    """Rows laid out once for many queries."""

    def __init__(self, rows: np.ndarray, kind: str, weights: np.ndarray | None = None) -> None:
        dtype = np.result_type(rows, np.float32)
        self.kind, self.count = kind, len(rows)
        self.weights = np.ones(rows.shape[1], dtype) if weights is None else weights.astype(dtype)
        if kind == "l2":
            self.centre = rows.mean(axis=0, dtype=dtype)
            self.scaled = (rows - self.centre) * np.sqrt(self.weights)
            self.sizes = np.einsum("ij,ij->i", self.scaled, self.scaled)
        else:
            # Few rows get one narrow tile, so that small label clusters are not mostly padding.
            width = min(TILE, -(-len(rows) // 16) * 16)
            self.tiles = np.zeros((-(-len(rows) // width), rows.shape[1], width), dtype)
            self.sizes = _fill_tiles(np.ascontiguousarray(rows, dtype), self.weights, self.tiles)

    def distances(self, queries: Queries) -> np.ndarray:
        result = np.empty((len(queries.rows), self.count), self.weights.dtype)

        def euclidean(rows: slice) -> None:
            scaled = (queries.rows[rows] - self.centre) * np.sqrt(self.weights)
            squared = (-2 * scaled) @ self.scaled.T + self.sizes
            squared += np.einsum("ij,ij->i", scaled, scaled)[:, None]
            np.sqrt(np.maximum(squared, 0), out=result[rows])

        def tiled(rows: slice) -> None:
            listed = starts[rows.start : rows.stop + 1], dimensions, values
            is_chi2 = self.kind == "chi2"
            _from_tiles(*listed, self.tiles, self.sizes, self.weights, is_chi2, result[rows])

        if self.kind != "l2":
            starts, dimensions, values = queries.non_zeros
        blocks = row_blocks(len(result), 1, QUERY_ROWS)
        list(in_threads(euclidean if self.kind == "l2" else tiled, blocks))
        return result


@compiled(nogil=True)
def _list_non_zeros(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(len(rows) + 1, np.int64)
    dimensions, values = np.empty(count + 1, np.uint32), np.empty(count + 1, rows.dtype)
    place = 0
    for row in range(len(rows)):
        for dimension, value in enumerate(rows[row]):
            dimensions[place], values[place] = dimension, value
            place += value != 0
        starts[row + 1] = place
    return starts, dimensions, values


@compiled(nogil=True, fastmath=True)
def _fill_tiles(rows: np.ndarray, weights: np.ndarray, tiles: np.ndarray) -> np.ndarray:
    """Transpose rows into tiles; return each row's distance to zero."""
    width, sizes = tiles.shape[2], np.zeros(len(rows), rows.dtype)
    for row in range(len(rows)):
        tile, place, size = tiles[row // width], row % width, 0.0
        for dimension, value in enumerate(rows[row]):
            if value != 0:
                tile[dimension, place] = value
                size += weights[dimension] * abs(value)
        sizes[row] = size
    return sizes


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _from_tiles(
    starts: np.ndarray,
    dimensions: np.ndarray,
    values: np.ndarray,
    tiles: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    is_chi2: bool,
    result: np.ndarray,
) -> None:
    """Both distances are |a| + |b| less an overlap, which is zero wherever a is.

    Histograms are mostly zeros, so only a query's other dimensions are visited.
    """
    width = tiles.shape[2]
    overlap = np.empty(width, tiles.dtype)
    for number in range(len(tiles)):
        tile, first = tiles[number], number * width
        for row in range(len(result)):
            overlap[:] = 0
            size = 0.0
            for entry in range(starts[row], starts[row + 1]):
                a, weight, column = (
                    values[entry],
                    weights[dimensions[entry]],
                    tile[dimensions[entry]],
                )
                size += weight * abs(a)
                if is_chi2:
                    scaled = weight * (a + a)
                    for j in range(width):
                        overlap[j] += scaled * column[j] / (a + column[j])
                elif a > 0:
                    for j in range(width):
                        overlap[j] += weight * max(min(a, column[j]), a - a)
                else:
                    for j in range(width):
                        overlap[j] += weight * max(min(-a, -column[j]), a - a)
            for j in range(min(width, len(sizes) - first)):
                result[row, first + j] = max(size + sizes[first + j] - 2 * overlap[j], 0)


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _fill_terms(
    rows: np.ndarray, pairs: np.ndarray, is_l1: bool, is_l2: bool, terms: np.ndarray
) -> None:
    for pair in range(len(pairs)):
        a, b, out = rows[pairs[pair, 0]], rows[pairs[pair, 1]], terms[pair]
        if is_l1:
            for j in range(len(a)):
                out[j] = abs(a[j] - b[j])
        elif is_l2:
            for j in range(len(a)):
                out[j] = (a[j] - b[j]) * (a[j] - b[j])
        else:
            for j in range(len(a)):
                out[j] = (a[j] - b[j]) * (a[j] - b[j]) / max(a[j] + b[j], TINY)


def pair_terms(rows: np.ndarray, pairs: np.ndarray, kind: str) -> np.ndarray:
    """Pairs × dimensions: the terms that a distance sums (before the root, for "l2")."""
    terms = np.empty((len(pairs), rows.shape[1]), rows.dtype)
    _fill_terms(rows, np.ascontiguousarray(pairs, np.int64), kind == "l1", kind == "l2", terms)
    return terms
