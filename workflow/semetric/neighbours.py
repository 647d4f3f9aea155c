"""Euclidean neighbour search, in row blocks."""

from functools import cached_property

import numpy as np

from semetric.blocks import in_threads, row_blocks, with_progress

BLOCK_BYTES = 16 * 2**20
MOST_UNTILED_ROWS = 20_000
TILE_QUERIES = 512
CELL_ROWS = 1_000
# All are shares of a squared distance from the centre.
ROUNDING = 16 * float(np.finfo(np.float32).eps)  # what float32 can add to a squared distance
CLOSE = 1 / 16  # neighbours beyond this are too far for that to matter
NEGLIGIBLE_CENTRE = 0.01

Found = tuple[np.ndarray, np.ndarray]  # neighbours, and their squared distances
Apart = tuple[np.ndarray, np.ndarray]  # the group of every query, and of every reference row


def nearest(
    queries: np.ndarray, reference: np.ndarray, k: int, apart: Apart | None = None
) -> Found:
    """Each query's `k` nearest reference rows and their squared distances, nearest first.

    Rows of one group of `apart` are infinitely far.
    """
    return Index(reference).nearest(queries, k, apart)


class Index:
    """Reference rows, with what all searches among them share."""

    def __init__(self, reference: np.ndarray) -> None:
        self.reference, self.centre = reference, reference.mean(axis=0)
        self.is_tiled = len(reference) > MOST_UNTILED_ROWS
        # Principal components and looks come centred, and a copy of many would be large.
        if self.is_tiled and self.centre @ self.centre <= NEGLIGIBLE_CENTRE * np.mean(
            norms := _squares(reference)
        ):
            self.centre, self.centred, self.norms = np.zeros_like(self.centre), reference, norms
        else:
            self.centred = reference - self.centre
            self.norms = _squares(self.centred)

    def nearest(self, queries: np.ndarray, k: int, apart: Apart | None = None) -> Found:
        """As the function of this name."""
        k = min(k, len(self.reference))
        found, least, norms = self._search(queries, k, apart, self.centre)
        distances = least[:, :k] + norms
        if k and self.centre.dtype == np.float32 and len(unsure := _unsure_rows(least, norms)):
            apart = apart and (apart[0][unsure], apart[1])
            found[unsure], least, norms = self._search(
                queries[unsure], k, apart, self.centre.astype(np.float64)
            )
            distances[unsure] = least[:, :k] + norms
        return found, np.maximum(distances, 0)

    @cached_property
    def _precise(self) -> tuple[np.ndarray, np.ndarray]:
        centred = self.reference - self.centre.astype(np.float64)
        return centred, _squares(centred)

    def _search(
        self, queries: np.ndarray, k: int, apart: Apart | None, centre: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """In the centre's precision: k rows, the k + 1 least |r|² − 2 q·r, and each |q|²."""
        is_plain = centre is self.centre

        def at_once(centred: np.ndarray, groups: Apart | None) -> Found:
            reference, norms = (self.centred, self.norms) if is_plain else self._precise
            partial = (-2 * centred) @ reference.T
            partial += norms
            if groups:
                partial[groups[0][:, None] == groups[1]] = np.inf
            found, least = smallest(partial, k)
            np.put_along_axis(partial, found, np.inf, axis=1)
            return found, np.column_stack([least, partial.min(axis=1, initial=np.inf)])

        def in_tiles(centred: np.ndarray, groups: Apart | None) -> Found:
            from semetric.tiles import least_in_tiles  # small sets need not wait for numba

            if is_plain:
                found, least = least_in_tiles(centred, self.centred, k + 1, groups, self.norms)
            else:
                found, least = least_in_tiles(centred, self.reference, k + 1, groups, None, centre)
            return found[:, :k], least

        def block(rows: slice) -> tuple[np.ndarray, ...]:
            centred, groups = queries[rows] - centre, apart and (apart[0][rows], apart[1])
            search = in_tiles if self.is_tiled and len(centred) else at_once
            return *search(centred, groups), _squares(centred)[:, None]

        size = (1, TILE_QUERIES) if self.is_tiled else (4 * len(self.reference), BLOCK_BYTES)
        blocks = row_blocks(len(queries), *size) or [slice(0, 0)]
        parts = with_progress(in_threads(block, blocks), len(blocks), "neighbour blocks")
        return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _unsure_rows(least: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """Queries whose neighbours float32 cannot rank, as in a tight cluster far from the centre.

    There |q|² − 2 q·r + |r|² cancels to little but the rounding of its terms. The last column of
    `least` is the nearest row that was not chosen.
    """
    # The second neighbour tells, since the first may be the query itself.
    second = least[:, min(1, least.shape[1] - 2)] + norms[:, 0]
    close = np.flatnonzero(second < CLOSE * norms[:, 0])
    least, rounding = least[close], ROUNDING * norms[close]
    tied = ((least[:, 1:] <= least[:, :-1] + rounding) & np.isfinite(least[:, 1:])).any(axis=1)
    drowned = second[close] < 10 * rounding[:, 0]
    return close[tied | drowned]


def nearest_in_cells(
    points: np.ndarray, k: int, rng: np.random.Generator, groups: np.ndarray | None = None
) -> Found:
    """Each point's nearest among the points of its cell, in linear time and so not exactly.

    Cells come from halving along random directions, which seldom parts points that are very close.
    """
    cells, levels = [np.arange(len(points))], int(np.log2(max(len(points) / CELL_ROWS, 1)))
    for along in rng.standard_normal((levels, points.shape[1]), np.float32) @ points.T:
        ordered = (cell[np.argsort(along[cell])] for cell in cells)
        cells = [half for cell in ordered for half in np.array_split(cell, 2)]
    found, squares = np.empty((len(points), k), int), np.empty((len(points), k), points.dtype)
    for cell in with_progress(cells, len(cells), "neighbour cells"):
        own, apart = points[cell], None if groups is None else (groups[cell], groups[cell])
        within, squares[cell] = nearest(own, own, k, apart)
        found[cell] = cell[within]
    return found, squares


def smallest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values of each row's `k` smallest entries, ascending."""
    k = min(k, values.shape[1])
    if not k:
        return np.zeros(values.shape, int), values
    columns = np.sort(np.argpartition(values, k - 1, axis=1)[:, :k], axis=1)
    chosen = np.take_along_axis(values, columns, axis=1)
    order = np.argsort(chosen, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(chosen, order, axis=1)
