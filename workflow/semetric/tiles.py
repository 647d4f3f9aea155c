"""Exact neighbours among many rows: a tile of distances at a time, sifted while it is in cache."""

import numpy as np

from semetric.compiling import compiled

TILE_VALUES = 2**18
MOST_TILE_COLUMNS = 16_384
LANES = 64


def least_in_tiles(
    queries: np.ndarray,
    reference: np.ndarray,
    k: int,
    apart: tuple[np.ndarray, np.ndarray] | None,
    norms: np.ndarray | None,
    centre: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and values of each query's `k` least |r|² − 2 q·r, ascending.

    The r are the `reference` less any `centre`. Their `norms` are computed where none are given.
    """
    found = np.tile(np.arange(k), (len(queries), 1))
    least, queries = np.full(found.shape, np.inf, queries.dtype), -2 * queries
    own, groups = apart or (np.zeros(0, int),) * 2
    step = min(TILE_VALUES // len(queries), MOST_TILE_COLUMNS)
    scratch = np.empty(len(queries) * step, queries.dtype)
    for start in range(0, len(reference), step):
        rows = reference[start : start + step]
        rows = rows if centre is None else rows - centre
        tile = scratch[: len(queries) * len(rows)].reshape(len(queries), -1)
        np.matmul(queries, rows.T, out=tile)
        squares = np.einsum("ij,ij->i", rows, rows) if norms is None else norms[start:]
        _sift(tile, squares, start, own, groups, found, least)
    return found, least


@compiled(nogil=True)
def _sift(
    tile: np.ndarray,
    norms: np.ndarray,
    start: int,
    own: np.ndarray,
    groups: np.ndarray,
    found: np.ndarray,
    least: np.ndarray,
) -> None:
    for query in range(len(tile)):
        row, rows, values = tile[query], found[query], least[query]
        if not _any_below(row, norms, values[-1]):
            continue
        for first in range(0, len(row), LANES):
            if not _any_below(row[first : first + LANES], norms[first:], values[-1]):
                continue
            for column in range(first, min(first + LANES, len(row))):
                value, place = row[column] + norms[column], len(values) - 1
                if value < values[-1] and not (len(own) and own[query] == groups[start + column]):
                    while place and values[place - 1] > value:
                        values[place], rows[place] = values[place - 1], rows[place - 1]
                        place -= 1
                    values[place], rows[place] = value, start + column


@compiled(nogil=True)
def _any_below(row: np.ndarray, norms: np.ndarray, limit: float) -> bool:
    """With no early exit, so that it is vectorised."""
    below = False
    for column in range(len(row)):
        below |= row[column] + norms[column] < limit
    return below
