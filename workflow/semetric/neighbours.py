"""Exact Euclidean neighbour search, in row blocks."""

from functools import cache

import numpy as np

from semetric.blocks import in_threads, row_blocks, with_progress

BLOCK_BYTES = 16 * 2**20
# Both are shares of a query's squared distance from the centre.
ROUNDING = 16 * float(np.finfo(np.float32).eps)  # what float32 can add to a squared distance
CLOSE = 1 / 16  # neighbours beyond this are too far for that to matter


class _Centred:
    """Reference rows around a centre, in that centre's precision."""

    def __init__(self, reference: np.ndarray, centre: np.ndarray) -> None:
        self.centre = centre
        self.reference = reference - centre
        self.norms = np.einsum("ij,ij->i", self.reference, self.reference)


def nearest(
    queries: np.ndarray,
    reference: np.ndarray,
    k: int,
    apart: tuple[np.ndarray, np.ndarray] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `k` nearest reference rows and their squared distances, nearest first.

    `apart` gives a group to every query and reference row; rows of one group are infinitely far.
    """
    centre = reference.mean(axis=0)
    plain = _Centred(reference, centre)
    precise = cache(lambda: _Centred(reference, centre.astype(np.float64)))

    def search(space: _Centred, rows: slice | np.ndarray) -> tuple[np.ndarray, ...]:
        centred = queries[rows] - space.centre
        partial = (-2 * centred) @ space.reference.T
        partial += space.norms
        if apart is not None:
            partial[apart[0][rows, None] == apart[1]] = np.inf
        return *smallest(partial, k), np.einsum("ij,ij->i", centred, centred)[:, None], partial

    def block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        found, least, norms, partial = search(plain, rows)
        distances = least + norms
        if centre.dtype == np.float32 and len(unsure := _unsure_rows(least, norms, partial)):
            found[unsure], least, norms, _ = search(precise(), unsure + rows.start)
            distances[unsure] = least + norms
        return found, np.maximum(distances, 0)

    blocks = row_blocks(len(queries), 4 * len(reference), BLOCK_BYTES) or [slice(0, 0)]
    parts = with_progress(in_threads(block, blocks), len(blocks), "neighbour blocks")
    found, distances = zip(*parts, strict=True)
    return np.concatenate(found), np.concatenate(distances)


def _unsure_rows(least: np.ndarray, norms: np.ndarray, partial: np.ndarray) -> np.ndarray:
    """Queries whose neighbours float32 cannot rank, as in a tight cluster far from the centre.

    There |q|² − 2 q·r + |r|² cancels to little but the rounding of its terms.
    """
    k = least.shape[1]
    if not k:
        return np.zeros(0, int)
    # The second neighbour tells, since the first may be the query itself.
    second = least[:, min(1, k - 1)] + norms[:, 0]
    close = np.flatnonzero(second < CLOSE * norms[:, 0])
    least, rounding = least[close], ROUNDING * norms[close]
    tied = ((least[:, 1:] <= least[:, :-1] + rounding) & np.isfinite(least[:, 1:])).any(axis=1)
    limit = least[:, -1:] + rounding
    rivalled = (np.count_nonzero(partial[close] <= limit, axis=1) > k) & np.isfinite(limit[:, 0])
    drowned = second[close] < 10 * rounding[:, 0]
    return close[tied | rivalled | drowned]


def smallest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values of each row's `k` smallest entries, ascending."""
    k = min(k, values.shape[1])
    if not k:
        return np.zeros(values.shape, int), values
    columns = np.sort(np.argpartition(values, k - 1, axis=1)[:, :k], axis=1)
    chosen = np.take_along_axis(values, columns, axis=1)
    order = np.argsort(chosen, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(chosen, order, axis=1)
