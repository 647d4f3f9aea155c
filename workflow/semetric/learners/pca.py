"""Principal components, from a covariance that is summed in row blocks."""

import numpy as np

from semetric.blocks import row_blocks
from semetric.learners.projection import Projection

NEGLIGIBLE_VARIANCE = 1e-10
MOST_EXACT_DIMENSIONS = 2048


def fit_pca(X: np.ndarray, components: int) -> tuple[Projection, np.ndarray]:
    """The projection and each component's variance. Directions without variance are dropped."""
    mean = X.mean(axis=0, dtype=float).astype(X.dtype)
    blocks = row_blocks(len(X), 8 * X.shape[1])
    basis = None
    if X.shape[1] > max(MOST_EXACT_DIMENSIONS, 2 * components):
        basis = _leading_subspace(X, mean, blocks, min(2 * components, len(X)))

    def scatter(rows: slice) -> np.ndarray:
        centred = (X[rows] - mean if basis is None else (X[rows] - mean) @ basis).astype(float)
        return centred.T @ centred

    variances, axes = np.linalg.eigh(np.divide(sum(map(scatter, blocks)), len(X)))
    kept = max(1, min(components, int(np.sum(variances > NEGLIGIBLE_VARIANCE * variances[-1]))))
    variances, axes = variances[::-1][:kept], axes[:, ::-1][:, :kept]
    if basis is not None:
        axes = basis @ axes
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(kept)])
    return Projection(mean, axes.astype(X.dtype)), np.where(variances > 0, variances, 1.0)


def _leading_subspace(
    X: np.ndarray, mean: np.ndarray, blocks: list[slice], size: int
) -> np.ndarray:
    """Randomised subspace iteration, for descriptors too wide for a full covariance."""
    if size == len(X):  # so few rows span it exactly
        return np.linalg.qr((X - mean).T)[0]
    basis = np.random.default_rng(0).standard_normal((X.shape[1], size)).astype(X.dtype)
    for _ in range(4):
        centred = (X[rows] - mean for rows in blocks)
        basis = np.linalg.qr(sum(block.T @ (block @ basis) for block in centred))[0]
    return basis
