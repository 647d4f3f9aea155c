"""NCA's objective with each pair of rows taken once, for three quarters of the matrix products.

A pair's closeness, exp(LIFT − distance²), serves both of its rows. One sweep over the tiles of the
upper triangle sums it for each row, and a second makes it the pair's weight in the gradient.
"""

from collections.abc import Iterator

import numpy as np

from semetric.blocks import in_threads, row_blocks
from semetric.compiling import compiled
from semetric.learners.softmax import NEVER, exp32

TILE_ROWS = 384
# Logarithms. Sums of closenesses stay within float32, and above its slow denormal numbers.
LIFT, LOWEST, LEAST_SUM, NEGLIGIBLE = map(np.float32, [60, -80, -55, -40])


def paired(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, Z: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The likelihood and scatter matrix of most rows, and the rows that they lack.

    Those are too far from their class for float32. Z is X in the learned space, and y is sorted.
    """
    norms, doubled = np.einsum("ij,ij->i", Z, Z) - LIFT / 2, 2 * Z
    strips = row_blocks(len(X), 1, TILE_ROWS)

    def tiles(rows: slice) -> Iterator[tuple[slice, np.ndarray]]:
        scratch, height = np.empty(TILE_ROWS**2, np.float32), rows.stop - rows.start
        for columns in strips[rows.start // TILE_ROWS :]:
            tile = scratch[: height * (columns.stop - columns.start)].reshape(height, -1)
            np.matmul(doubled[rows], Z[columns].T, out=tile)
            if columns == rows:
                np.copyto(tile, NEVER, where=np.tri(height, dtype=bool))
            yield columns, tile

    def sums(rows: slice) -> np.ndarray:
        found = np.zeros((2, len(X)), np.float32)
        for columns, tile in tiles(rows):
            _add_up(tile, rows.start, columns.start, norms, y, weights, *found)
        return found

    total, own = sum(in_threads(sums, strips), np.zeros((2, len(X))))
    share = own * weights[y, y]
    is_near = share > np.exp(LEAST_SUM)
    if is_near.mean() < 0.5:  # then a second sweep would cost more than it saves
        return 0.0, np.zeros((X.shape[1],) * 2), np.arange(len(X))
    pushes, pulls, floors = np.zeros((3, len(X)), np.float32)
    pushes[is_near], pulls[is_near] = 1 / total[is_near], 1 / own[is_near]
    floors[is_near] = np.maximum(np.log(share[is_near]) + NEGLIGIBLE, LOWEST)

    def gradient(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        degrees, pulled = np.zeros(len(X), np.float32), np.zeros_like(X[rows])
        for columns, tile in tiles(rows):
            at = rows.start, columns.start
            _weigh(tile, *at, norms, y, weights, pushes, pulls, floors, degrees)
            pulled += tile @ X[columns]
        return X[rows].T @ pulled, degrees

    cross, degrees = np.zeros((X.shape[1],) * 2), np.zeros(len(X))
    for strip_cross, strip_degrees in in_threads(gradient, strips):
        cross += strip_cross
        degrees += strip_degrees
    scatter = (X.T * degrees.astype(X.dtype)) @ X - cross - cross.T
    return float(np.log(share[is_near] / total[is_near]).sum()), scatter, np.flatnonzero(~is_near)


@compiled(nogil=True, fastmath=True)
def _add_up(
    tile: np.ndarray,
    top: int,
    left: int,
    norms: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
    own: np.ndarray,
) -> None:
    """Add each pair's closeness to both rows' weighted `total` and, for classmates, their `own`."""
    width = tile.shape[1]
    labels, across, totals = y[left : left + width], norms[left:], total[left:]
    to, back = np.empty(width, np.float32), np.empty(width, np.float32)
    start = stop = 0
    for i in range(top, top + len(tile)):
        if i == top or y[i] != y[i - 1]:
            start, stop = np.searchsorted(labels, y[i]), np.searchsorted(labels, y[i] + 1)
            for j in range(width):
                to[j], back[j] = weights[y[i], labels[j]], weights[labels[j], y[i]]
        row, norm, added = tile[i - top], norms[i], np.float32(0)
        for j in range(width):
            row[j] = closeness = exp32(min(max(row[j] - norm - across[j], LOWEST), LIFT))
            added += closeness * to[j]
            totals[j] += closeness * back[j]
        total[i] += added
        mates, owns, added = row[start:stop], own[left + start :], np.float32(0)
        for j in range(len(mates)):
            added += mates[j]
            owns[j] += mates[j]
        own[i] += added


@compiled(nogil=True, fastmath=True)
def _weigh(
    tile: np.ndarray,
    top: int,
    left: int,
    norms: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    pushes: np.ndarray,
    pulls: np.ndarray,
    floors: np.ndarray,
    degrees: np.ndarray,
) -> None:
    """Replace each pair by its weight in both rows' terms together, and add that to `degrees`."""
    width = tile.shape[1]
    labels, across, lows, sums = y[left:], norms[left:], floors[left:], degrees[left:]
    to, back, is_mate = [np.empty(width, np.float32) for _ in range(3)]
    for i in range(top, top + len(tile)):
        if i == top or y[i] != y[i - 1]:
            for j in range(width):
                to[j], is_mate[j] = weights[y[i], labels[j]], labels[j] == y[i]
                back[j] = weights[labels[j], y[i]] * pushes[left + j] - is_mate[j] * pulls[left + j]
        row, added = tile[i - top], np.float32(0)
        norm, push, pull, floor = norms[i], pushes[i], pulls[i], floors[i]
        for j in range(width):
            logit = min(max(row[j] - norm - across[j], min(floor, lows[j])), LIFT)
            row[j] = weight = exp32(logit) * (to[j] * push - is_mate[j] * pull + back[j])
            added += weight
            sums[j] += weight
        degrees[i] += added
