"""The gradient that NCA and LMNN share: Σᵢⱼ wᵢⱼ (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ, a block of rows at a time."""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from semetric.blocks import in_threads, row_blocks

MOST_BLOCK_ROWS = 192
BLOCK_BYTES = 32 * 2**20

# Given a block of rows and an array to fill with their weights to every row: the block's share
# of the objective, and a factor on each row of weights.
Weigh = Callable[[slice, np.ndarray], tuple[float, np.ndarray]]


def weighted_scatter(
    X: np.ndarray, weigh: Weigh, chosen: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """The summed objective and scatter matrix. Each row's weights must sum to zero.

    With `chosen` rows, only those have a term, and `weigh` is given blocks of them.
    """
    own, row_bytes = X if chosen is None else X[chosen], X.itemsize * len(X)
    blocks = row_blocks(len(own), row_bytes, min(BLOCK_BYTES, MOST_BLOCK_ROWS * row_bytes))
    scratch = threading.local()  # fresh arrays of this size would cost page faults

    def block(rows: slice) -> tuple[float, np.ndarray, np.ndarray]:
        if not hasattr(scratch, "weights"):
            scratch.weights = np.empty((blocks[0].stop, len(X)), X.dtype)
        weights = scratch.weights[: rows.stop - rows.start]
        value, factors = weigh(rows, weights)
        return value, (own[rows].T * factors) @ (weights @ X), factors @ weights

    total, cross, column_sums = 0.0, np.zeros((X.shape[1],) * 2), np.zeros(len(X))
    for value, block_cross, block_sums in in_threads(block, blocks):
        total += value
        cross += block_cross
        column_sums += block_sums
    return total, (X.T * column_sums.astype(X.dtype)) @ X - cross - cross.T


def class_runs(
    sorted_y: np.ndarray, rows: slice | np.ndarray
) -> Iterator[tuple[int, slice, slice]]:
    """Each class in a block: its number, its rows within the block, and all its columns."""
    own = sorted_y[rows]
    for label in np.unique(own):
        within, members = (slice(*np.searchsorted(y, [label, label + 1])) for y in (own, sorted_y))
        yield label, within, members
