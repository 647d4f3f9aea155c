"""How a descriptor is prepared for `auto`, the semantic embeddings and both baselines alike."""

import numpy as np

from semetric.learners.pca import fit_pca
from semetric.learners.projection import Projection, signed_root

MOST_COMPONENTS = 1_024
MOST_MEASURED_ROWS = 100_000
WHITENINGS = (0.0, 0.5, 1.0)


def typical_rows(X: np.ndarray) -> np.ndarray:
    """Enough of them to tell means and covariances by."""
    if len(X) <= MOST_MEASURED_ROWS:
        return X
    return X[np.sort(np.random.default_rng(0).permutation(len(X))[:MOST_MEASURED_ROWS])]


def usual_whitening(X: np.ndarray, choices: int) -> int:
    """Where tuning starts: by half, unless the images are too few to tell their covariance."""
    return choices // 2 if len(X) > X.shape[1] else 0


def preparations(X: np.ndarray, prepared: bool = False) -> dict[float, Projection]:
    """Root (if nothing is negative), standardise, whiten to each degree, and take unit length.

    Fused features come `prepared`, and scaling them again would undo their weights.
    """
    if prepared:
        return {0.0: Projection(np.zeros(X.shape[1], X.dtype), None)}
    root, X = bool(X.min() >= 0), typical_rows(X)
    values = signed_root(X) if root else X.copy()
    variance = values.var(axis=0)
    # Damped, or a histogram's rarest bins would outweigh the rest.
    scale = 1 / np.sqrt(variance + 0.1 * variance.mean() + 1e-30)
    values *= scale
    pca, variances = fit_pca(values, MOST_COMPONENTS)
    damped = (variances / variances.mean() + 1).astype(X.dtype)
    # In few dimensions an image's distance from the mean is too large a part of what is known.
    unit = len(variances) >= 32
    assert pca.matrix is not None
    axes, spare = pca.matrix, X.shape[1] - len(variances)
    if len(X) <= X.shape[1] <= 2 * MOST_COMPONENTS and spare:
        # A few images span few directions. Without the others, a new image would seem nearer to
        # them than they are to each other, and left-out outputs would not stand for it.
        axes = np.hstack([axes, np.linalg.qr(axes, "complete")[0][:, -spare:]])
        damped, variances = (
            np.pad(damped, (0, spare), constant_values=1),
            np.pad(variances, (0, spare)),
        )
    found = {}
    for power in WHITENINGS:
        stretch = damped ** (-power / 2)
        stretch /= np.sqrt(np.sum(variances * stretch**2))
        found[power] = Projection(pca.mean / scale, scale[:, None] * axes * stretch, root, unit)
    return found
