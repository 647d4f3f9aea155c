"""Exact Euclidean neighbour search, in row blocks."""

import numpy as np

from semetric.blocks import in_threads, row_blocks, with_progress

BLOCK_BYTES = 16 * 2**20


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
    reference = reference - centre
    norms = np.einsum("ij,ij->i", reference, reference)

    def block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        centred = queries[rows] - centre
        partial = (-2 * centred) @ reference.T
        partial += norms
        if apart is not None:
            partial[apart[0][rows, None] == apart[1]] = np.inf
        found, distances = smallest(partial, k)
        return found, np.maximum(distances + np.einsum("ij,ij->i", centred, centred)[:, None], 0)

    blocks = row_blocks(len(queries), 4 * len(reference), BLOCK_BYTES) or [slice(0, 0)]
    parts = with_progress(in_threads(block, blocks), len(blocks), "neighbour blocks")
    found, distances = zip(*parts, strict=True)
    return np.concatenate(found), np.concatenate(distances)


def smallest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values of each row's `k` smallest entries, ascending."""
    k = min(k, values.shape[1])
    if not k:
        return np.zeros(values.shape, int), values
    columns = np.sort(np.argpartition(values, k - 1, axis=1)[:, :k], axis=1)
    chosen = np.take_along_axis(values, columns, axis=1)
    order = np.argsort(chosen, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(chosen, order, axis=1)
